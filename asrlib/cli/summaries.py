"""What a command says of its table, on standard error."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from asrlib.analysis.intervals import Interval

log = logging.getLogger("asrlib")


def by_model(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Each model's rows, with the words that name it."""
    if "model" not in table:
        return [("", table)]
    return [(f" for {model}", rows) for model, rows in table.groupby("model", sort=False)]


def by_term(table: pd.DataFrame) -> dict[str, Interval]:
    """One model's rows of `effects` or `choices`, for one training language or for namesakes."""
    from asrlib.analysis.intervals import intervals_of

    return dict(zip(table["term"], intervals_of(table), strict=True))


def report(what: str, effects: Mapping[str, Interval], shares: Mapping[str, Interval]) -> None:
    cycles, width = max(effect.n for effect in effects.values()), max(16, *map(len, effects))
    log.info(f"{what} over {cycles} cycles, with 95% intervals:")
    log.info(f"  {'':<{width}} {'bits':>14}   {'':<10}   share of choices (chance is 0.5)")
    for term, effect in effects.items():
        share = "" if term not in shares else shares[term] if shares[term].n else "no two strings are equally long"
        log.info(f"  {term:<{width}} {effect!s:>14}   {effect.verdict:<10}   {share}".rstrip())
