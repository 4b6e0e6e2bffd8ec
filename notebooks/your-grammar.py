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
from asrlib.analysis.intervals import intervals_of
from asrlib.experiments.preview import first_cycle
from asrlib.publish import plots, prose, tidy_tables
from asrlib.publish.drawing import save_figure
from asrlib.publish.names import model_names, with_short_names
from asrlib.publish.page import code, figure, plain, say, table, warnings_as_notices
from asrlib.stimuli.grammars.reading import read_grammar
from asrlib.subjects.checkpoint import name_checkpoint

grammar, names = read_grammar(file), model_names(models)
with warnings_as_notices():
    scores = with_short_names(asrlib.run_grammar(list(names.values()), file, cycles, seed, device=device))
effects = asrlib.effects(scores)
overall = effects[effects["term"] == "overall"]

# %%
say(
    f"We ran {code(grammar.title)} for {cycles} cycles. After primes of its own group, a probe is",
    "\n".join(
        f"- {prose.compared(effect, 'more probable', 'less probable')} for **{plain(name)}**."
        for name, effect in zip(overall["model"], intervals_of(overall), strict=True)
    ),
)

# %% [markdown]
# ## What the model reads
#
# The model reads one group of primes and then one probe. Each listed word is turned into {term}`tokens <token>` by
# itself, so that it is the same tokens wherever it stands.

# %%
stimuli = first_cycle(grammar, name_checkpoint(models[0]), seed).query("role != 'input'")
stimuli = stimuli.groupby(["role", "group"], sort=False).head(2).set_index(["role", "group"])
table(
    "Table A",
    f"The first cycle for {next(iter(names))}: how each group's primes begin, and its first two probes. In the pieces, "
    "Ġ or ▁ is a token's space.",
    stimuli.map(lambda text: " ".join(text.split()[:16]) + " …" * (len(text.split()) > 16)),
    wrap=True,
)

# %% [markdown]
# ## Primes by probes
#
# A probe's score is how many {term}`bits <bit>` more probable it is after the primes than without them. Primes may
# help every probe, and some probes may gain from any primes. The {term}`consistency effect` removes both, by taking
# the shaded cells less the others.

# %%
table(
    "Table B", "The mean score of each column's probes, in bits with 95% intervals.", tidy_tables.prime_by_probe(scores)
)

# %%
chart = plots.terms(effects)
if figure_file:
    save_figure(chart, figure_file)
figure("Figure A", "The consistency effect overall and for each pair of groups, with 95% intervals over cycles.", chart)

# %%
table("Table C", "The same effects in bits, over n cycles.", tidy_tables.written(effects, across="model"))

# %% [markdown]
# ## Where in the probe does it arise?
#
# A string's score is the sum over its words, so the effect can be split by position. Where the groups of probes begin
# with the same words, those positions can add nothing.

# %%
paired = scores[scores["probe"].isin(scores["prime"])]
shortest = paired.groupby("probe")["position"].max().min()
by_position = pd.concat(
    asrlib.effects(paired[paired["position"] == position]).query("term == 'overall'").assign(term=f"word {position}")
    for position in range(1, shortest + 1)
)
figure(
    "Figure B",
    "The overall effect at each word that every group's probes have, with 95% intervals.",
    plots.terms(by_position),
)

# %% [markdown]
# An effect is a shift towards the primed group, and the model may still prefer another. Where only the order of the
# primes varies between cycles, the interval covers orders of these very words and nothing more. Random words let it
# cover the vocabulary.
#
# ## Things to try
#
# - The experiment that opens the book: `asrlib chapter your-grammar -p file marcus-1`.
# - A masked model: `-p models google-bert/bert-base-uncased`.
# - A figure for your paper: `-p figure_file effects.pdf`.
