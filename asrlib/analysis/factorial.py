"""Main effects and interactions of a factorial design. The item is the unit of every interval."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from asrlib.analysis.intervals import interval_table, t_interval
from asrlib.analysis.item_cells import Levels, Part, item_cells, warn_of_gaps


class _Term(NamedTuple):
    name: str
    direction: str
    weights: np.ndarray  # for each cell


def contrasts(
    scores: pd.DataFrame,
    factors: str | Sequence[str] = ("condition",),
    *,
    item: str | Sequence[str] = "item",
    levels: Levels | None = None,
) -> pd.DataFrame:
    """The main effects and interactions of the factors on `surprisal_bits`, item by item.

    With two levels, a main effect is the second level less the first, averaged over the other factors, and an
    interaction is the difference of such differences. With more levels, each later one is set against the first.
    An item is left out of the terms whose cells it lacks. The table is refused if another column tells apart the
    sentences that one item has in one cell.

    Args:
        scores: From `score_sentences` or `score_words`.
        factors: The columns that hold the factors. Each must vary within items.
        item: The column that names the items, or several that do so together, such as an experiment and a number.
        levels: For any factor, its levels in order. Those that are not given follow in their order of appearance.

    Returns:
        A row a `term`, for each `model` and `region` where the table has them, with `bits`, the ends `low` and `high`
        of its 95% t interval, the number `n` of items, the `direction` of the subtraction, the standard error `se`,
        and `t` and the two-sided `p`, on n − 1 degrees of freedom.
    """
    parts, found = item_cells(scores, factors, item, levels)
    terms, tables = list(_terms(found)), {}
    for part, cells in parts.items():
        warn_of_gaps(cells, part)
        means = cells.means.to_numpy()
        intervals = [t_interval(means[:, weights != 0] @ weights[weights != 0]) for *_, weights in terms]
        table = interval_table({term.name: each for term, each in zip(terms, intervals, strict=True)})
        tables[part] = table.assign(
            direction=[term.direction for term in terms],
            se=[each.error for each in intervals],
            t=lambda table: table["bits"] / table["se"],
            p=[each.p for each in intervals],
        )
    return _stacked(tables)


def cell_means(
    scores: pd.DataFrame,
    factors: str | Sequence[str] = ("condition",),
    *,
    item: str | Sequence[str] = "item",
    levels: Levels | None = None,
) -> pd.DataFrame:
    """As `contrasts`, with a row a cell. Its `term` names the cell's levels."""
    parts, _ = item_cells(scores, factors, item, levels)
    return _stacked(
        {
            part: interval_table({", ".join(map(str, cell)): t_interval(each) for cell, each in cells.means.items()})
            for part, cells in parts.items()
        }
    )


def _stacked(tables: Mapping[Part, pd.DataFrame]) -> pd.DataFrame:
    labelled = (table.assign(**dict(key))[[*dict(key), *table.columns]] for key, table in tables.items())
    return pd.concat(labelled, ignore_index=True)


def _terms(levels: Levels) -> Iterator[_Term]:
    for size in range(1, len(levels) + 1):
        for factors in combinations(levels, size):
            for later in product(*(range(1, len(levels[factor])) for factor in factors)):
                chosen = dict(zip(factors, later, strict=True))
                weights = [_weights(len(found), chosen.get(factor)) for factor, found in levels.items()]
                # A factor that names its level comes first: "length: long × ambiguity".
                named = sorted(factors, key=lambda factor: len(levels[factor]) == 2)
                names = [f"{each}: {levels[each][chosen[each]]}" if len(levels[each]) > 2 else each for each in named]
                steps = [f"{levels[each][chosen[each]]} − {levels[each][0]}" for each in named]
                direction = steps[0] if size == 1 else " × ".join(f"({step})" for step in steps)
                yield _Term(" × ".join(names), direction, reduce(np.kron, weights))


def _weights(levels: int, later: int | None) -> np.ndarray:
    """The later level less the first, or else the mean of all."""
    return np.full(levels, 1 / levels) if later is None else np.eye(levels)[later] - np.eye(levels)[0]
