"""The mean of one value a cycle (or an item), with its t interval."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

NEGLIGIBLE_BITS = 0.1  # a factor of 1.07 in probability

Verdict = Literal["positive", "negative", "negligible", "undecided"]


class Interval(NamedTuple):
    mean: float
    margin: float  # half the width of the 95% interval; NaN where the cycles cannot give one
    n: int  # how many cycles, items or seeds

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin

    @property
    def verdict(self) -> Verdict:
        """Only a narrow interval around zero says that there is no effect. A wide one says nothing."""
        if self.low > -NEGLIGIBLE_BITS and self.high < NEGLIGIBLE_BITS:
            return "negligible"
        return "positive" if self.low > 0 else "negative" if self.high < 0 else "undecided"

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return float(self.margin / special.stdtrit(self.n - 1, 0.975))

    @property
    def p(self) -> float:
        """Of the two-sided t test against zero."""
        return float(2 * special.stdtr(self.n - 1, -abs(self.mean) / self.error))

    def cycles_for(self, margin: float) -> int:
        """Roughly how many cycles of this spread would give so narrow a margin, to the next ten."""
        deviation = self.error * math.sqrt(self.n)
        return 10 * math.ceil((special.ndtri(0.975) * deviation / margin) ** 2 / 10)

    def __str__(self) -> str:
        if not self.n:
            return "no data"
        digits = 3 if self.margin < 0.005 else 2
        mean = f"{self.mean:z.{digits}f}".replace("-", "−")
        return mean if math.isnan(self.margin) else f"{mean} ± {self.margin:.{digits}f}"


def t_margin(values: np.ndarray) -> np.ndarray:
    """Half the width of the 95% interval of the mean along the last axis."""
    count = values.shape[-1]
    return special.stdtrit(count - 1, 0.975) * values.std(axis=-1, ddof=1) / math.sqrt(count)


def ratio_interval(parts: ArrayLike, wholes: ArrayLike) -> Interval:
    """The ratio of two means of paired values, with an interval by the delta method."""
    parts, wholes = np.asarray(parts, dtype=float), np.asarray(wholes, dtype=float)
    ratio = parts.mean() / wholes.mean()
    return t_interval(ratio + (parts - ratio * wholes) / wholes.mean())


def t_interval(per_cycle: ArrayLike) -> Interval:
    """Cycles without a value are left out. Cycles that all repeat one value count as one draw, with no interval."""
    values = np.asarray(per_cycle, dtype=float)
    values = values[~np.isnan(values)]
    if not len(values):
        return Interval(math.nan, math.nan, 0)
    margin = t_margin(values) if np.ptp(values) else math.nan
    return Interval(float(values.mean()), float(margin), len(values))


def interval_table(terms: Mapping[Any, Interval], names: Sequence[str] = ("term",), unit: str = "bits") -> pd.DataFrame:
    """`names` are the columns for the parts of each key."""
    rows = [(*np.atleast_1d(key).tolist(), each.mean, each.low, each.high, each.n) for key, each in terms.items()]
    return pd.DataFrame(rows, columns=[*names, unit, "low", "high", "n"])


def intervals_of(table: pd.DataFrame) -> list[Interval]:
    """The reverse of `interval_table`."""
    means = table["bits" if "bits" in table else "share"]
    return [Interval(mean, high - mean, n) for mean, high, n in zip(means, table["high"], table["n"], strict=True)]
