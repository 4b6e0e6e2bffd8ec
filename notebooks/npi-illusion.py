# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do models fall for the NPI illusion?
#
# In *The pilots that no instructors have certified have ever missed a landing*, the word *no* is buried in a
# relative clause and cannot license *ever*. Readers are fooled by it all the same {cite:p}`vasishth2008,xiang2009`.
# The abstract of {cite:t}`shin` reported that BERT is not. The authors have since revised that view: their later
# article finds a mild illusion {cite:p}`shin2023`, and so do {cite:t}`lee2024`.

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
from asrlib.publish.page import figure, plain, say, table
from studies import npi
from studies.claims import Claims, positive
from studies.conditions import by_item
from studies.npi_items import EXPERIMENT_2

claim = Claims("npi-illusion", globals())
scores = npi.results(models, items, device)
tables = {name: by_item(run) for name, run in scores.items()}
illusion = {name: npi.illusion(bits)["illusion"] for name, bits in tables.items()}
shares = [npi.illusion(bits)["share"] for bits in tables.values()]

# %%
say(
    claim(
        positive(*illusion.values()) and max(share.high for share in shares) < 0.5,
        f"""**Our results agree with the later view.** In every model, an embedded *no* makes *ever* less surprising,
        by {min(illusion.values()).mean:.1f} to {max(illusion.values()).mean:.1f} bits. That is well under half of what
        a real licensor does, so the models are swayed by the misplaced word without mistaking it for the real
        thing.""",
        "\n".join(f"- **{plain(name)}** {npi.illusion_verdict(bits)}." for name, bits in tables.items()),
    )
)

# %% [markdown]
# ## Design
#
# The [model-written items](npi-licensing.ipynb) return in three conditions: *no* in the matrix clause, *no* in the
# embedded clause, and no licensor. The paper used a second set of items here, and we reuse ours.
#
# The **licensing effect** is how far a matrix *no* lowers the {term}`surprisal` at *ever*. The **illusion** is how far
# an embedded *no* does. As a share of the licensing effect, 0% is a model that ignores the embedded *no*, and 100% one
# that takes it for the real thing. Read it as a rough guide, since it moves a great deal with
# [details of the input](npi-outside.ipynb).

# %%
figure(
    "Figure 2",
    "The counterpart of the paper's second figure. Surprisal at “ever” by the position of “no”: the median, the "
    "quartiles and the middle 90% of the items.",
    plots.boxes(npi.in_conditions(scores, EXPERIMENT_2), panel="model"),
)

# %%
table(
    "Table A",
    "The licensing effect and the illusion, item by item, with 95% intervals. The share's is by the delta method.",
    npi.illusion_table(tables),
)

# %% [markdown]
# ## Beside the paper
#
# The paper's claim rests on the last row below. It found *ever* slightly *more* surprising after an embedded *no* than
# after no licensor, which is a negative z here. An illusion is a positive one.

# %%
table(
    "Table B",
    "The Kruskal–Wallis test and Dunn's z, with Bonferroni's p in brackets. A positive z says that “ever” is more "
    "surprising in the second condition. The published values are for BERT, on other items; their signs follow the "
    "paper's text.",
    npi.dunn_table(tables, EXPERIMENT_2),
)

# %% [markdown]
# We have neither the paper's items nor its checkpoint, so a difference from it may lie in either. And this design has
# no control for the quantifier. *No* differs from *the* in more than being negative, so any quantifier in its place
# might lower the surprisal of *ever*. The [next chapter](npi-human.ipynb) tests that.
#
# ## Things to try
#
# - A cased BERT: `asrlib chapter npi-illusion -p models google-bert/bert-base-cased`.
# - How few items would do: `-p items 20`.
