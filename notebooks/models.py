# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Eight models on random tokens
#
# GPT-2 and BERT cannot show whether either is typical. This supplement gives the thesis's experiment, on its random
# tokens, to more models. The [chapter on size](size.ipynb) does the same with whole words.

# %% tags=["parameters", "hide-input"]
causal_models = [  # hub names or folders
    "distilbert/distilgpt2",
    "openai-community/gpt2",
    "EleutherAI/pythia-70m",
    "EleutherAI/pythia-160m",
    "HuggingFaceTB/SmolLM2-135M",
]
masked_models = [  # hub names or folders
    "distilbert/distilbert-base-uncased",
    "distilbert/distilroberta-base",
    "google-bert/bert-large-uncased",
]
causal_cycles = 128  # of each run
masked_cycles = 32  # fewer, because a masked model cannot share the primes among its inputs
seed = 0  # chooses the stimuli
device = "auto"  # or cpu, cuda, mps

# %%
import asrlib
from asrlib.analysis.effects import RULE, effect_breakdown
from asrlib.publish import plots
from asrlib.publish.names import model_names
from asrlib.publish.page import figure, say, table
from studies import prose, tables
from studies.claims import Claims, positive
from studies.trigram_effects import headline_parts

claim = Claims("models", globals())
names = model_names(causal_models + masked_models)
cycles = dict.fromkeys(causal_models, causal_cycles) | dict.fromkeys(masked_models, masked_cycles)
runs = {
    (name, design): asrlib.run_priming(model, cycles=cycles[model], seed=seed, prime_design=design, device=device)
    for name, model in names.items()
    for design in ("thesis", "varied")
}
effects = {key: effect_breakdown(scores) for key, scores in runs.items()}
rule = {design: {name: effects[name, design][RULE] for name in names} for design in ("thesis", "varied")}

# %%
say(
    claim(
        0 < sum(map(positive, rule["thesis"].values())) < sum(map(positive, rule["varied"].values())) < len(names),
        f"""**The effect is common, but not general.** With varied primes, AAB is told from ABB by
        {prose.whose(rule["varied"])}. With the thesis's primes only {prose.whose(rule["thesis"])} manage it.""",
        {f"{name} with varied primes": each for name, each in rule["varied"].items()},
    )
)

# %%
figure(
    "Figure A",
    "The consistency effect of each model, with 95% intervals over cycles. Causal models come first. The second panel "
    "is the contrast that mere copying cannot produce.",
    plots.forest(headline_parts(effects, "model", "primes"), "model", group="primes", panel="part"),
)

# %%
table("Table A", f"The same runs in numbers, in bits. {tables.SUMMARY_KEY}", tables.summary_table(runs))

# %% [markdown]
# ## Beside Yang et al.
#
# {cite:t}`yang2025` gave ABA and ABB sequences of random tokens to models of four families, and asked them to complete
# the last. In Gemma 2, Qwen 2.5 and Llama 3.1 they found heads that turn tokens into variables and continue the
# sequence of variables. Their evidence for GPT-2 was more equivocal.
#
# A completion must put the right token first. Our measure also registers a shift that falls short of that, and the last
# column of Table A shows how far short. So a model can have a clear effect here and fail their task. And an effect
# here does not show that a model has their mechanism.
#
# The models differ in tokenizer too, so each meets other random tokens. The intervals are not corrected for the number
# of models.
#
# ## Things to try
#
# - Another model: `asrlib chapter models -p causal_models openai-community/gpt2-medium`.
# - Follow one model through its training: `asrlib priming --model EleutherAI/pythia-160m --revision step1000
#   --prime-design varied`.
