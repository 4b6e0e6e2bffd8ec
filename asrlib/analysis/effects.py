"""Whether primes shift a model towards their own pattern. The cycle is the unit of every interval."""

import logging
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from asrlib.analysis.intervals import Interval, interval_table, t_interval
from asrlib.analysis.normalization import token_gain
from asrlib.errors import UserError, require_columns
from asrlib.stimuli.trigrams.patterns import PATTERNS

OVERALL = "overall"
RULE = "AAB against ABB"  # the one contrast that a position-blind habit of copying cannot produce
UNSHARED = "no shared token"

log = logging.getLogger(__name__)


def effects(scores: pd.DataFrame, against: pd.DataFrame | None = None) -> pd.DataFrame:
    """How many bits more a probe gains from the primes of its own group than from the others.

    Args:
        scores: From `run_priming` or `run_grammar`. To get the effect at one position, give those rows alone.
        against: Another run of the same groups, whose effect is subtracted cycle by cycle.

    Returns:
        A row a `term` (`overall`, and each pair of groups), with `bits`, the ends `low` and `high` of its 95% t
        interval, and the number `n` of cycles. A table with a column `model` gives these for each model.
    """
    for table in [scores] if against is None else [scores, against]:
        require_columns(table, ["cycle", "prime", "probe", "log2_ratio"], "run_priming or run_grammar")
    if "model" not in scores:
        return interval_table(
            {term: t_interval(values) for term, values in cycle_effects_by_term(scores, against).items()}
        )
    by_model = {
        model: effects(rows.drop(columns="model"), _of_model(against, model))
        for model, rows in scores.groupby("model", sort=False)
    }
    return pd.concat(by_model, names=["model"]).reset_index("model").reset_index(drop=True)


def _of_model(against: pd.DataFrame | None, model: object) -> pd.DataFrame | None:
    if against is None or "model" not in against or against["model"].nunique() == 1:
        return against
    if not (rows := against["model"] == model).any():
        raise UserError(f"`against` has several models, and none of them is {model}.")
    return against[rows]


def cycle_effects_by_term(scores: pd.DataFrame, against: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row a cycle, and a column a term."""
    if "model" in scores and scores["model"].nunique() > 1:
        raise UserError("`against` has several models, so the scores need a column model to pair them by.")
    if len(groups := paired_groups(scores)) < 2:
        raise UserError("An effect needs at least two groups that occur both as primes and as probes.")
    means = cycle_means(scores)
    pairs = {f"{a} against {b}": consistency(means, (a, b)) for a, b in combinations(groups, 2)}
    terms = pd.DataFrame({OVERALL: consistency(means, groups)} | pairs, index=means.index)
    if against is None:
        return terms
    if set(others := paired_groups(against)) != set(groups):
        raise UserError(f"The two runs must have the same groups, but have {groups} and {others}.")
    # In the order of these groups, so that the pairs have the same names.
    baseline = cycle_effects_by_term(
        against.sort_values("prime", key=lambda names: names.map({g: n for n, g in enumerate(groups)}), kind="stable")
    )
    if (shared := terms.index.intersection(baseline.index)).empty:
        raise UserError("The two runs have no cycle in common.")
    if len(shared) < max(len(terms), len(baseline)):
        log.warning(f"The runs have {len(terms):,} and {len(baseline):,} cycles. The {len(shared):,} in both are used.")
    return terms.loc[shared] - baseline.loc[shared]


def paired_groups(scores: pd.DataFrame) -> list[str]:
    """The groups that are both primes and probes. Priming's ABC is a neutral reference, also among the primes."""
    probes = set(scores["probe"].unique()) - (set() if "position" in scores else {"ABC"})
    return [name for name in scores["prime"].unique() if name in probes]


def cycle_means(scores: pd.DataFrame, values: pd.Series | None = None) -> pd.DataFrame:
    """A row a cycle and a column a (prime, probe) cell, holding its probes' mean of `values` or of `log2_ratio`."""
    cell = [scores["cycle"], scores["prime"], scores["probe"]]
    grouped = (scores["log2_ratio"] if values is None else values).groupby(cell)
    if "position" not in scores:
        return grouped.mean().unstack(["prime", "probe"])
    strings = scores.groupby([*cell, "position"]).size().groupby(level=[0, 1, 2]).max()  # there is a row a word
    return (grouped.sum(skipna=False) / strings).unstack(["prime", "probe"])


def consistency(means: pd.DataFrame, patterns: Sequence[str] = PATTERNS) -> np.ndarray:
    """For each cycle, the mean of the table's diagonal less the mean of the rest. NaN where a cell is empty."""
    size = len(patterns)
    tables = means.reindex(columns=pd.MultiIndex.from_product([patterns, patterns])).to_numpy().reshape(-1, size, size)
    diagonal = np.eye(size, dtype=bool)
    return tables[:, diagonal].mean(axis=1) - tables[:, ~diagonal].mean(axis=1)


def effect_breakdown(scores: pd.DataFrame) -> dict[str, Interval]:
    """The consistency effect overall, by token position, by pair of patterns, and without shared tokens."""
    means = cycle_means(scores)
    parts = {
        OVERALL: consistency(means),
        "second token": consistency(cycle_means(scores, token_gain(scores, 2))),
        "third token": consistency(cycle_means(scores, token_gain(scores, 3))),
        **{f"{a} against {b}": consistency(means, (a, b)) for a, b in combinations(PATTERNS, 2)},
    }
    if scores["shares_token"].any():
        parts[UNSHARED] = consistency(cycle_means(without_shared_tokens(scores)))
    return {name: t_interval(values) for name, values in parts.items()}


def without_shared_tokens(scores: pd.DataFrame) -> pd.DataFrame:
    """The probes that share no token with any of their cycle's primes.

    A probe goes from all three rows of the table or from none. Otherwise its own probability would not cancel.
    """
    probe = [scores["cycle"], scores["probe"], _rows_in_cell(scores)]
    return scores[~scores["shares_token"].groupby(probe).transform("any")]


def _rows_in_cell(scores: pd.DataFrame) -> pd.Series:
    return scores.groupby(["cycle", "prime", "probe"]).cumcount()
