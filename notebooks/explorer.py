# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Explore the runs
#
# What does one run look like from close up? Choose a model and a design, and see its table, its effect, and the very
# tokens of one cycle.

# %% tags=["parameters", "hide-input"]
store = ""  # the folder whose runs are shown; empty for book/scores
cycle = 0  # whose tokens are shown

# %%
import asrlib  # noqa: F401  # it finds the studies
from studies.explorer import explorer
from studies.run_list import store_named

explorer(store_named(store), cycle)

# %% [markdown]
# ## Things to try
#
# - Another cycle: `asrlib chapter explorer -p cycle 5`.
# - Your own runs: `-p store FOLDER`.
