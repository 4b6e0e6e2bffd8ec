# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own grammar
#
# Does a model pick up the pattern of your artificial language? Describe its primes and probes in a short file, and
# give the file to this chapter:
#
# ```sh
# asrlib chapter your-grammar -p file mine.yml -p models openai-community/gpt2 --page
# ```
#
# The [manual](../book/manual/grammars.md) describes the file. Until it has one, the chapter runs the third experiment
# of {cite:t}`marcus1999`, on the syllables that the infants heard.

# %% tags=["parameters", "hide-input"]
file = "marcus-3"  # a grammar file, or the name of one in book/grammars
models = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]  # hub names or folders
cycles = 16  # how often the stimuli are drawn
seed = 2026  # chooses the random words, the order of the primes and the gaps
figure_file = ""  # an .svg, .pdf or .png file for Figure A
device = "auto"  # or cpu, cuda, mps

# %%
import pandas as pd

import asrlib
from asrlib.analysis.effects import OVERALL
from asrlib.analysis.intervals import intervals_of
from asrlib.publish import plots
from asrlib.publish.drawing import save_figure
from asrlib.publish.names import model_names, with_short_names
from asrlib.publish.page import code, figure, plain, say, table, warnings_as_notices
from asrlib.stimuli.grammars.reading import read_grammar
from studies import prose, tidy_tables
from studies.own_grammar import first_stimuli

grammar, names = read_grammar(file), model_names(models)
with warnings_as_notices():
    scores = with_short_names(asrlib.run_grammar(list(names.values()), file, cycles, seed, device=device))
effects, choices = asrlib.effects(scores), asrlib.choices(scores)
one_language = "prime" in effects  # no group of probes is named after a group of primes
main = effects if one_language else effects[effects["term"] == OVERALL]
rows = list(zip(main.itertuples(), intervals_of(main), strict=True))

# %%
say(
    f"We ran {code(grammar.title)} for {cycles} cycles. "
    + (
        "It has one training language, so each group of probes is set against the later ones. The first one's gain is"
        if one_language
        else "After primes of its own group, a probe is"
    ),
    "\n".join(
        f"- {prose.compared(effect, 'larger', 'smaller')} for **{plain(row.model)}**, in {code(row.term)} after "
        f"{code(row.prime)}."
        if one_language
        else f"- {prose.compared(effect, 'more probable', 'less probable')} for **{plain(row.model)}**."
        for row, effect in rows
    ),
)

# %% [markdown]
# ## What the model reads
#
# The model reads one group of primes and then one probe. Each listed word is turned into {term}`tokens <token>` by
# itself, so that it is the same tokens wherever it stands.

# %%
table(
    "Table A",
    f"The first cycle for {next(iter(names))}: how each group's primes begin, and its first two probes. In the pieces, "
    "Ġ or ▁ is a token's space.",
    first_stimuli(grammar, models[0], seed),
    wrap=True,
)

# %% [markdown]
# ## Primes by probes
#
# A probe's score is how many {term}`bits <bit>` more probable it is after the primes than without them. Primes may
# help every probe, and some probes may gain from any primes. The {term}`consistency effect` removes both, by taking
# the shaded cells less the others.

# %%
say(
    """With one training language no cell is shaded, and the effect is one column less another. Nothing then cancels
    what some words or lengths gain from any primes, so let the groups differ only in what you want to test."""
    if one_language
    else ""
)

# %%
table(
    "Table B", "The mean score of each column's probes, in bits with 95% intervals.", tidy_tables.prime_by_probe(scores)
)

# %%
chart = plots.terms(effects)
if figure_file:
    save_figure(chart, figure_file)
shown = "The effect" if one_language else "The consistency effect overall and"
figure("Figure A", f"{shown} for each pair of groups, with 95% intervals over cycles.", chart)

# %%
table("Table C", "The same effects in bits, over n cycles.", tidy_tables.written(effects, across="model"))

# %% [markdown]
# ## Which string would it choose?
#
# People are usually scored by their proportion correct in a forced choice. So we set every probe against each equally
# long probe of another group, and count how often the right one is the more probable after the primes. The right one
# is that of the primed group or, with one training language, that of the group named first. Unlike an effect, a choice
# includes what the model preferred before it read the primes.

# %%
table(
    "Table D",
    "The share of choices that go to the right string, with 95% intervals over n cycles. Chance is 50%, and a tie "
    "counts half.",
    tidy_tables.written(choices, across="model"),
)

# %% [markdown]
# ## Where in the probe does it arise?
#
# A string's score is the sum over its words, so the effect can be split by position. Where the groups of probes begin
# with the same words, those positions can add nothing.

# %%
compared = scores if one_language else scores[scores["probe"].isin(scores["prime"])]
shortest = compared["string"].str.split().str.len().min()
by_position = pd.concat(
    asrlib.effects(compared[compared["position"] == position]).assign(word=f"word {position}")
    for position in range(1, shortest + 1)
)
if one_language:
    by_position["contrast"] = by_position["term"] + ", after " + by_position["prime"]
    chart = plots.forest(plots.as_means(by_position), "word", group="model", panel="contrast", axis="difference (bits)")
else:
    chart = plots.forest(plots.as_means(by_position[by_position["term"] == OVERALL]), "word", group="model")
shown = "Each effect" if one_language else "The overall effect"
figure("Figure B", f"{shown} at each word that every group's probes have, with 95% intervals.", chart)

# %% [markdown]
# An effect is a shift towards the primed group, and the model may still prefer another. Where only the order of the
# primes varies between cycles, the interval covers orders of these very words and nothing more. Random words let it
# cover the vocabulary.
#
# ## Things to try
#
# - The experiment that opens the book: `asrlib chapter your-grammar -p file marcus-1`.
# - One training language, Reber's: `-p file reber`.
# - A masked model: `-p models google-bert/bert-base-uncased`.
# - A figure for your paper: `-p figure_file effects.pdf`.
