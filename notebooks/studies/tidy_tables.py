"""Tables of intervals, laid out for reading."""

import numpy as np
import pandas as pd
from pandas.io.formats.style import Styler

from asrlib.analysis.effects import cycle_means
from asrlib.analysis.intervals import intervals_of, t_interval
from studies.prose import percent


def written(table: pd.DataFrame, *, across: str = "") -> pd.DataFrame:
    """A table from `effects`, `choices` or `contrasts` as text, with a column for each value of `across`."""
    unit, spell = ("share", percent) if "share" in table else ("bits", str)
    keys = [column for column in table if column not in (unit, "low", "high", "n", "se", "t", "p")]
    texts = table.assign(**{unit: list(map(spell, intervals_of(table)))}).set_index(keys)
    if across not in keys:
        return texts[[unit, "n"]]
    rows, columns = texts.index.droplevel(across).unique(), table[across].unique()
    wide = texts[unit].unstack(across).reindex(index=rows, columns=columns).rename_axis(columns=None)
    counts = texts["n"].groupby([key for key in keys if key != across], sort=False).agg(["min", "max"])
    spans = counts["min"].astype(str) + ("–" + counts["max"].astype(str)).where(counts["min"] < counts["max"], "")
    return wide.join(spans.rename("n"), rsuffix=" ")


def prime_by_probe(scores: pd.DataFrame) -> Styler:
    """For each `model`, a row a group of primes and a column a group of probes. Consistent cells are shaded."""
    rows = {}
    for model, run in scores.groupby("model", sort=False):
        means = cycle_means(run)
        for prime in run["prime"].unique():
            rows[model, prime] = {probe: str(t_interval(means[prime, probe])) for probe in run["probe"].unique()}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["model", "primes"])
    classes = table.apply(lambda probe: np.where(table.index.get_level_values(1) == probe.name, "asr-consistent", ""))
    return table.style.set_td_classes(classes)
