"""Checks of the statistics themselves: shuffled labels, the coverage of the interval, and the power of a run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from asrlib.analysis.intervals import t_margin
from asrlib.stimuli.trigrams.patterns import PATTERNS


def with_shuffled_primes(scores: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The run with the names of its three primes shuffled anew in each cycle."""
    random = np.random.default_rng(seed)
    names = {
        (cycle, true): str(false)
        for cycle in scores["cycle"].unique()
        for true, false in zip(PATTERNS, random.permutation(PATTERNS), strict=True)
    }
    return scores.assign(prime=[names[key] for key in zip(scores["cycle"], scores["prime"], strict=True)])


def coverage(per_cycle: np.ndarray, counts: Sequence[int], simulations: int, seed: int) -> pd.Series:
    """For each count of cycles, how often the interval of a run drawn from these values covers their true mean."""
    random = np.random.default_rng(seed)
    shares = {}
    for count in counts:
        runs = random.choice(per_cycle, (simulations, count))
        shares[count] = (np.abs(runs.mean(axis=1) - per_cycle.mean()) <= t_margin(runs)).mean()
    return pd.Series(shares)


def cycles_needed(effect: float, deviation: float, power: float = 0.8) -> int:
    """The fewest cycles whose 95% interval excludes zero with this probability, for cycles of this spread."""
    from scipy import optimize, stats  # slow to import, and only one chapter needs them

    def shortfall(cycles: float) -> float:
        threshold = stats.t.ppf(0.975, cycles - 1)
        return power - stats.nct.sf(threshold, cycles - 1, effect / deviation * np.sqrt(cycles))

    ample = 10 + 2 * ((stats.norm.ppf(0.975) + stats.norm.ppf(power)) * deviation / effect) ** 2
    return 2 if shortfall(2) <= 0 else int(np.ceil(optimize.brentq(shortfall, 2, ample)))


def holm(p_values: ArrayLike) -> np.ndarray:
    """The p values, corrected for their number."""
    values = np.asarray(p_values, dtype=float)
    order, corrected = np.argsort(values), np.empty(len(values))
    corrected[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1)).clip(max=1)
    return corrected
