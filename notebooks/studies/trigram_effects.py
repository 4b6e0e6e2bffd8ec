"""Further measures of a priming run, whose groups are AAB, ABA and ABB."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from asrlib.analysis.effects import OVERALL, RULE, cycle_effects_by_term, cycle_means
from asrlib.analysis.intervals import Interval, ratio_interval, t_interval
from asrlib.publish.plots import tidy
from asrlib.stimuli.trigrams.patterns import PATTERNS


def consistency_effect(scores: pd.DataFrame) -> Interval:
    """The headline number, in bits. Preferences for a prime or for a probe cancel in it."""
    return t_interval(cycle_effects(scores))


def cycle_effects(scores: pd.DataFrame) -> np.ndarray:
    return cycle_effects_by_term(scores)[OVERALL].to_numpy()


def effects_by(scores: pd.DataFrame, keys: list[str]) -> dict[tuple[Any, ...], Interval]:
    """The effect of each run in a table of many. Their cycles are numbered on, so that one pass serves them all."""
    cycles = scores.groupby([*keys, "cycle"], sort=False)
    effects = pd.Series(cycle_effects(scores.assign(cycle=cycles.ngroup())), index=cycles.size().index)
    return {key: t_interval(each) for key, each in effects.groupby(level=keys, sort=False)}


def effect_difference(scores: pd.DataFrame, baseline: pd.DataFrame) -> Interval:
    """By how many bits the effect exceeds the baseline's, in runs of the same cycles and so of the same probes."""
    return t_interval(cycle_effects(scores) - cycle_effects(baseline))


def effect_lost(intact: pd.DataFrame, changed: pd.DataFrame) -> Interval:
    """The share of the effect that a change removes, in runs of the same cycles."""
    whole = cycle_effects(intact)
    return ratio_interval(whole - cycle_effects(changed), whole)


def neutral_gains(scores: pd.DataFrame) -> dict[tuple[str, str], Interval]:
    """By (prime, probe), the mean after ABC primes, and for the other primes what they add to it."""
    means = cycle_means(scores)
    return {
        (prime, probe): t_interval(means[prime, probe] - (0 if prime == "ABC" else means["ABC", probe]))
        for prime in ("ABC", *PATTERNS)
        for probe in means["ABC"]
    }


def choice_shares(scores: pd.DataFrame) -> pd.DataFrame:
    """How often each of AAB, ABA and ABB is the most probable, unnormalized, among probes of the same A and B.

    A row a cycle, a column a (prime, probe) cell. For random probes only: seen ones do not come in such triples.
    """
    rivals = scores[scores["probe"].isin(PATTERNS)]
    primed = rivals["log2_p2_primed"] + rivals["log2_p3_primed"]
    triple = [rivals["cycle"], rivals["prime"], rivals.groupby(["cycle", "prime", "probe"]).cumcount()]
    best = primed == primed.groupby(triple).transform("max")
    return cycle_means(rivals, best / best.groupby(triple).transform("sum"))


def choice_accuracy(scores: pd.DataFrame) -> Interval:
    """The share of choices that go to the primed pattern. Chance is a third."""
    return t_interval(choice_shares(scores)[[(pattern, pattern) for pattern in PATTERNS]].mean(axis=1))


def headline_parts(effects: Mapping[Any, Mapping[str, Interval]], *names: str) -> pd.DataFrame:
    """A row a run and `part`: its overall effect, and its contrast of AAB against ABB."""
    parts = (
        tidy({key: run[part] for key, run in effects.items()}, *names).assign(part=part) for part in (OVERALL, RULE)
    )
    return pd.concat(parts, ignore_index=True)
