"""Proportion correct, as in a forced choice between two strings. The cycle is the unit of every interval."""

from collections.abc import Callable

import pandas as pd

from asrlib.analysis import keys
from asrlib.analysis.terms import Lead, term_table
from asrlib.errors import require_columns


def choices(scores: pd.DataFrame) -> pd.DataFrame:
    """How often a model finds the right one of two equally long strings the more probable, after the primes.

    Every string of one group of probes meets every string of the other that has as many words. The right one is that of
    the primes' own group or, with one training language, that of the term's first group. A tie counts half, and chance
    is 0.5. Unlike an effect, a share includes what the model preferred before it read the primes.

    Args:
        scores: From `run_priming` or `run_grammar`.

    Returns:
        The terms of `effects`, with `share`, the ends `low` and `high` of its 95% t interval, and the number `n` of
        cycles that have such a pair. `overall` is the mean of the other terms.
    """
    require_columns(scores, [], "run_priming or run_grammar")
    return term_table(scores, None, _primed(scores), _shares, "share")


def _primed(scores: pd.DataFrame) -> list[str]:
    return ["log2_p2_primed", "log2_p3_primed"] if keys.has_row_a_probe(scores) else ["log2_p_primed"]


def _shares(run: pd.DataFrame) -> Callable[[Lead], pd.Series]:
    keys.check_positions(run)
    rows = run.assign(length=keys.lengths(run), log2_p=run[_primed(run)].sum(axis=1))
    # Rounded, so that a tie does not depend on the order in which words are added.
    strings = rows.groupby([*keys.CELL, "length", "string_number"])["log2_p"].sum().round(9).reset_index()

    def share(lead: Lead) -> pd.Series:
        rivals = strings[(strings["prime"] == lead.prime) & strings["probe"].isin([lead.first, lead.second])]
        is_first, alike = rivals["probe"] == lead.first, [rivals["cycle"], rivals["length"]]
        firsts, seconds = is_first.groupby(alike).sum(), (~is_first).groupby(alike).sum()
        ranks = rivals["log2_p"].groupby(alike).rank().where(is_first, 0).groupby(alike).sum()
        wins = ranks - firsts * (firsts + 1) / 2  # Mann and Whitney's U
        return wins.groupby("cycle").sum() / (firsts * seconds).groupby("cycle").sum()

    return share
