"""The thesis's published numbers, and ours gathered beside them."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from asrlib.analysis.intervals import Interval, t_interval
from asrlib.errors import check_choice
from asrlib.files import paths
from asrlib.publish.names import model_name
from asrlib.stimuli.trigrams.design import SETTINGS
from studies.archive import MODELS
from studies.archive_statistics import ArchiveStatistics, archive_statistics
from studies.survey import Survey
from studies.thesis_statistics import cell_statistics

PUBLISHED = "published"
SOURCES = {PUBLISHED: PUBLISHED, "thesis": "ours, thesis protocol", "corrected": "ours, corrected"}
ALL_SOURCES = SOURCES | {"varied": "ours, corrected, varied primes"}
NAMES = {"bert": "BERT-large", "xlnet": "XLNet-large", "gpt2": "GPT-2"}
PUBLISHED_CYCLES = 768


def whose_values(thesis_model: str, model: str | None) -> str:
    """A caption's sentence on which model stands behind the published values, and which behind ours."""
    published = f"Published values are the thesis's, for {NAMES[thesis_model]}"
    if model is None:
        return f"{published}, and were not rerun."
    return f"{published}." if model == MODELS[thesis_model] else f"{published}, but ours are for {model_name(model)}."


def worked_example() -> dict[str, Any]:
    """The `primes`, `probes` and `published` probabilities of Table 4.1."""
    return json.loads((paths.book_root() / "book" / "figures" / "thesis_table_4_1.json").read_bytes())


def published_tables() -> pd.DataFrame:
    """Tables 5.1 to 5.18, a row a prime-probe cell, with `rvc_mean` and `rvc_median`."""
    printed = pd.read_csv(paths.book_root() / "book" / "figures" / "thesis_tables.csv", dtype={"table": str})
    cells = printed.pivot(index=["table", "model", "setting", "prime", "probe"], columns="statistic")["rvc_percent"]
    return cells.add_prefix("rvc_").rename_axis(columns=None).reset_index()


def table_agreement(cells: pd.DataFrame) -> pd.DataFrame:
    """For each published table, how many of its numbers the recomputed `cells` give to the printed digit."""
    both = published_tables().merge(cells, "left", ["model", "setting", "prime", "probe"], suffixes=("", "_again"))
    printed, again = (
        both[["rvc_mean", "rvc_median"]].to_numpy(),
        both[["rvc_mean_again", "rvc_median_again"]].to_numpy(),
    )
    counts = both.assign(
        printed=2, recomputed=np.isfinite(again).sum(axis=1), equal=(np.abs(again - printed) <= 0.005).sum(axis=1)
    )
    totals = counts.groupby(["table", "model", "setting"])[["printed", "recomputed", "equal"]].sum().reset_index()
    return totals.sort_values("table", key=lambda numbers: numbers.str[2:].astype(int)).set_index("table")


def gather_cells(thesis_model: str, survey: Survey | None) -> pd.DataFrame:
    """Cell statistics by `setting` and `source`. Published rows have the printed rvc, and the rest from the archive."""
    check_choice("thesis_model", thesis_model, NAMES)
    archived = archive_statistics().cells.drop(columns=["rvc_mean", "rvc_median", "cycles"])
    published = published_tables().query("model == @thesis_model").merge(archived, "left")
    ours = (
        cell_statistics(scores).assign(setting=setting, source=SOURCES[protocol])
        for (setting, protocol), scores in (survey.runs if survey else {}).items()
    )
    return pd.concat([published.assign(source=PUBLISHED, n=PUBLISHED_CYCLES), *ours], ignore_index=True)


def gather_effects(
    surveys: Mapping[str, Survey | None], archive: ArchiveStatistics | None = None, settings: Collection[str] = SETTINGS
) -> pd.DataFrame:
    """Consistency effects by `model`, `setting`, `source` and `part`. The keys name the thesis's subjects."""
    archived = (archive or archive_statistics()).effects.rename(columns={"cycles": "n"})
    rows = []
    for thesis_model, survey in surveys.items():
        check_choice("thesis_model", thesis_model, NAMES)
        published = archived[(archived["model"] == thesis_model) & archived["setting"].isin(list(settings))]
        rows += published.assign(model=NAMES[thesis_model], source=PUBLISHED).to_dict("records")
        if survey:
            for setting, protocol in (run for run in survey.runs if run[0] in settings):
                rows += effect_rows(survey.effects(setting, protocol), survey.model, setting, protocol)
    return pd.DataFrame(rows)


def effect_rows(parts: Mapping[str, Interval], model: str, setting: str, source: str) -> list[dict[str, object]]:
    """`source` is a key of `ALL_SOURCES`."""
    where = {"model": model_name(model), "setting": setting, "source": ALL_SOURCES[source]}
    return [where | {"part": part} | value._asdict() for part, value in parts.items()]


def intervals(effects: pd.DataFrame) -> list[Interval]:
    return [Interval(*values) for values in effects[list(Interval._fields)].itertuples(index=False)]


def pick(effects: pd.DataFrame, model: str, setting: str, source: str = "corrected") -> dict[str, Interval]:
    """One run's effects by part. `source` is a key of `ALL_SOURCES`. A part that was not measured is empty."""
    rows = effects[(effects[["model", "setting", "source"]] == (model, setting, ALL_SOURCES[source])).all(axis=1)]
    return defaultdict(lambda: t_interval([]), zip(rows["part"], intervals(rows), strict=True))
