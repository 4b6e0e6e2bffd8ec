# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own sentences
#
# How surprising is a word, or each region of a sentence, in the conditions of your experiment? Give this chapter a
# table of sentences, and name the columns that hold your factors:
#
# ```sh
# asrlib chapter your-sentences -p file items.xlsx -p factors ambiguity,length --page
# ```
#
# The [manual](../book/manual/sentences.md) describes the columns, and the command that gives you the scores alone.

# %% tags=["parameters", "hide-input"]
file = ""  # CSV, TSV, xlsx or a SyntaxGym suite; empty for book/example-items.csv
model = "openai-community/gpt2"  # a hub name or a folder
models = []  # several, in place of model
factors = []  # the columns of a factorial design; empty to compare the conditions in pairs
levels = {}  # the order of a factor's levels, such as {"ambiguity": ["plain", "ambiguous"]}; empty for the file's
item = ["item"]  # the columns that name an item together, such as an experiment and a number
baseline = ""  # the condition that every other is compared with; empty for all pairs, or with many, the first
region = ""  # the one region to show; empty for all, and for a suite's whole sentences too
bos = True  # whether a causal model gets its start token
word_boundary = False  # whether a space counts with the word before it
sentence_columns = []  # in place of sentence
target_column = ""  # in place of target
target_is = "text"  # or number, continuation
context_column = ""  # read before the sentence
marks = ""  # around the target, such as * or []
region_marks = ""  # between regions, such as |
region_columns = []  # that make up the sentence
sheet = ""  # of a workbook
keep_spacing = False  # whether doubled and invisible spaces are scored as they stand
skip_bad_rows = False  # whether faulty rows are left out, and not refused
replace = {}  # what is read in place of a mark, such as {"%2C": ","}
skip = {}  # rows that are not scored, such as {"type": "practice"}
as_typed = False  # whether marks and unused columns are meant as they stand
figure_file = ""  # an .svg, .pdf or .png file for Figure A
device = "auto"  # or cpu, cuda, mps

# %%
from IPython.display import display

import asrlib
from asrlib.analysis.factorial import cell_means
from asrlib.publish import plots
from asrlib.publish.drawing import save_figure
from asrlib.publish.names import model_names, with_short_names
from asrlib.publish.page import code, figure, notice, say, table, warnings_as_notices
from studies import own_items, prose, tidy_tables

if factors and baseline:
    raise asrlib.UserError(
        "A baseline is for conditions in pairs. With factors, each one's first level is its baseline."
    )
if levels and not factors:
    raise asrlib.UserError("Levels are those of factors. For conditions in pairs, name a baseline.")
if not file:
    region_columns = region_columns or own_items.EXAMPLE_REGIONS
    factors = factors or ([] if baseline else own_items.EXAMPLE_FACTORS)
models = list(model_names(models or [model]).values())
with warnings_as_notices():
    scores = asrlib.score_sentences(
        models,
        file or own_items.example_file(),
        bos=bos,
        word_boundary=word_boundary,
        sentence_columns=sentence_columns,
        target_column=target_column,
        target_is=target_is,
        context_column=context_column,
        marks=marks,
        region_marks=region_marks,
        region_columns=region_columns,
        sheet=sheet,
        keep_spacing=keep_spacing,
        skip_bad_rows=skip_bad_rows,
        replace=replace,
        skip=skip,
        as_typed=as_typed,
        show_targets=True,
        device=device,
    )
scores = own_items.with_conditions(with_short_names(scores), factors, item)
shown = own_items.of_region(scores, region)
by_region = "region" in shown and shown["region"].nunique() > 1
has_conditions = "condition" in shown and shown["surprisal_bits"].notna().any()
has_items = has_conditions and "item" in shown and (shown.groupby("item")["condition"].nunique() > 1).any()
by_model = "model" if len(models) > 1 else ""

# %%
say(
    f"{prose.listed(list(map(code, models)))} scored {len(scores) // len(models):,} targets in {code(file)}."
    if file
    else f"""Until it has a file, it shows {prose.listed(list(map(code, models)))} on {scores["item"].nunique()}
    model-written items about agreement attraction. A verb either agrees with its singular subject or does not, and the
    noun just before it is either singular or a plural *lure*. If the lure makes a wrong verb less surprising, the
    interaction of the two factors at the verb is negative.""",
    *(own_items.predictions_met(scores) if file.lower().endswith(".json") else []),
    "\n".join(f"- {count:,} of the rows: {note}." for note, count in scores["surprisal_note"].value_counts().items()),
)

# %%
columns = [name for name in ("item", "condition", "region", "target_match", "surprisal_bits") if name in scores]
first_rows = scores[columns].head(8).rename(columns={"target_match": "scored", "surprisal_bits": "bits"})
caption = f"The first rows for {scores['model'].iloc[0]}, with each ⟦target⟧ where it was found, and its surprisal."
table("Table A", caption, first_rows.rename(index=lambda row: row + 1), wrap=True)

# %% [markdown]
# ## The conditions

# %%
if has_items:
    means = cell_means(shown).rename(columns={"term": "condition"})
if has_items and by_region:
    chart = plots.profile(plots.as_means(means), "region", axis="surprisal (bits)", group="condition", panel=by_model)
    caption = "Mean surprisal region by region, with 95% intervals over items."
elif has_conditions:
    parts = [name for name, several in {"model": by_model, "region": by_region}.items() if several]
    labelled = shown.assign(part=shown[parts].agg(", ".join, axis=1)) if parts else shown
    chart = plots.boxes(labelled[labelled["condition"] != ""], panel="part" if parts else "")
    caption = "Surprisal by condition: the median, the quartiles and the middle 90% of the rows."
else:
    notice("The file has no column condition and no factors were named, so there is nothing to draw or compare.")
if has_conditions:
    display(figure("Figure A", caption, chart))
    if figure_file:
        save_figure(chart, figure_file)
if has_items:
    caption = "Mean surprisal in bits, with 95% intervals over n items."
    display(table("Table B", caption, tidy_tables.written(means, across="region")))

# %% [markdown]
# ## The effects
#
# Every effect is a difference within items, so it can be far more certain than the intervals of the means suggest. A
# factor's effect is its second level less its first, averaged over the other factors. An interaction, written with ×,
# is the difference between two such differences.

# %%
if has_items:
    with warnings_as_notices():
        if factors:
            effects = asrlib.contrasts(shown, factors, levels=levels)
        else:
            effects = own_items.pairs_of_conditions(shown, baseline)
    order = {name: list(map(code, own_items.levels_of(shown, name, levels))) for name in factors}
    say(" ".join(f"{code(name)} sets {prose.listed(each[1:])} against {each[0]}." for name, each in order.items()))
    chart = plots.terms(effects, panel="region" if by_region else "")
    caption = "Differences in bits, with 95% intervals over n items. They are not corrected for multiple comparisons."
    display(
        figure("Figure B", "Differences in surprisal, item by item, with 95% intervals.", chart),
        table("Table C", caption, tidy_tables.written(effects, across="region")),
    )
else:
    notice("No item occurs in two conditions, so nothing can be compared item by item. A column item names the items.")

# %% [markdown]
# ## Things to try
#
# - A masked model beside GPT-2, which also sees the words after each region:
#   `asrlib chapter your-sentences -p models openai-community/gpt2,FacebookAI/roberta-base`.
# - The word-boundary correction of {cite:t}`oh2024` and {cite:t}`pimentel2024`: `-p word_boundary true`.
# - One baseline for every contrast, at the verb alone: `-p baseline agrees -p region verb`.
# - A figure for your paper: `-p figure_file regions.pdf`.
