# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do models do what people do?
#
# The thesis gave its models a task like the infants'. Here they get the designs of the classic experiments themselves:
# the three of {cite:t}`marcus1999` and their two large replications, the choice between a broad and a narrow rule in
# {cite:t}`gerken2006`, and the distant dependencies of {cite:t}`gomez2002`. Looking times and bits are different
# scales, so we compare only the directions of the results.

# %% tags=["parameters", "hide-input"]
causal_models = [  # hub names or folders
    "openai-community/gpt2",
    "EleutherAI/pythia-160m",
    "HuggingFaceTB/SmolLM2-135M",
]
masked_models = ["google-bert/bert-base-uncased"]  # not run on Gómez's long sequences
cycles = 32  # of a design with random words, for a causal model
few_cycles = 16  # where only the order of the primes varies, and for a masked model
seed = 2026  # chooses the stimuli
device = "auto"  # or cpu, cuda, mps

# %%
import pandas as pd

import asrlib
from asrlib.analysis.effects import OVERALL
from asrlib.publish import plots
from asrlib.publish.names import model_names
from asrlib.publish.page import figure, notice, plain, say, table
from studies import prose
from studies.claims import Claims
from studies.classics import human_results, scorecard, with_random_words
from studies.grammar_effects import EXTREME_SURPRISAL, by_term, extreme_cycles

claim = Claims("classics", globals())
syllabic = ["marcus-1", "marcus-2", "marcus-3", "manybabies-3"]
middle_words = [2, 6, 12, 24]
designs = {name: name for name in [*syllabic, "gerken-varied", "gerken-constant", "gerken-constant-kept"]}
designs |= {f"{name}, random": with_random_words(name) for name in syllabic}
designs |= {f"gomez-{count}": f"gomez-{count}" for count in middle_words}
names = model_names(causal_models + masked_models)
causal = [name for name, model in names.items() if model in causal_models]
runs = {
    (name, key): asrlib.run_grammar(
        model, design, cycles if name in causal and key not in syllabic else few_cycles, seed, device=device
    )
    for name, model in names.items()
    for key, design in designs.items()
    if name in causal or not key.startswith("gomez")
}


effect = {key: by_term(scores)[OVERALL] for key, scores in runs.items()}
for name in names:
    effect[name, "gerken variety"] = by_term(runs[name, "gerken-varied"], runs[name, "gerken-constant"])[OVERALL]
for name in causal:
    effect[name, "gomez variety"] = by_term(runs[name, "gomez-24"], runs[name, "gomez-2"])[OVERALL]


def across(key, among=names):
    return {name: effect[name, key] for name in among}


def hold(key, verdict="positive"):
    return [name for name in causal if effect[name, key].verdict == verdict]


# %%
say(
    claim(
        hold("marcus-3") == causal and hold("gomez variety", "negative") == causal and not hold("marcus-2"),
        f"""**Only in part.** Like Marcus's infants, {prose.listed(list(map(plain, causal)))} all tell AAB from ABB. But
        on the syllables of his second experiment, none shifts towards the primed pattern. And where a greater variety
        of strings helps adults to find a distant dependency, it hinders every one of them.""",
    )
)

# %%
table(
    "Table A",
    "People's results, as published, beside each model's effect in bits with its 95% interval. A cell is shaded where "
    "the model goes the way that people did: it has a positive effect where they showed one, or no positive effect "
    "where they showed none. Geambașu et al.'s replication is set beside the design of Marcus's second experiment.",
    scorecard(effect, list(names)),
)

# %% [markdown]
# The infants' record is itself divided. ABA against ABB was found twice with sixteen infants, and not found in the far
# larger studies of {cite:t}`geambasu2023` and {cite:t}`visser2025`. No model can agree with all four, so the shaded
# cells are not a score to be added up. A model that agrees with a null result may also just lack the cycles to differ.
#
# ## The infants' syllables, and random words
#
# To a model, *ga* and *ti* are words with a history of their own. So we ran each design twice: on its own syllables,
# where only the order of the primes varies between cycles, and with a random word in place of each syllable. Marcus's
# first two experiments differ only in their syllables, and so become one design.

# %%
labels = {"marcus-1": "Marcus 1", "marcus-2": "Marcus 2", "marcus-3": "Marcus 3", "manybabies-3": "ManyBabies 3"}
both = {
    (labels[design], words, name): effect[name, design + suffix]
    for design in syllabic
    for words, suffix in [("their own syllables", ""), ("random words", ", random")]
    for name in names
}
figure(
    "Figure A",
    "The consistency effect, with 95% intervals over cycles. Marcus 3 is AAB against ABB, and the others are "
    "ABA against ABB.",
    plots.forest(plots.tidy(both, "design", "words", "model"), "design", group="model", panel="words"),
)

# %%
own = [effect[name, design] for name in causal for design in syllabic if design != "marcus-3"]
say(
    claim(
        len(hold("manybabies-3, random")) > len(hold("manybabies-3"))
        and any(each.verdict == "negative" for each in own),
        f"""On the real syllables, ABA against ABB gives the causal models effects from {min(own)} to {max(own)} bits,
        so that even the sign depends on the syllables. On random words, ManyBabies' design gives an effect in
        {prose.whose(across("manybabies-3, random"))}, and Marcus's in {prose.whose(across("marcus-1, random"))}. An
        interval over orders of one set of syllables says little about another set.""",
    )
)

# %% [markdown]
# ABA against ABB is also the weaker evidence for a rule, since a [habit of copying](rivals.ipynb) is enough to pass it.
#
# ## A broad rule or a narrow one?
#
# Gerken's infants heard four AAB or four ABA strings. When B was a different word in each, they carried the pattern
# over to new words. When B was always the same word, they did so only if the test strings kept that word, as if they
# had settled for the narrower rule. We could not confirm her syllables, and use random words.

# %%
say(
    claim(
        hold("gerken-constant") == causal,
        f"""The causal models do not settle for it. After a single B word, all of them still carry the pattern over to
        wholly new words. Four B words give a larger effect than one in {prose.whose(across("gerken variety"))},
        which is the infants' direction.""",
    )
    + " Where the probes keep the B word, remembering where that word stood is enough to explain the effect."
)

# %% [markdown]
# ## Does variety help to find a distant dependency?
#
# In Gómez's language, the first word of a three-word string decides the last. Her adults told trained strings from
# strings with the wrong ending best when the middle word varied most, although each string was then heard least often.
# Our models read 72 primes of random words, whatever the number of middle words.

# %%
curve = plots.tidy(
    {(name, count): effect[name, f"gomez-{count}"] for name in causal for count in middle_words},
    "subject",
    "middle words",
)
adults = human_results().query("study == 'Gómez 2002'")
people = pd.DataFrame(
    {"middle words": middle_words, "mean": (adults["consistent"] - adults["inconsistent"]).to_numpy()}
)
options = {"x_axis": "middle words", "log_x": True}
figure(
    "Figure B",
    "First, the models' consistency effect, with 95% intervals over cycles. Then, by how many percentage points adults "
    "accepted trained strings more often than the others, as published in the code of Frank and Tenenbaum (2011).",
    plots.curves(curve, "middle words", group="subject", **options).properties(width=270)
    | plots.curves(people, "middle words", axis="adults (points), published", **options).properties(width=200),
)

# %%
extreme = [
    name for name in names if any(extreme_cycles(scores) for (whose, _), scores in runs.items() if whose == name)
]
if extreme:
    notice(
        f"{prose.listed(extreme)}: some words get a surprisal above {EXTREME_SURPRISAL} bits, which widens the "
        "intervals."
    )

# %% [markdown]
# The simplest account of the models' curve is memory for whole strings. With two middle words, each string has been
# read twelve times, and with 24 only once. The probes are trained strings, as in the original, so these runs cannot
# say whether a model has learnt the dependency itself. That would take probes with a new middle word, which we did not
# run. The adults' percentages are those in the code that accompanies {cite:t}`frank2011`.
#
# ## What we expected
#
# The designs and cycle counts were fixed before we saw any score. We expected an effect in Marcus's and ManyBabies'
# designs on random words, and less regularly on their own syllables. We also expected four B words to do more than
# one in Gerken's design, and 24 middle words to do less than two in Gómez's. Table A and Figure A show the models for
# which that did not hold.
#
# ## Things to try
#
# - A larger model: `asrlib chapter classics -p causal_models openai-community/gpt2-medium`.
# - Gómez's design with a new middle word: copy `book/grammars/gomez-24.yml`, give the probes a class of their own, and
#   take it to [your own grammar](your-grammar.ipynb).
