# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is it a rule?
#
# A model that tells AAB from ABB has learnt more than to copy. But it need not have learnt *where* in a string the
# repetition stands, because several simpler habits pass the same test. This chapter builds those habits as small
# learners, and looks for designs that only a learner of positions can pass.

# %% tags=["parameters", "hide-input"]
models = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]  # hub names or folders, the weakest first
cycles = 64  # of each design, for a model
learner_cycles = 32  # and for a simple learner
split_cycles = 128  # of the thesis's experiment, for splitting the effect by pattern
seed = 2026  # chooses the stimuli of the designs
device = "auto"  # or cpu, cuda, mps

# %%
import pandas as pd

import asrlib
from asrlib.analysis.effects import cycle_means
from asrlib.analysis.intervals import t_interval
from asrlib.publish import plots
from asrlib.publish.names import model_names
from asrlib.publish.page import figure, plain, say, table
from asrlib.stimuli.grammars.reading import read_grammar
from studies.claims import Claims
from studies.learners import LEARNERS, learner
from studies.rivals import DESIGNS, in_every_design, results

claim = Claims("rivals", globals())
names = model_names(models)
of_models = results(models, cycles, seed, device)
of_learners = in_every_design({name: learner(name) for name in LEARNERS}, learner_cycles, seed)
effect, strict = of_models.effect | of_learners.effect, of_models.strict | of_learners.strict
weak, strong = next(iter(names)), next(reversed(names))
rivals = [name for name in LEARNERS if name != "sameness detector"]


def passes(name, *tested):
    return all(effect[name, design].verdict == "positive" for design in tested)


# %%
say(
    claim(
        strict[strong].verdict == "positive" and not any(strict[name].verdict == "positive" for name in rivals),
        f"""**{plain(strong)} does learn where the repetition stands.** It tells ABBCD from ABCCD by {strict[strong]}
        bits, under conditions in which none of our {len(rivals)} simpler learners can.""",
    ),
    claim(
        passes(weak, "aab-abb", "abbc-abcc", "abca-abcb")
        and effect[weak, "abbcd-abccd"].mean < effect[weak, "aab-abb"].mean / 4
        and strict[weak].verdict == "undecided",
        f"""**For {plain(weak)} the case is not made.** It passes the designs of three and four words, which a few
        habits could do between them. Its effect falls from {effect[weak, "aab-abb"]} bits on AAB against ABB to
        {effect[weak, "abbcd-abccd"]} on ABBCD against ABCCD, and in the strictest test it cannot be told from zero
        ({strict[weak]}).""",
    ),
)

# %% [markdown]
# ## Five habits and a rule
#
# All our learners work in one way. Each counts what has followed a situation so far, and expects the same when the
# situation comes again. None learns anything about particular words. They differ only in what they take a situation
# to be.
#
# | Learner | What it learns |
# |---|---|
# | Copier | How often the last or the second-last word is copied, wherever that happens |
# | Counter | Whether a copy, a new word or the pause follows a doubled word, and an undoubled one |
# | Pause doubler | Whether the word after a pause is doubled |
# | Metronome | That a copy comes at a fixed beat, which it takes from the first two copies |
# | Rhythm keeper | How many words after one copy the next one comes |
# | Sameness detector | Which earlier place of a string each place repeats. This is the rule |
#
# ## Designs that tell them apart
#
# Every design has sixteen primes of random words, and probes of other random words. Longer strings move the doubling
# away from the pause. Uneven gaps, of up to three filler words between the primes, upset a rhythm. Leaving out the
# pause does the opposite: the rhythm stays, and nothing else marks where a string begins.

# %%
titles = {design: read_grammar(design).title for design in DESIGNS}
signatures = plots.tidy(
    {(name, titles[design]): effect[name, design] for name in [*LEARNERS, *names] for design in DESIGNS},
    "subject",
    "design",
)
figure(
    "Figure A",
    "The consistency effect of each learner and model in each design, with 95% intervals over cycles. The size of a "
    "learner's effect is arbitrary, so compare where it has one.",
    plots.forest(signatures, "design", panel="subject", columns=4, step=17, axis="effect (bits)"),
)

# %%
say(
    claim(
        all(passes(name, "aab-abb") for name in rivals if name != "copier") and not passes("copier", "aab-abb"),
        "AAB against ABB stops the copier and none of the other habits, so it cannot by itself show a rule.",
    )
    + " "
    + claim(
        passes("counter", "abbc-abcc")
        and not passes("pause doubler", "abbc-abcc")
        and [name for name in rivals if passes(name, "abbcd-abccd")] == ["metronome", "rhythm keeper"],
        """ABBC against ABCC stops the pause doubler. The counter falls at ABBCD against ABCCD, where a new word follows
        the doubling in both patterns. That leaves the two learners that keep time.""",
    ),
    claim(
        all(
            effect[name, "aab-abb-no-pause"].mean < effect[name, "aab-abb"].mean / 4
            and effect[name, "aab-abb-gaps"].mean > effect[name, "aab-abb"].mean / 2
            for name in names
        ),
        f"""The models behave in the opposite way to those two. Gaps cost them little, and without the pause their
        effect nearly vanishes: to {effect[weak, "aab-abb-no-pause"]} bits in {plain(weak)}, and to
        {effect[strong, "aab-abb-no-pause"]} in {plain(strong)}. Whatever they count, they count it from the pause.""",
    ),
)

# %%
texts = pd.DataFrame({name: {titles[design]: str(effect[name, design]) for design in DESIGNS} for name in names})
texts.loc["The same, last gap of 2 to 7 words"] = [str(strict[name]) for name in names]
table(
    "Table A",
    f"The models' effects in bits, with 95% intervals over {cycles} cycles, or over the {strict[weak].n} "
    "that remain in the last row. They are not corrected for the number of designs.",
    texts,
)

# %% [markdown]
# ## The strictest test
#
# A rhythm keeper survives short gaps in part, because some distances between copies remain more common than others.
# So the last design has gaps of one to eight words. A probe's doubling then comes at a distance that is just as
# familiar for either pattern, unless the gap before the probe is the shortest or the longest. Leaving those cycles out
# gives the last row of Table A.

# %%
say(
    claim(
        strict["sameness detector"].verdict == "positive" and strict["rhythm keeper"].verdict != "positive",
        f"""In these cycles the rhythm keeper has an effect of {strict["rhythm keeper"]} bits, where we expect none,
        and the sameness detector keeps {strict["sameness detector"]}.""",
    )
)

# %% [markdown]
# ## Is it AAB that is learnt, or ABB?
#
# The effect is an average over two sides. AAB primes may help AAB probes, and ABB primes may help ABB probes. The
# neutral ABC probes of the thesis's experiment let us measure each side alone. This analysis uses the runs of the
# [supplement on eight models](models.ipynb), which we had seen before.

# %%
sides = {}
for name, model in names.items():
    for primes in ("thesis", "varied"):
        means = cycle_means(asrlib.run_priming(model, cycles=split_cycles, prime_design=primes, device=device))
        sides[name, primes] = {
            f"{own} side": t_interval(means[own, own] - means[own, "ABC"] - means[other, own] + means[other, "ABC"])
            for own, other in [("AAB", "ABB"), ("ABB", "AAB")]
        }
table(
    "Table B",
    "How much more a probe gains over an ABC probe after its own primes than after the other pattern's, in bits with "
    f"95% intervals over {split_cycles} cycles. AAB against ABB is the mean of the two sides.",
    pd.DataFrame(
        {key: {side: str(value) for side, value in both.items()} for key, both in sides.items()}
    ).T.rename_axis(["model", "primes"]),
)

# %%
say(
    claim(
        all(both["AAB side"].mean > 4 * both["ABB side"].mean for both in sides.values()),
        """Nearly all of the contrast is on the AAB side. What these primes mostly teach is whether the first word
        after the pause will be doubled, and that is just what the pause doubler learns. So the book's large effects on
        AAB against ABB need no more than that habit, even in a model that also has the rule.""",
    )
)

# %% [markdown]
# ## What we expected, and what is left standing
#
# The designs, the cycle counts and these predictions were fixed before we saw any score. We expected both models to
# pass ABBCD against ABCCD with uneven gaps, with less than half of their effect on AAB against ABB, and to fail without
# a pause. In the strictest test we expected an effect in SmolLM2 and no decision for GPT-2.

# %%
say(
    claim(
        all(
            passes(name, "abbcd-abccd-gaps")
            and 2 * effect[name, "abbcd-abccd-gaps"].mean < effect[name, "aab-abb"].mean
            for name in names
        )
        and (strict[weak].verdict, strict[strong].verdict) == ("undecided", "positive")
        and [name for name in names if passes(name, "aab-abb-no-pause")] == [strong],
        f"All of that came out as expected, except that {plain(strong)} keeps a small effect without the pause.",
    )
)

# %% [markdown]
# Passing the strictest test shows that a model registers how far from the pause a repetition stands, and carries that
# over to new words. It does not show that the model counts exactly. A learner that knows only whether the doubling
# comes early or late in a string would pass too, and we did not test that rival.
#
# ## Things to try
#
# - Another model beside GPT-2: `asrlib chapter rivals -p models openai-community/gpt2,HuggingFaceTB/SmolLM2-360M`.
# - A rival of your own: add a class with a `situation` to `notebooks/studies/learners.py`.
