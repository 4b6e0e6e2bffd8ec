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


def report(whose: str, effects: Mapping[str, Interval]) -> None:
    cycles, width = max(effect.n for effect in effects.values()), max(16, *map(len, effects))
    log.info(f"Consistency effect{whose} over {cycles} cycles, in bits, with 95% intervals:")
    for term, effect in effects.items():
        log.info(f"  {term:<{width}} {effect!s:>14}   {effect.verdict}")
