# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5.2 Results for XLNet
#
# Does XLNet, which predicts tokens in any order, pick up the rule?

# %% tags=["parameters", "hide-input"]
model = ""  # a hub name or a folder, such as xlnet/xlnet-large-cased; empty shows the published results alone
cycles = 16  # of each run
seed = 0  # chooses the stimuli
settings = ["random/random", "random/same"]  # the seen settings need a ranking
protocols = ["corrected", "thesis"]  # to run
padding = ""  # a text that XLNet reads before each input
ranking = "thesis"  # or a file written by `asrlib mine`
device = "auto"  # or cpu, cuda, mps

# %%
from IPython.display import display

from asrlib.publish.page import notice, say, table
from studies import tables, verdicts
from studies.counterparts import setting_tabs
from studies.survey import plan_runs, results
from studies.thesis import gather_effects, published_tables

plan = plan_runs(settings, protocols, cycles=cycles)
survey = results(model, plan, seed=seed, padding=padding, ranking=ranking, device=device) if model else None
if survey is None:
    notice(
        "Everything on this page is published by Thoma (2022) and was not rerun: we could not obtain XLNet's weights."
    )
else:
    notice(*survey.notices)
    (setting, protocol), scores = next(iter(survey.runs.items()))
    say(verdicts.of_run(model, setting, protocol, survey.effects(setting, protocol)), verdicts.inequality_count(scores))
    caption = "The consistency effect in bits, with 95% intervals. Published values are for XLNet-large."
    display(table("Table A", caption, tables.effect_table(gather_effects({"xlnet": survey}))))

published = published_tables().query("model == 'xlnet'")
consistent = published[published["prime"] == published["probe"]].groupby("setting")["rvc_median"]
low, high = consistent.min(), consistent.max()

# %%
say(f"""
    **The thesis found no rule in XLNet.** In its random/random table the consistent medians have a relative value
    change of {low["random/random"]:.0f} to {high["random/random"]:.0f}%, where 100% means that the pattern of the
    primes makes no difference. In the random/same control they have {low["random/same"]:.0f} to
    {high["random/same"]:.0f}% of a possible 300%, so the model does use the primes.
""")

# %% [markdown]
# That result deserves a rerun. XLNet was trained to predict a hidden token through a second stream of attention
# {cite:p}`yang2019`, and the thesis reads the ordinary stream at a `<mask>` token. The corrected protocol uses the
# second stream. Both are implemented, and tested on a small XLNet with random weights.
#
# ## The thesis's figures and tables
#
# The archive holds XLNet's complete raw values for seen/same only. For the other settings the figure draws the
# published table.

# %%
setting_tabs("xlnet", survey)

# %% [markdown]
# ## Things to try
#
# - Run it: `asrlib chapter results-xlnet -p model xlnet/xlnet-large-cased`.
# - XLNet is known to do badly on very short inputs, and the unprimed baseline is one. Put a paragraph before every
#   input with `-p padding "..."`.
# - The archive holds only half of XLNet's seen tri-grams. For the seen settings, mine your own: `-p ranking FILE`.
