# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does sameness help a model to learn a language?
#
# This is the question on which the thesis ends (§6.2). If noticing sameness is one of the things from which children
# build a grammar, then a model that is taught it first, or is born with it, should need less text than one that has
# neither.

# %% tags=["parameters", "hide-input"]
corpus = ""  # a data set on the hub, or text files; empty for the stored results, trained on ELTeC-eng
corpus_config = ""  # the configuration of a hub data set
sameness_steps = 1500  # of training on tri-grams
text_steps = 2000  # of training on text
batch = 16  # sequences a step
learning_rate = 0.003  # at its peak, in each phase
lstm_learning_rate = 0.015  # the same for the LSTM
layers = 2  # of the transformer
width = 64  # of a layer
tokens = 1024  # in the byte-pair vocabulary
training_seeds = 3  # networks of each kind
tests = 10  # how often a network is tested in each phase
cycles = 32  # of each test of the rule
seed = 2028  # chooses the new words and the tested stimuli
device = "auto"  # or cpu, cuda, mps

# %%
import numpy as np
import pandas as pd

from asrlib.analysis.effects import OVERALL
from asrlib.analysis.intervals import t_interval
from asrlib.publish import plots
from asrlib.publish.page import code, figure, say, table
from studies import prose
from studies.claims import Claims, absent, positive
from studies.transfer import (
    FAMILIAR,
    INNATE,
    LSTM,
    MIXED_FIRST,
    NEW,
    SAMENESS_FIRST,
    TAUGHT_DETECTOR,
    TEXT_ALONE,
    results,
)

claim = Claims("transfer", globals())
training = {"batch": batch, "learning_rate": learning_rate, "lstm_learning_rate": lstm_learning_rate}
network = {"layers": layers, "width": width, "tokens": tokens, "training_seeds": training_seeds}
testing = {"tests": tests, "cycles": cycles, "seed": seed, "device": device}
found = results(corpus, corpus_config, sameness_steps, text_steps, **training, **network, **testing)
curves, extra_loss = found.curves, found.extra_loss
taught, finished = found.at_end_of("sameness")[OVERALL], found.at_end_of("text")
on_text = curves[curves["phase"] == "text"]
loss = on_text.pivot_table("held_out", "read", ["arm", "training_seed"], sort=False)
arms = [TEXT_ALONE, SAMENESS_FIRST, MIXED_FIRST, INNATE]


def over_seeds(rows, *keys):
    return plots.tidy({key: t_interval(each[OVERALL]) for key, each in rows.groupby(list(keys), sort=False)}, *keys)


# %%
say(
    claim(
        positive(extra_loss(SAMENESS_FIRST))
        and absent(extra_loss(INNATE))
        and taught[SAMENESS_FIRST, FAMILIAR].min() > 5
        and taught[SAMENESS_FIRST, NEW].abs().max() < 0.1
        and finished.loc[SAMENESS_FIRST, OVERALL].abs().max() < 0.1,
        """**Not in the small networks that we can train.** A transformer learns the rule readily, but only for the
        words on which it was taught, and soon forgets it when it begins to read. It then learns English more slowly
        than one that was never taught. A built-in detector makes no measurable difference to learning English.""",
        {f"extra loss, {arm}": extra_loss(arm) for arm in arms[1:]},
    )
)

# %% [markdown]
# ## Four upbringings
#
# | Arm | Before the text |
# |---|---|
# | Text alone | Nothing |
# | Sameness first | Training on sequences of tri-grams, in which each sequence keeps one pattern |
# | Mixed first | The same training with a new pattern for each tri-gram: as much repetition, and no rule |
# | Built-in detector | No training, but a part that notices sameness |
#
# The detector is what the thesis calls an innate mechanism. Its units fire when a token repeats one of the last three,
# whichever token that is, and it lets the network bet on such a repeat. It supplies only the comparison, and the
# network has to learn what to make of it.

# %%
first = curves.groupby("arm").first()
say(
    f"""Each arm has {training_seeds} transformers of {first.at[TEXT_ALONE, "weights"]:,} weights. For a given seed,
    all four start from the same weights and read the same {loss.index[-1] / 1e6:.1f} million tokens in the same order,
    drawn from {code(corpus) if corpus else "99 English novels of 1840–1920 (ELTeC-eng, edited by Lou Burnard)"}. The
    tri-grams are made of {first.at[LSTM, "pool"]} words and beginnings of words from the text's own vocabulary. As
    many others are held back as *new words*, for the test that Marcus set his infants."""
)

# %% [markdown]
# ## Is the rule learnt, and does it reach new words?
#
# For this question we also gave the sameness training to a transformer with the detector, and to an LSTM of about the
# same size. An LSTM is a recurrent network, which has no attention and must carry its past along in one vector.

# %%
networks = {SAMENESS_FIRST: "transformer", TAUGHT_DETECTOR: TAUGHT_DETECTOR, LSTM: LSTM, MIXED_FIRST: "mixed control"}
learning = curves[curves["phase"] == "sameness"].assign(network=curves["arm"].map(networks))
figure(
    "Figure A",
    "The consistency effect during the sameness training, a line a network. Each point is the mean of "
    f"{cycles} cycles with varied primes. No tested pair of words stood together in training.",
    plots.curves(
        learning[["words", "network", "training_seed", "step"]].assign(mean=learning[OVERALL]),
        "step",
        x_axis="training step",
        group="network",
        line="training_seed",
        panel="words",
    ),
)

# %%
peak = learning[learning["words"] == NEW].groupby(["arm", "training_seed"])[OVERALL].max()
say(
    claim(
        min(taught[arm, FAMILIAR].min() for arm in (SAMENESS_FIRST, TAUGHT_DETECTOR, LSTM)) > 5
        and taught[MIXED_FIRST].abs().max() < 0.2
        and taught[LSTM, FAMILIAR].min() > taught[SAMENESS_FIRST, FAMILIAR].max(),
        """All three kinds of network learn the rule for the familiar words, and the control does not. So it can be
        done without attention: the LSTM even ends ahead of the plain transformer. We gave it a higher learning
        rate, after a first try in which it learnt too slowly, and so this is no ranking of the two.""",
    ),
    claim(
        peak.drop(TAUGHT_DETECTOR).max() < 0.1
        and peak[TAUGHT_DETECTOR].min() > 1
        and (taught[TAUGHT_DETECTOR, NEW] < peak[TAUGHT_DETECTOR] / 4).all(),
        f"""On new words, neither the transformer nor the LSTM ever shows a trace of it, which is the failure that
        Marcus and his colleagues reported for the networks of their day. Only with the detector does the rule carry
        over, and then unsteadily. At their best tests, those networks gain
        {prose.listed([f"{bits:.1f}" for bits in peak[TAUGHT_DETECTOR]])} bits, but they end with no more than
        {taught[TAUGHT_DETECTOR, NEW].max():.1f}. Nothing in the training rewards them for the new words, and so nothing
        holds this ability in place.""",
        {f"{networks[arm]} on new words": t_interval(taught[arm, NEW]) for arm in networks},
    ),
)

# %% [markdown]
# Do not rely on where the detector's curves end. They ended higher when we ran the same seeds on another processor,
# in a run that we did not keep.
#
# A failure on new words need not mean that a network has learnt a separate rule for each word. Words that never occur
# give it no reason to tell them apart, and a network that cannot tell two words apart cannot see which is repeated. The
# detector removes just that difficulty. We did not test this rival directly, by teaching the new words in some other
# task first.
#
# ## Does it survive the text?

# %%
figure(
    "Figure B",
    "The consistency effect while the networks read, with 95% intervals over seeds. The first point is before any "
    "text. Each panel has its own scale.",
    plots.curves(
        over_seeds(on_text.assign(read=on_text["read"] / 1e6), "words", "arm", "read"),
        "read",
        x_axis="text read (million tokens)",
        group="arm",
        panel="words",
    ).resolve_scale(y="independent"),
)

# %%
reading = on_text[on_text["step"] > 0]
say(
    claim(
        taught[SAMENESS_FIRST, FAMILIAR].min() > 5 and reading[OVERALL].abs().max() < 0.25,
        f"""It is gone by the first test, after {reading["read"].min():,.0f} tokens. Nor does so little text give the
        rule to any other arm: from then on, no network has an effect beyond {reading[OVERALL].abs().max():.2f}
        bits.""",
    )
)

# %% [markdown]
# ## Does any arm need less text?
#
# We measure how well a network has learnt the language by its mean {term}`surprisal` on a part of the corpus that it
# never reads.

# %%
later = loss.iloc[1:]
held_out = {(arm, read / 1e6): t_interval(row) for arm in arms for read, row in later[arm].iterrows()}
figure(
    "Figure C",
    "The loss on held-out text against the amount of text read, with 95% intervals over seeds. Lower is better, "
    "and one curve may hide another.",
    plots.curves(
        plots.tidy(held_out, "arm", "read"),
        "read",
        x_axis="text read (million tokens)",
        axis="held-out loss (bits a token)",
        group="arm",
        zero=False,
    ),
)


# %%
def text_needed(arm, number):
    """To reach the loss that text alone has after a quarter of the text, as a multiple of that quarter."""
    quarter = loss.index[-1] / 4
    goal = np.interp(quarter, loss.index, loss[TEXT_ALONE, number])
    return np.interp(-goal, -loss[arm, number].cummin(), loss.index, right=np.nan) / quarter


needed = {arm: t_interval([text_needed(arm, number) for number in range(training_seeds)]) for arm in arms[1:]}
rows = {
    arm: {"final loss": str(t_interval(loss[arm].iloc[-1]))}
    | ({"above text alone": str(extra_loss(arm)), "text needed": str(needed[arm])} if arm in needed else {})
    for arm in arms
}
table(
    "Table A",
    "The held-out loss in bits a token, with 95% intervals over seeds. The last column says how many times as much "
    "text an arm needs to get where text alone is after a quarter of the text. A seed that never does is left out.",
    pd.DataFrame.from_dict(rows, orient="index"),
)

# %%
say(
    claim(
        positive(extra_loss(SAMENESS_FIRST), extra_loss(MIXED_FIRST))
        and all(each.high > 1 for each in needed.values()),
        f"""None does. The networks that began with sameness need {needed[SAMENESS_FIRST].mean:.1f} times as much. The
        rule is not to blame, because the control suffers too. The likely cause is that both spent their early training
        in a world where most tokens never occur, and must first unlearn that.""",
    )
    + " "
    + claim(
        (loss[MIXED_FIRST] > loss[SAMENESS_FIRST]).iloc[-1].all() and absent(extra_loss(MIXED_FIRST, SAMENESS_FIRST)),
        f"""Between those two, the rule may be worth something. The networks that learnt it end ahead of their controls
        in every seed, but by {extra_loss(MIXED_FIRST, SAMENESS_FIRST)} bits, which so few seeds cannot
        establish.""",
        {"mixed first less sameness first": extra_loss(MIXED_FIRST, SAMENESS_FIRST)},
    )
)

# %% [markdown]
# ## Beside other work
#
# Training on an artificial language first is known as *pre-pre-training*, and it can help. {cite:t}`papadimitriou2020`
# found that LSTMs do better on natural language after music, program code or strings of paired brackets.
# {cite:t}`hu2025` saved a third of the text for a transformer of a billion weights, with formal languages that have
# hierarchical dependencies. Our tri-grams have no hierarchy, and our networks are thousands of times smaller. We also
# carried the learnt word vectors over into the text, so that we could test whether the rule survives. Starting those
# afresh might remove the handicap, and we did not try it.
#
# We fixed the recipe after three trial runs of the sameness training, of which we saw the loss alone. We expected the
# rule to be learnt, to reach new words only with the detector, and to fade during the text. We expected no arm to need
# less text than the plain one, unless the control did too. We did not foresee that the early training would do harm,
# nor that the detector's gain on new words would come and go.
#
# ## Things to try
#
# The book stores the learning curves, and neither the weights nor the corpus. Any change needs a corpus from you, by
# hub name or by path, and an interrupted training resumes. The novels are at doi:10.5281/zenodo.3533868.
#
# - Your own text: `asrlib chapter transfer -p corpus novels/`.
# - A shorter lesson in sameness: `-p corpus novels/ -p sameness_steps 600`.
