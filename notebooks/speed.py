# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed and precision
#
# How fast is asrlib, and what does half precision cost?

# %% tags=["parameters", "hide-input"]
model = "openai-community/gpt2"  # whose half-precision error is measured
cycles = 4  # in each dtype
seed = 0  # chooses the stimuli
device = "auto"  # or cpu, cuda, mps

# %%
import asrlib
from asrlib.publish.names import model_name
from asrlib.publish.page import plain, say, table
from studies import tables
from studies.benchmarks import benchmark_rows, benchmark_table

speed = benchmark_rows("priming").xs("corrected", level="protocol")
gpt2, bert = speed.loc["GPT-2"], speed.loc["BERT-base"]
dtypes = ["float32", "bfloat16", "float16"]
runs = {dtype: asrlib.run_priming(model, cycles=cycles, seed=seed, dtype=dtype, device=device) for dtype in dtypes}
errors = tables.dtype_table(runs)
mean_error = errors.data["a probe's log2_ratio, mean"]

# %%
say(f"""
    **A cycle of GPT-2 is {gpt2["times as fast"]:.0f} times as fast as by our reconstruction of the thesis's procedure,
    and one of BERT-base {bert["times as fast"]:.1f} times.** They run at {gpt2["share of fastest"]:.0%} and
    {bert["share of fastest"]:.0%} of the machine's best rate for one large matrix product. Half precision moves
    {plain(model_name(model))}'s score for a probe by {mean_error["bfloat16"]:.2f} bits on average in bfloat16, and by
    {mean_error["float16"]:.2f} in float16.
""")

# %% [markdown]
# `make benchmark` measures the times and writes them to `book/benchmarks/`. Compare the ratios, which come from one
# run, and not the seconds. The [manual](../book/manual/performance.md) says how the scoring works.
#
# ## Against the original procedure, and the machine's limit

# %%
benchmark_table(
    "priming",
    "Table A",
    "A random/random cycle. Each value is the median of three rounds. The last columns set the work of the model's "
    "linear layers against the rate of one large float32 product: by torch's usual call, and by the faster of that "
    "and oneDNN's.",
)

# %% [markdown]
# The original procedure is our reconstruction: 24 batches of 16 sequences, with logits and a softmax at every position.
# It runs one batch for each of the archive's six probabilities, after each of the three primes and once without primes.
# A procedure with fewer primed batches would be quicker, and the ratios smaller in step. The benchmark checks that it
# and asrlib give the same scores.
#
# A causal model reads the primes once for all its probes. A masked one cannot, because every token attends to the
# probe, so BERT saves work only by running each distinct input once and its head at one position.
#
# Part of each ratio belongs to the processor. The original procedure multiplies by torch's usual call. On AMD's
# processors with AVX-512 asrlib uses oneDNN's, which is why a share of `torch.mm` can pass 100%. Where that call is no
# faster, as on Intel's, the ratios are about half of these.
#
# ## Against minicons

# %%
benchmark_table(
    "against_minicons",
    "Table B",
    "The same stimuli through minicons, in batches of 16, and through asrlib. Differences are in bits.",
)

# %%
benchmark_table(
    "grammar",
    "Table C",
    "A grammar, through minicons and through asrlib, as medians of three rounds. The last two columns give the time "
    "for each token that the model is fed, and set it against a priming run's.",
)

# %%
benchmark_table(
    "words", "Table D", "Every word's surprisal, with minicons at its best batch size, as medians of three rounds."
)

# %% [markdown]
# Unrelated sentences share almost nothing, and every token's prediction is needed. So both libraries must do nearly the
# same matrix products. asrlib gains little, and less still on a processor where it cannot use oneDNN's faster product.
#
# ## Long runs

# %%
benchmark_table(
    "scaling",
    "Table E",
    "Time and peak memory of a whole process, with a tiny model so that the library's own work shows. A run's peak "
    "includes the table that it returns, and the scorer's does not.",
)

# %% [markdown]
# ## Many readers, and long sessions
#
# A table of reading times repeats each text for every reader, and asrlib scores the text once.

# %%
benchmark_table("readers", "Table F", "Time and peak memory for a table with a row for each reader and word.")

# %% [markdown]
# In a session of trials, each trial has the earlier ones as its context. A causal model reads the session once, where
# minicons reads every trial's history again.

# %%
benchmark_table(
    "sessions",
    "Table G",
    "Sessions of 64 trials of twelve letters, of which the last 24 are forgotten. The first row sets asrlib against "
    "minicons, which gets one trial at a time. The others are stored runs, each in a process of its own.",
)

# %% [markdown]
# ## Large models on a CPU

# %%
benchmark_table(
    "large_models",
    "Table H",
    "The rate of the model's linear layers, as a share of the machine's fastest matrix product, and peak memory.",
    ["seconds", "time in products", "share of fastest", "peak GB", "times its weights"],
)

# %%
benchmark_table(
    "large_models",
    "Table I",
    "How far a word's score lies from float32's in the same runs, and the grammar's effect, all in bits.",
    ["mean difference", "largest difference", "effect"],
)

# %% [markdown]
# ## On a GPU

# %%
benchmark_table("gpu", "Table J", "Seconds for a cycle, on full-size models with random weights.")

# %%
benchmark_table(
    "host",
    "Table K",
    "The processor's own milliseconds for a cycle, which a GPU may have to wait for: all but the model's forward pass. "
    "Each is the median of three rounds, and is also given as a share of an earlier commit's.",
)

# %% [markdown]
# ## Half precision

# %%
table(
    "Table L",
    f"How far {model_name(model)}'s scores lie from float32's, in bits, over {cycles} cycles. The stored runs were "
    "made on a CPU, and a GPU rounds in other places.",
    errors,
)

# %% [markdown]
# ## Things to try
#
# - Your own model and device: `asrlib chapter speed -p model HuggingFaceTB/SmolLM2-135M -p device cuda`.
