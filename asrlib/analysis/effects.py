"""How far primes shift a model towards their own language. The cycle is the unit of every interval."""

from collections.abc import Callable

import pandas as pd

from asrlib.analysis import keys
from asrlib.analysis.intervals import Interval, t_interval
from asrlib.analysis.normalization import token_gain
from asrlib.analysis.terms import OVERALL, Groups, Lead, by_cycle, term_table
from asrlib.errors import UserError

RULE = "AAB against ABB"  # the one contrast that a position-blind habit of copying cannot produce
UNSHARED = "no shared token"


def effects(scores: pd.DataFrame, against: pd.DataFrame | None = None) -> pd.DataFrame:
    """How many bits more a probe gains from the primes of its own group than from the others.

    Where no group of probes is named after a group of primes, a term such as `word against part-word` is how many
    bits more the first group's strings gain than the second's.

    Args:
        scores: From `run_priming` or `run_grammar`. To get the effect at one position, give those rows alone.
        against: Another run of the same groups, whose effect is subtracted cycle by cycle.

    Returns:
        A row a `term` (`overall`, and each pair of groups), with `bits`, the ends `low` and `high` of its 95% t
        interval, and the number `n` of cycles. With one training language there is no `overall`, and a column `prime`
        names the primes. A table with a column `model` gives these for each model.
    """
    return term_table(scores, against, ["log2_ratio"], _gains, "bits")


def _gains(run: pd.DataFrame) -> Callable[[Lead], pd.Series]:
    means = cycle_means(run)
    return lambda lead: means[lead.prime, lead.first] - means[lead.prime, lead.second]


def cycle_means(scores: pd.DataFrame, values: pd.Series | None = None) -> pd.DataFrame:
    """A row a cycle and a column a (prime, probe) cell, holding its probes' mean of `values` or of `log2_ratio`."""
    cells = scores.assign(value=scores["log2_ratio"] if values is None else values).groupby(keys.CELL)
    strings = cells.size() if keys.has_row_a_probe(scores) else cells["string_number"].nunique()
    return (cells["value"].sum(skipna=False) / strings).unstack(["prime", "probe"])


def cycle_effects_by_term(scores: pd.DataFrame) -> pd.DataFrame:
    """For one run, a row a cycle and a column a term."""
    run = keys.numbered(keys.labelled(scores, ["log2_ratio"]), "log2_ratio")
    return by_cycle(run, Groups.of(run), _gains)


def effect_breakdown(scores: pd.DataFrame) -> dict[str, Interval]:
    """For a priming run: the consistency effect overall, by token, by pair of patterns, and without shared tokens."""
    run = keys.numbered(keys.labelled(scores, ["log2_ratio", "shares_token"]), "log2_ratio")
    if not (groups := Groups.of(run)).paired:
        raise UserError("The scores have no group that occurs both as primes and as probes.")

    terms = by_cycle(run, groups, _gains)
    parts = {OVERALL: terms.pop(OVERALL)}
    for position, name in [(2, "second token"), (3, "third token")]:
        parts[name] = by_cycle(run.assign(log2_ratio=token_gain(run, position)), groups, _gains)[OVERALL]
    parts |= dict(terms.items())
    if run["shares_token"].any():
        # A probe goes after all primes or after none. Otherwise its own probability would not cancel.
        unshared = run[~run.groupby(["cycle", "probe", "string_number"])["shares_token"].transform("any")]
        complete = set(groups.paired) <= set(unshared["probe"].unique())
        parts[UNSHARED] = by_cycle(unshared, groups, _gains)[OVERALL] if complete else []
    return {name: t_interval(values) for name, values in parts.items()}
