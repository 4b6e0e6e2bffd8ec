# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which quantifiers license *ever*?
#
# *Ever* is a {term}`negative polarity item` (NPI). It needs a {term}`licensor`, such as *no* or *few*, in a position
# that commands it: *No pilot has ever slept* is English, and *The pilot has ever slept* is not. {cite:t}`shin` reported
# that BERT knows which quantifiers will do, and in which position. This part of the book leaves artificial
# grammars for English, and repeats their two experiments. It asks the same question as before: does a model that
# behaves as if it had a rule have that rule, or something simpler?

# %% tags=["parameters", "hide-input"]
models = [  # hub names or folders
    "google-bert/bert-base-uncased",
    "google-bert/bert-large-uncased",
    "FacebookAI/roberta-base",
    "openai-community/gpt2",
]
items = 150  # how many of book/npi-items.csv
device = "auto"  # or cpu, cuda, mps

# %%
from asrlib.publish import plots
from asrlib.publish.page import figure, say, table
from studies import npi, prose
from studies.claims import Claims, positive
from studies.conditions import by_item, contrast
from studies.npi_items import EXPERIMENT_1, MATRIX_NO, SINGULAR_NO, own_sentences

claim = Claims("npi-licensing", globals())
scores = npi.results(models, items, device)
tables = {name: by_item(run) for name, run in scores.items()}
most, few = ({name: contrast(bits, word, MATRIX_NO) for name, bits in tables.items()} for word in ("most", "few"))

# %%
say(
    claim(
        all(most[name].low > 4 * max(few[name].high, 1) for name in tables),
        f"""***No* and *few* do, for every model that we tried, as they do in English.** A word's {{term}}`surprisal`
        is how improbable a model finds it, in bits. That of *ever* is {min(most.values()).mean:.1f} to
        {max(most.values()).mean:.1f} bits higher after *most* than after *no*, while *few* adds
        {max(few.values()).mean:.1f} at the most. So the first of the two experiments replicates.""",
        {f"{name}, most less no": each for name, each in most.items()},
    )
)

# %% [markdown]
# ## Design
#
# The paper's sentences were adapted from {cite:t}`xiang2009`, and we did not find them in public. Ours are
# **model-written**, in the frame of the paper's Table 1, and were fixed before we saw any score. The exception is
# item 2, which replaces one that proved to be a published example. The measure is the {term}`surprisal` of *ever*. A
# masked model sees the whole sentence with that word hidden, and GPT-2 sees the words before it.
#
# The paper's table leaves noun and auxiliary plural after *every*, which is ungrammatical with or without *ever*. We
# make them singular, and add a singular *no* as the control. The paper names no checkpoint, so we run two sizes of
# BERT.

# %%
table(
    "Table A",
    f"One of the {items} model-written items, in the conditions of both experiments.",
    own_sentences(items).query("item == '2'").set_index("condition")[["sentence"]],
    wrap=True,
)

# %% [markdown]
# ## Surprisal after each quantifier

# %%
figure(
    "Figure 1",
    "The counterpart of the paper's first figure. Surprisal at “ever” after each quantifier in the matrix clause: "
    "the median, the quartiles and the middle 90% of the items.",
    plots.boxes(npi.in_conditions(scores, [*EXPERIMENT_1, SINGULAR_NO]), panel="model"),
)

# %% [markdown]
# The paper compares conditions by rank, as if they were independent samples. Its p values fit Bonferroni's correction.

# %%
table(
    "Table B",
    "The Kruskal–Wallis test and Dunn's z for the paper's five quantifiers, with Bonferroni's p in brackets. A "
    "positive z says that “ever” is more surprising after the second. The published values are for BERT, on other "
    "items.",
    npi.dunn_table(tables, EXPERIMENT_1),
)

# %% [markdown]
# Every item occurs in every condition, so the design calls for differences within items. They also give a size in bits.

# %%
baselines = dict.fromkeys(["few", "some", "most"], MATRIX_NO) | {"every": SINGULAR_NO, SINGULAR_NO: MATRIX_NO}
every = {name: contrast(bits, "every", SINGULAR_NO) for name, bits in tables.items()}
contrasts = {
    (f"{condition} − {baseline}", name): contrast(bits, condition, baseline)
    for condition, baseline in baselines.items()
    for name, bits in tables.items()
}
figure(
    "Figure A",
    "The extra surprisal at “ever”, item by item, with 95% intervals. The last row shows what number alone does.",
    plots.forest(plots.tidy(contrasts, "contrast", "model"), "contrast", group="model", axis="difference (bits)"),
)

# %%
say(
    claim(
        any(map(positive, few.values())) and positive(*every.values()),
        f"""The paper found *few*, a weak licensor, to do a little less than *no*, and we find the same in
        {prose.whose(few)}. *Every* is a sharper test, because it licenses *ever* inside its relative clause but not in
        the main clause. No model takes it for a licensor as good as *no*.""",
    )
)

# %% [markdown]
# The intervals cover the choice of items like ours. All were written by one model, in one frame.
#
# ## Things to try
#
# - Another model: `asrlib chapter npi-licensing -p models distilbert/distilgpt2`.
# - Other items: edit `book/npi-items.csv`, or take any design to [your own sentences](your-sentences.ipynb).
