# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do larger models show more of it?
#
# Models of different families differ in their training text, their tokenizer and much else. Within a family, little
# differs but size. So this chapter follows the effect through the sizes that two processor cores can afford.

# %% tags=["parameters", "hide-input"]
causal_models = [  # hub names or folders
    "distilbert/distilgpt2",
    "openai-community/gpt2",
    "openai-community/gpt2-medium",
    "EleutherAI/pythia-70m",
    "EleutherAI/pythia-160m",
    "EleutherAI/pythia-410m",
    "HuggingFaceTB/SmolLM2-135M",
    "HuggingFaceTB/SmolLM2-360M",
]
masked_models = [  # hub names or folders
    "distilbert/distilbert-base-uncased",
    "google-bert/bert-base-uncased",
    "answerdotai/ModernBERT-base",
]
causal_cycles = 64  # of book/grammars/three-patterns.yml
masked_cycles = 128  # of book/grammars/three-patterns-one-probe.yml
seed = 2026  # chooses the stimuli
device = "auto"  # or cpu, cuda, mps

# %%
import re

import pandas as pd

from asrlib.analysis.effects import OVERALL, RULE
from asrlib.publish import plots
from asrlib.publish.names import model_names
from asrlib.publish.page import figure, plain, say, table
from studies import prose
from studies.calibration import holm
from studies.claims import Claims
from studies.grammar_effects import EXTREME_SURPRISAL, by_term, extreme_cycles
from studies.size import results, weight_count

claim = Claims("size", globals())
names = model_names(causal_models + masked_models)
runs, effects = results(causal_models, masked_models, causal_cycles, masked_cycles, seed, device)
about = pd.DataFrame(
    {
        "millions": [round(weight_count(model) / 1e6, 1) for model in names.values()],
        "family": [re.sub(r"(?i)^distil|-(base|medium|large|xl|[\d.]+[mb])$", "", name) for name in names],
        "kind": ["causal" if model in causal_models else "masked" for model in names.values()],
        "p": holm([effects[name][RULE].p for name in names]),
    },
    index=list(names),
).sort_values(["kind", "family", "millions"])
causal, masked = (about[about["kind"] == kind] for kind in ("causal", "masked"))
ends = {family: (rows.index[0], rows.index[-1]) for family, rows in about.groupby("family") if len(rows) > 1}
growth = {family: by_term(runs[largest], runs[smallest])[RULE] for family, (smallest, largest) in ends.items()}
extreme = {name: extreme_cycles(scores) for name, scores in runs.items()}
established = [name for name in about.index if about.at[name, "p"] < 0.05 and effects[name][RULE].mean > 0]

# %%
say(
    claim(
        growth and all(growth[family].verdict == "positive" for family in set(causal["family"]) & set(growth)),
        "**Within each family of causal models, the largest shows more of it than the smallest.**",
    )
    + f""" We ran {len(names)} models with sixteen primes of random whole words. After Holm's correction for their
    number, AAB against ABB holds in {prose.listed(list(map(plain, established)))}.""",
    "\n".join(
        f"- In {plain(ends[family][1])} it is {prose.compared(change, 'larger', 'smaller')} than in "
        f"{plain(ends[family][0])}."
        for family, change in growth.items()
    ),
)

# %%
points = plots.tidy(
    {(name, term): effects[name][term] for name in about.index for term in (OVERALL, RULE)}, "model", "term"
)
figure(
    "Figure A",
    "The consistency effect against the number of weights, a line a family, with 95% intervals over cycles. BERT and "
    "ModernBERT are masked models, and a distilled model stands in its teacher's family.",
    plots.curves(
        points.join(about[["millions", "family"]], on="model"),
        "millions",
        x_axis="weights (millions)",
        group="family",
        panel="term",
        log_x=True,
    ),
)

# %%
rows = {
    name: {
        "weights (millions)": f"{about.at[name, 'millions']:.0f}",
        OVERALL: str(effects[name][OVERALL]),
        RULE: str(effects[name][RULE]),
        "Holm's p": prose.p_value(about.at[name, "p"]),
        "extreme cycles": len(extreme[name]),
    }
    for name in about.index
}
table(
    "Table A",
    f"The effects in bits, with 95% intervals over {causal_cycles} cycles for a causal model and {masked_cycles} for a "
    f"masked one. The p value is that of AAB against ABB. In an extreme cycle, some word has a surprisal above "
    f"{EXTREME_SURPRISAL} bits.",
    pd.DataFrame.from_dict(rows, orient="index"),
)

# %% [markdown]
# ## What size can and cannot explain

# %%
alike = about[about["millions"].between(100, 170)].index
spread = sorted(alike, key=lambda name: effects[name][RULE].mean) or list(names)
best_masked = max(masked.index, key=lambda name: effects[name][RULE].mean, default=spread[0])
say(
    "Before we saw any score, we expected the effect to grow within each causal family, and to be smaller in masked "
    "models than in causal ones. "
    + claim(
        all(growth[family].verdict == "positive" for family in set(causal["family"]) & set(growth))
        and len(causal)
        and effects[best_masked][RULE].low > pd.Series([effects[name][RULE].mean for name in causal.index]).median(),
        f"""The first held, and the second did not. {plain(best_masked)} is a masked model, and with
        {effects[best_masked][RULE]} bits it is ahead of most of the causal ones. So masking alone is not what holds
        BERT back.""",
    ),
    claim(
        len(alike) > 1 and effects[spread[-1]][RULE].low > 4 * effects[spread[0]][RULE].high,
        f"""Nor is size the main thing. The {len(alike)} models of 100 to 170 million weights range from
        {effects[spread[0]][RULE]} bits in {plain(spread[0])} to {effects[spread[-1]][RULE]} in {plain(spread[-1])}.
        They differ in their architecture and in how much text of what kind they read, and these runs cannot say which
        of those matters.""",
    ),
    *(
        f"""Even on whole words, {plain(name)} has {len(cycles)} extreme cycles. Without them, its AAB against ABB is
        {by_term(runs[name][~runs[name]["cycle"].isin(cycles)])[RULE]} bits."""
        for name, cycles in extreme.items()
        if 0 < len(cycles) < runs[name]["cycle"].nunique()
    ),
)

# %% [markdown]
# We drew whole words, because on random tokens Pythia-160M often gives probabilities so small that they drown its
# effect in the [supplement on eight models](models.ipynb). A masked model has one probe a pattern and more cycles,
# which is the cheaper way to the same precision. BERT-large has [a chapter of its own](bert-large.ipynb).
#
# Size is not all that changes within a family. The distilled models learnt from their teachers, and models of one
# family need not have read the same text. And AAB against ABB [can be passed without a rule](rivals.ipynb), so a larger
# effect may be a stronger habit. We did not run the stricter designs at these sizes.
#
# ## Things to try
#
# - One more size: `asrlib chapter size -p causal_models openai-community/gpt2,openai-community/gpt2-large`.
# - The strictest design on a larger model: `asrlib grammar abbcd-abccd-wide-gaps --model EleutherAI/pythia-410m`.
