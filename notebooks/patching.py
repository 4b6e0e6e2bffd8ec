# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which heads carry the pattern?
#
# If a model holds a pattern apart from the words that it came in, some part of the model should carry the pattern
# alone. We look for such parts among the attention heads, the units through which a transformer reads its earlier
# input, with a method adapted from {cite:t}`yang2025`.

# %% tags=["parameters", "hide-input"]
models = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]  # causal models: hub names or folders
search_cycles = 24  # of patching
search_seed = 2027  # chooses the stimuli on which the heads are found
heads = 4  # of each of the two contrasts
random_sets = 39  # of as many heads from the same layers
test_cycles = 12  # of each ablation
telling_cycles = 64  # of the two telling designs, without the chosen heads
seed = 2026  # chooses the stimuli on which the heads are tested
device = "auto"  # or cpu, cuda, mps

# %%

import pandas as pd

import asrlib
from asrlib.analysis.effects import cycle_effects_by_term
from asrlib.analysis.intervals import ratio_interval, t_interval
from asrlib.publish import plots
from asrlib.publish.names import model_names
from asrlib.publish.page import figure, plain, say, table
from asrlib.stimuli.grammars.reading import read_grammar
from studies import prose
from studies.claims import Claims
from studies.mechanism import INDUCTION, without_heads, written
from studies.patching import TARGETS, HeadStudy, shares_moved, strongest

claim = Claims("patching", globals())
names = model_names(models)
studies = {name: HeadStudy(model, search_cycles, search_seed, device) for name, model in names.items()}
shares = {name: shares_moved(study.patching()) for name, study in studies.items()}
chosen = {name: strongest(each, heads) for name, each in shares.items()}
contrasts = ["AAB against ABB", "ABA against ABB"]
by_head = {
    name: each.pivot(index=["layer", "head"], columns="contrast", values="share") for name, each in shares.items()
}
first = {name: each.mean(axis=1).idxmax() for name, each in by_head.items()}

ablations = {name: study.ablations(chosen[name], random_sets, test_cycles, seed) for name, study in studies.items()}
means = {name: each.groupby("set", sort=False).mean(numeric_only=True) for name, each in ablations.items()}
lost = {name: (1 - each[contrasts] / each.loc["intact", contrasts]).drop("intact") for name, each in means.items()}
as_harmful = {name: (each.drop("chosen") >= each.loc["chosen"]).sum() for name, each in lost.items()}

# %%
say(
    claim(
        all(by_head[name].loc[first[name]].min() > 1 / 3 and not as_harmful[name].any() for name in names),
        "**A few heads carry most of it, and one of them far more than the rest.** "
        + " ".join(
            f"""In {plain(name)}, patching head {written([first[name]])} alone moves
            {by_head[name].at[first[name], contrasts[0]]:.0%} of AAB against ABB, and taking out
            {len(chosen[name])} heads removes {lost[name].at["chosen", contrasts[0]]:.0%} of it."""
            for name in names
        )
        + f" None of {random_sets} random sets of heads from the same layers does as much, on either contrast.",
    )
)

# %% [markdown]
# ## Patching
#
# Let the model read ABB primes and the start of a probe. At the probe's last word so far, give one head the output that
# it had in another run, with AAB primes *and entirely other words*. If the model now leans towards AAB, that head has
# brought the pattern along without the words. Any foreign output disturbs a model, so we subtract the same patch from a
# run with other words and the *same* pattern, and we average over both directions.
#
# AAB and ABB part after the probe's first word, so there we read how probable that word is to come again. ABA and ABB
# part after the second, so there we read the first word's probability against the second's.

# %%
marked = pd.concat(
    each.assign(
        panel=f"{name}: " + each["contrast"],
        chosen=[head in chosen[name] for head in zip(each["layer"], each["head"], strict=True)],
    )
    for name, each in shares.items()
)
figure(
    "Figure A",
    f"The share of the primes' own effect that each head's patch moves, over {search_cycles} cycles. White is none or "
    "less. Dots mark the heads that we go on to take out.",
    plots.heat_map(
        marked, "head", "layer", value="share", legend="share moved", panel="panel", height=300
    ).resolve_scale(x="independent", y="independent"),
)

# %% [markdown]
# ## Taking them out, on new stimuli
#
# The heads were chosen on one seed, and are tested on another. A head is taken out by holding its output at its mean
# over random tokens. Any heads might harm a model, so we compare the chosen ones with random sets from the same layers.
# We also measure the general damage, as the rise in the {term}`surprisal` of a word in ordinary sentences.
# Where several chosen heads share a layer, few others are left in it, and the random sets overlap much.

# %%
rows = {}
for name in names:
    damage = means[name]["surprisal"].drop("intact") - means[name].at["intact", "surprisal"]
    for measure, values, form in [
        *((f"{contrast} lost", lost[name][contrast], "{:z.0%}") for contrast in contrasts),
        ("damage, bits a word", damage, "{:z.2f}"),
    ]:
        others = values.drop("chosen")
        rows[name, measure] = {
            "chosen heads": form.format(values["chosen"]),
            "random: median": form.format(others.median()),
            "random: worst": form.format(others.max()),
            "p": prose.p_value((1 + (others >= values["chosen"]).sum()) / (1 + len(others))),
        }
table(
    "Table A",
    f"What the chosen heads cost, beside {random_sets} random sets, over {test_cycles} cycles. The p value is the "
    "chosen set's rank among them all.",
    pd.DataFrame.from_dict(rows, orient="index").map(lambda text: text.replace("-", "−")),
)

# %%
say(
    claim(
        all(
            each.at["chosen", "surprisal"] < 1.1 * each.at["intact", "surprisal"]
            and lost[name].loc["chosen"].min() > 0.5
            for name, each in means.items()
        ),
        """The chosen heads matter for ordinary text too, but the model is far from broken without them. The surprisal
        of ordinary words rises by less than 10%, while more than half of each contrast goes.""",
    )
)

# %% [markdown]
# ## Is it more than a habit that they carry?
#
# Both contrasts [can be passed without a rule](rivals.ipynb). So we also take the same heads out in two designs that
# they were not chosen on, and that the simpler habits find harder. We ran no random sets for these.

# %%
telling, last = {}, next(reversed(names))
for name, model in names.items():
    without = without_heads(model, chosen[name])
    for design in ("abca-abcb", "abbcd-abccd-gaps"):
        intact, left = (
            cycle_effects_by_term(asrlib.run_grammar(subject, design, telling_cycles, seed, device=device))["overall"]
            for subject in (model, without)
        )
        telling[name, read_grammar(design).title] = (
            t_interval(intact),
            t_interval(left),
            ratio_interval(intact - left, intact),
        )
table(
    "Table B",
    f"The effect in bits with and without the chosen heads, with 95% intervals over {telling_cycles} cycles.",
    pd.DataFrame(
        {key: [str(intact), str(left), prose.percent(share)] for key, (intact, left, share) in telling.items()},
        index=["intact", "without them", "share lost"],
    ).T,
)

# %%
say(
    claim(
        all(share.low > 0.5 for (name, _), (*_, share) in telling.items() if name == last),
        f"""In {plain(last)}, more than half of the effect goes in both designs. So the heads that carry its contrasts
        of three words also carry what the habits cannot account for.""",
    )
)

# %% [markdown]
# ## Where do they look?
#
# An *induction head* looks from a word to whatever followed that same word before {cite:p}`olsson2022`. A probe's
# words have not come before, so such a head has nothing to find in the primes. The last column below gives each head's
# score as an induction head, on random sequences shown twice.

# %%
looks, induction = {}, {}
for name, study in studies.items():
    attention = study.attention().groupby(["layer", "head", "contrast", "target"])["share"].mean()
    induction[name] = study.repetition().set_index(["kind", "layer", "head"])["score"][INDUCTION]
    for head in chosen[name]:
        looks[name, written([head])] = {
            (f"from the probe's word {word}, to", target.replace("primes: ", "")): attention[(*head, contrast, target)]
            for word, contrast in enumerate(contrasts, 1)
            for target in TARGETS[1:5]
        } | {("", "induction"): induction[name][head]}
inducting = {name: [written([head]) for head in chosen[name] if induction[name][head] > 0.3] for name in names}


def favourite(name, word):
    own = looks[name, written([first[name]])]
    return max((key for key in own if str(word) in key[0]), key=own.get)[1]


table(
    "Table C",
    "The share of each chosen head's attention that goes to the primes' first, second and third words and their "
    "pauses. The rest goes to the start token and the probe. Heads are written as layer.head, counted from 0.",
    pd.DataFrame(looks).T.style.format("{:.0%}"),
)


# %%
say(
    claim(
        all((favourite(name, 1), favourite(name, 2)) == ("word 2", "word 3") for name in names),
        """The strongest head of each model looks one place ahead. From the probe's first word it looks most to the
        second words of the primes, and from the second to their third. That is what an induction head would do if it
        matched places in a string, and not words.""",
    )
    + " "
    + claim(
        all(induction[name][first[name]] < 0.3 for name in names),
        "But by the usual test it is no induction head. Of all the chosen heads, a score above 30% is reached "
        + ", and ".join(f"in {plain(name)} by {prose.listed(found)}" for name, found in inducting.items())
        + ".",
    )
)

# %% [markdown]
# ## What we expected
#
# The method, the seeds and the cycle counts were fixed before we saw any score. We expected the chosen heads to cost
# more than every random set, to include induction heads, and to cost SmolLM2 at least half of its effect in the two
# further designs.

# %%
say(
    claim(
        [name for name in names if not inducting[name]] == ["GPT-2"] and not any(map(any, as_harmful.values())),
        "The second of these was wrong for GPT-2, and the rest held.",
    )
)

# %% [markdown]
# Patching shows where a pattern passes on its way to the prediction. It does not show how earlier layers found the
# repetitions in the primes, and a [supplement](mechanism.ipynb) asks about the heads that might.
#
# ## Things to try
#
# - Another model, in a few minutes: `asrlib chapter patching -p models distilbert/distilgpt2 -p random_sets 9`.
# - One head of each contrast: `-p heads 1`.
