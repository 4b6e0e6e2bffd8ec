# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5 Results
#
# A model that learns the rule should favour new tri-grams of the primed pattern over all others. The thesis sketches
# this expectation before it shows any data, and the three chapters that follow hold each model up to it.

# %% tags=["parameters", "hide-input"]
prime = "ABB"  # the primed pattern
consistent_ratio = 10.0  # the thesis's illustrative value for the consistent probe
sameness_ratio = 2.0  # and for the other probes that repeat a token

# %%
import pandas as pd

from asrlib.build.plan import departure
from asrlib.errors import check_choice
from asrlib.publish.page import figure, notice
from studies import thesis_plots

patterns = ["AAB", "ABA", "ABB"]
check_choice("prime", prime, patterns)
notice(departure("expectation", globals()))
ratios = dict.fromkeys(patterns, sameness_ratio) | {prime: consistent_ratio, "ABC": 1.0}
figure(
    "Figure 5.1",
    f"The ordering expected of a rule learner after {prime} primes. The values are an illustration from the thesis, "
    "not a measurement. At 1, the primes make no difference.",
    thesis_plots.expected_ordering(pd.DataFrame({"prime": prime, "probe": ratios.keys(), "ratio": ratios.values()})),
)

# %% [markdown]
# The consistent probe gains most. The other two probes with a repeated token gain a little, because the primes have
# made repetition as such familiar. ABC gains nothing.
#
# ## How to read the three chapters
#
# Each result comes from up to three sources, of which two are our {term}`protocols <protocol>`.
#
# | Source | What it is |
# |---|---|
# | published | The thesis's printed tables, and statistics that we computed on its raw results |
# | ours, thesis protocol | New stimuli, with the model read exactly as the thesis read it |
# | ours, corrected | The same new stimuli, with the model read where it predicts the probe |
#
# The thesis summarizes each cell of prime and probe by the mean and the median of the normalized probability. It then
# divides each by its average over the three primes, and calls the result the *relative value change* (Equations 5.1
# to 5.4):
#
# $$
# \mathrm{rvc}(\text{probe} \mid \text{primes}) =
# \frac{3\, s(\text{probe} \mid \text{primes})}
# {s(\text{probe} \mid \text{AAB}) + s(\text{probe} \mid \text{ABA}) + s(\text{probe} \mid \text{ABB})}
# $$
#
# Here $s$ is the mean or the median. At 100% the pattern of the primes makes no difference, and 300% is the most that
# one pattern can get. We give these statistics for comparison, and rest our verdicts on the
# [consistency effect](consistency-effect), which has an interval.
#
# ## Things to try
#
# - The expectation after other primes: `asrlib chapter expectation -p prime ABA`.
