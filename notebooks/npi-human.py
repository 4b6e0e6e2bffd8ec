# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is the models' illusion the human one?
#
# That a misplaced *no* makes *ever* less surprising does not yet show that a model errs as people do. Their illusion is
# oddly selective, and we can ask whether the models' is selective in the same way.

# %% tags=["parameters", "hide-input"]
models = [  # hub names or folders
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "openai-community/gpt2",
]
items = 150  # how many of book/npi-items.csv
device = "auto"  # or cpu, cuda, mps

# %%
import pandas as pd

from asrlib.analysis.intervals import ratio_interval, t_interval
from asrlib.publish import plots
from asrlib.publish.page import figure, say, table
from studies.claims import Claims, exceeds, positive
from studies.conditions import contrast
from studies.npi_controls import ASIDES, BASELINES, NON_LICENSORS, control_sentences, results
from studies.npi_items import EMBEDDED_NO, MATRIX_NO, NO_LICENSOR, own_sentences

claim = Claims("npi-human", globals())
found = results(models, items, device)
bits = found.bits
gain = {(word, name): each for word in BASELINES for name, each in found.gain(word).items()}
beyond = {name: t_interval(each["no"] - each[NON_LICENSORS].mean(axis=1)) for name, each in found.gains.items()}


def lowered(name, condition, aside):
    suffix = f", {aside}" if aside in ASIDES else ""
    return bits[name][NO_LICENSOR + suffix] - bits[name][condition + suffix]


distances = ["no aside", *ASIDES]
kept = {
    (name, condition): ratio_interval(lowered(name, condition, distances[-1]), lowered(name, condition, distances[0]))
    for name in bits
    for condition in (EMBEDDED_NO, MATRIX_NO)
}
matches = pd.DataFrame(
    {
        name: [
            positive(beyond[name]),
            positive(gain["not a single", name]),
            not positive(gain["didn't", name]) and not positive(gain["never", name]),
            kept[name, EMBEDDED_NO].high < min(1, kept[name, MATRIX_NO].low),
        ]
        for name in bits
    },
    index=[
        "1. “no” beats other quantifiers",
        "2. “not a single” works",
        "3. “didn't”, “never” do not",
        "4. distance undoes it",
    ],
)

# %%
say(
    claim(
        matches.all(axis=1).tolist() == [True, True, False, True] and positive(*(gain["never", name] for name in bits)),
        """**In three respects it is, and in one it is not.** As in people, the illusion comes from negative
        quantifiers and not from just any, and it fades with distance. But the models are also taken in by a misplaced
        *never*, which is not
        reported to fool people.""",
    )
)

# %% [markdown]
# ## What people do
#
# People are not fooled by just any negative word. {cite:t}`orth2021` found the illusion with *no* and *not a single*,
# and not with most other licensors. And {cite:t}`parker2016` switched it off by letting more time pass between the
# licensor and *ever*. Before we scored any of the new sentences, we wrote this down as four tests.
#
# 1. An embedded *no* does more than *some*, *many* and *most* do on average. They license nothing, so they show what
#    any quantifier does in that place.
# 2. An embedded *not a single* lowers the surprisal of *ever*.
# 3. Neither *didn't* nor *never* does. They stand for the other licensors, as in {cite:t}`zhang2023`.
# 4. A long aside before the main verb shrinks the illusion, and by a larger factor than it shrinks real licensing.

# %%
table(
    "Table A",
    "Whether each model passes each test, judged by 95% intervals over items. Shaded cells are the human pattern.",
    matches.map({True: "as people", False: "unlike people"}.get).style.set_td_classes(
        matches.map({True: "asr-consistent", False: ""}.get)
    ),
)

# %% [markdown]
# ## Which words cause it?
#
# We put each word into the relative clause of our [model-written items](npi-licensing.ipynb), and compare the sentence
# with one that differs in that word alone. The quantifiers are set against *the*, *not a single* against *a single*,
# *didn't* against *did*, and *never* against *often*.

# %%
example = pd.concat([own_sentences(2), control_sentences(2)]).query("item == '2'").set_index("condition")[["sentence"]]
shown = [EMBEDDED_NO, "embedded not a single", "embedded didn't", "embedded never"]
table(
    "Table B",
    "One item in some of its conditions.",
    example.loc[[*shown, *(f"{EMBEDDED_NO}, {aside}" for aside in ASIDES)]],
    wrap=True,
)

# %%
figure(
    "Figure A",
    f"How far each word in the relative clause lowers the surprisal of “ever”, with 95% intervals over {items} items. "
    "None of them can license it from there.",
    plots.forest(plots.tidy(gain, "word", "model"), "word", group="model", axis="fall in surprisal (bits)"),
)

# %%
matrix_most = {name: contrast(each, NO_LICENSOR, "most") for name, each in bits.items()}
say(
    claim(
        all(matrix_most[name].mean > 0.7 * gain["no", name].mean for name in bits)
        and all(beyond[name].mean > 0.8 * gain["no", name].mean for name in bits),
        f"""There was reason to suspect that any quantifier would do. At the head of the sentence, *most* licenses
        nothing, and yet it lowers the surprisal of *ever* by {min(matrix_most.values()).mean:.1f} to
        {max(matrix_most.values()).mean:.1f} bits, which is nearly the size of the illusion or more. But in the place
        where the illusory *no* stands, *some*, *many* and *most* do little. With their average taken off,
        {min(beyond.values()).mean:.1f} to {max(beyond.values()).mean:.1f} bits of the illusion remain.""",
        {f"{name}, no beyond other quantifiers": each for name, each in beyond.items()},
    ),
    claim(
        all(
            gain["never", name].high > gain["no", name].low
            and exceeds(gain["no", name], gain["didn't", name])
            and positive(gain["didn't", name], gain["few", name])
            for name in bits
        ),
        """*Few* causes an illusion too, and *didn't* a weak one. The clear departure from people is *never*, which
        sways every model about as much as *no* does, or more.""",
    ),
)

# %% [markdown]
# Our *have never* looks much like the *have ever* that follows, so a model might be echoing a phrase and not
# registering a negation. In the items of the [next chapter](npi-outside.ipynb), *never* does not follow an auxiliary,
# which tests that in part. They cannot exclude that the two words are simply alike to a model.
#
# ## Does distance undo it?
#
# We put a remark of two or of ten words between the relative clause and the main verb. It takes *ever* further from
# both the real and the illusory licensor, so the real one shows how much a model merely forgets.

# %%
roles = {EMBEDDED_NO: "illusion: “no” in the relative clause", MATRIX_NO: "licensing: “no” in the main clause"}
by_distance = {
    (role, aside, name): t_interval(lowered(name, condition, aside))
    for condition, role in roles.items()
    for aside in distances
    for name in bits
}
figure(
    "Figure B",
    "How far “no” lowers the surprisal of “ever” as the distance grows, with 95% intervals over items. Each panel has "
    "its own scale.",
    plots.profile(
        plots.tidy(by_distance, "effect", "distance", "model"),
        "distance",
        axis="fall in surprisal (bits)",
        group="model",
        panel="effect",
    ).resolve_scale(y="independent"),
)

# %%
illusion_kept, licensing_kept = ([kept[name, condition] for name in bits] for condition in roles)
say(
    claim(
        matches.iloc[3].all() and all(each.low > 0 for each in illusion_kept),
        f"""After the long aside, a real licensor keeps at least {min(licensing_kept).mean:.0%} of its effect, and the
        illusory one only {min(illusion_kept).mean:.0%} to {max(illusion_kept).mean:.0%}. The illusion is not switched
        off, but it fades as it does in people.""",
    )
)

# %% [markdown]
# ## Retrieval, or a surface heuristic?
#
# {cite:t}`shin` close by asking whether BERT works by the kind of memory retrieval that has been proposed for people,
# or by some naive heuristic. On the retrieval account, *ever* sends a query to memory for something negative in the
# right position, and a word that is negative but misplaced is a partial match {cite:p}`vasishth2008`.

# %%
say(
    claim(
        matches.iloc[3].all() and all(each.low > 0.9 for each in licensing_kept) and not matches.iloc[2].any(),
        """The crudest heuristic, that *ever* is fine after any *no*, is ruled out: the real licensor does far more
        than the illusory one, although it stands further away, and it outlasts the long aside. What fits our
        results is knowledge of the structure, with a weak pull from any recent negative word on top. Partial matching
        would give such a pull, and so would a habit that runs beside the grammar. Probabilities alone cannot tell
        those two apart. Either way it is not quite the human illusion, whose indifference to *never* neither account
        explains.""",
    )
)

# %% [markdown]
# An aside adds commas and a clause as well as words, and we did not separate these. {cite:t}`lee2024` did, and found
# that BERT responds more to added structure than to added length. Our human pattern is one of directions, taken from
# published summaries, and nobody has rated our sentences.
#
# ## Things to try
#
# - The larger BERT: `asrlib chapter npi-human -p models google-bert/bert-large-uncased -p items 30`.
# - Another word or aside: add it to `notebooks/studies/npi_controls.py`.
