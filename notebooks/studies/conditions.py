"""Statistics for a factorial surprisal experiment. The item is the unit of every interval."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from asrlib.analysis.intervals import Interval, ratio_interval, t_interval
from asrlib.errors import check_choice

_ALL_PAIRS_UP_TO = 4  # conditions


def by_item(scores: pd.DataFrame) -> pd.DataFrame:
    """A row an item and a column a condition, in their order of appearance. Repeated cells are averaged."""
    means = scores.groupby(["item", "condition"], sort=False)["surprisal_bits"].mean()
    return means.unstack().reindex(columns=scores["condition"].unique())


def contrast(items: pd.DataFrame, condition: str, baseline: str) -> Interval:
    """By how many bits the condition is more surprising than the baseline, item by item."""
    return t_interval(items[condition] - items[baseline])


def pairs_to_compare(conditions: Sequence[str], baseline: str) -> list[tuple[str, str]]:
    """Every pair of a few conditions, or else each against the baseline, which by default is the first."""
    if not baseline and len(conditions) <= _ALL_PAIRS_UP_TO:
        return list(combinations(conditions, 2))
    check_choice("baseline", baseline := baseline or conditions[0], conditions)
    return [(baseline, condition) for condition in conditions if condition != baseline]


def share_of_effect(items: pd.DataFrame, part: str, whole: str, baseline: str) -> Interval:
    """The effect of `part` as a share of the effect of `whole`."""
    complete = items[[part, whole, baseline]].dropna()
    return ratio_interval(complete[part] - complete[baseline], complete[whole] - complete[baseline])


def kruskal_wallis(items: pd.DataFrame, conditions: Sequence[str]) -> tuple[float, float]:
    """H and its p value."""
    groups, spread = _ranked(items, conditions)
    h = (groups["size"] * (groups["mean"] - (groups["size"].sum() + 1) / 2) ** 2).sum() / spread
    return float(h), float(special.chdtrc(len(conditions) - 1, h))


def dunn(items: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Dunn's test for each (first, second) pair, with Bonferroni's p. A positive z says that `second` ranks higher.

    It treats the conditions as independent samples, and so ignores that they share their items.
    """
    groups, spread = _ranked(items, conditions)
    pairs = list(combinations(conditions, 2))
    z = [
        (groups.at[second, "mean"] - groups.at[first, "mean"])
        / math.sqrt(spread * (1 / groups.at[first, "size"] + 1 / groups.at[second, "size"]))
        for first, second in pairs
    ]
    p = np.minimum(1, 2 * special.ndtr(-np.abs(z)) * len(pairs))
    return pd.DataFrame({"z": z, "p": p}, index=pd.MultiIndex.from_tuples(pairs, names=["first", "second"]))


def _ranked(items: pd.DataFrame, conditions: Sequence[str]) -> tuple[pd.DataFrame, float]:
    """Each condition's `mean` rank and `size`, and the ranks' variance: N(N + 1) / 12, less what ties take from it."""
    values = items[list(conditions)].melt(var_name="condition", value_name="bits").dropna()
    ranks = values["bits"].rank()
    return ranks.groupby(values["condition"]).agg(["mean", "size"]), ranks.var()
