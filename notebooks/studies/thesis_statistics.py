"""The thesis's own statistics and criterion, and two faults of its analysis, as operations on a tidy table."""

import numpy as np
import pandas as pd

from asrlib.analysis.effects import cycle_means
from asrlib.analysis.intervals import Interval, t_interval
from asrlib.analysis.normalization import normalize
from asrlib.stimuli.trigrams.patterns import PATTERNS

_SECOND_TOKEN = ["log2_p2_primed", "log2_p2_unprimed"]


def log2_mean(log2_values: pd.Series) -> float:
    """The logarithm of the arithmetic mean of the ratios, without leaving log space."""
    return float(np.logaddexp2.reduce(log2_values.to_numpy()) - np.log2(len(log2_values)))


def log2_median(log2_values: pd.Series) -> float:
    """The logarithm of the median of the ratios."""
    size = len(log2_values)
    return log2_mean(log2_values.sort_values().iloc[(size - 1) // 2 : size // 2 + 1])


def cell_statistics(scores: pd.DataFrame) -> pd.DataFrame:
    """A row a (prime, probe) cell.

    `log2_mean` and `log2_median` are the thesis's statistics. `rvc_mean` and `rvc_median` give each as a percentage
    of its average over the three primes (Equations 5.1 to 5.4). `bits` is the mean of `log2_ratio`, and `margin` half
    the width of its 95% interval over `n` cycles.
    """
    cells = scores.groupby(["prime", "probe"])["log2_ratio"].agg([log2_mean, log2_median])
    for statistic in ("mean", "median"):
        values = cells[f"log2_{statistic}"]
        cells[f"rvc_{statistic}"] = 100 * np.exp2(values - values.groupby("probe").transform(log2_mean))
    means = cycle_means(scores)
    intervals = pd.DataFrame([t_interval(means[cell]) for cell in cells.index], index=cells.index)
    return cells.join(intervals.rename(columns={"mean": "bits"})).reset_index()


def inequalities(scores: pd.DataFrame) -> dict[tuple[str, str], Interval]:
    """Equation 4.4: for each (prime, rival probe), by how many bits the prime's own pattern leads."""
    means = cycle_means(scores)
    return {
        (prime, rival): t_interval(means[prime, prime] - means[prime, rival])
        for prime, rival in sorted(means.columns)
        if prime != rival and prime in PATTERNS
    }


def in_expected_order(scores: pd.DataFrame) -> bool:
    """Figure 5.1: after every prime its own pattern leads, and the other two with a repetition lead ABC."""
    means = cycle_means(scores)
    leads = [t_interval(means[prime, probe] - means[prime, "ABC"]) for prime in PATTERNS for probe in PATTERNS]
    return all(lead.verdict == "positive" for lead in (*leads, *inequalities(scores).values()))


def borrow_second_token(scores: pd.DataFrame) -> pd.DataFrame:
    """The table as the thesis computed it: each ABB probe takes its first factor from the ABA probe of its row.

    Random ABA and ABB probes of one row begin with the same two tokens, so for them this changes nothing.
    """
    scores = scores.copy()
    scores.loc[scores["probe"] == "ABB", _SECOND_TOKEN] = scores.loc[scores["probe"] == "ABA", _SECOND_TOKEN].to_numpy()
    return normalize(scores)


def repetition(scores: pd.DataFrame) -> dict[str, int]:
    """How many values the fullest prime-probe cell holds, and how many of them differ."""
    cells = scores.groupby(["prime", "probe"])["log2_ratio"]
    return {"values": int(cells.size().max()), "distinct_values": int(cells.nunique().max())}
