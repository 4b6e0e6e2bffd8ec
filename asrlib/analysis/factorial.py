"""Main effects and interactions of a factorial design. The item is the unit of every interval."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, product

import numpy as np
import pandas as pd

from asrlib.analysis.intervals import interval_table, t_interval
from asrlib.errors import UserError, require_columns
from asrlib.files.columns import column_named, column_names

MAX_CELLS = 1024
_ITEMS_NAMED = 10

Levels = Mapping[str, Sequence[object]]  # of each factor, in their order of appearance
Part = tuple[tuple[str, object], ...]  # a model and a region, as (column, value)

log = logging.getLogger(__name__)


def contrasts(
    scores: pd.DataFrame, factors: str | Sequence[str] = ("condition",), *, item: str = "item"
) -> pd.DataFrame:
    """The main effects and interactions of the factors on `surprisal_bits`, item by item.

    With two levels, a main effect is the second level to appear less the first, averaged over the other factors, and
    an interaction is the difference of such differences. With more levels, each later one is set against the first.
    An item is left out of the terms whose cells it lacks, and rows that share a cell are averaged, each with a
    warning.

    Args:
        scores: From `score_sentences` or `score_words`.
        factors: The columns that hold the factors. Each must vary within items.
        item: The column that names the items.

    Returns:
        A row a `term`, for each `model` and `region` where the table has them, with `bits`, the ends `low` and `high`
        of its 95% t interval, and the number `n` of items.
    """
    parts, levels = _by_item(scores, factors, item)
    weights = dict(_terms(levels))
    tables = {
        key: interval_table(
            {term: t_interval(cells.to_numpy()[:, each != 0] @ each[each != 0]) for term, each in weights.items()}
        )
        for key, cells in parts.items()
    }
    return _stacked(tables)


def cell_means(
    scores: pd.DataFrame, factors: str | Sequence[str] = ("condition",), *, item: str = "item"
) -> pd.DataFrame:
    """As `contrasts`, with a row a cell. Its `term` names the cell's levels."""
    parts, _ = _by_item(scores, factors, item, warn=False)
    return _stacked(
        {
            key: interval_table({", ".join(map(str, cell)): t_interval(cells[cell]) for cell in cells})
            for key, cells in parts.items()
        }
    )


def _stacked(tables: Mapping[Part, pd.DataFrame]) -> pd.DataFrame:
    labelled = (table.assign(**dict(key))[[*dict(key), *table.columns]] for key, table in tables.items())
    return pd.concat(labelled, ignore_index=True)


def _by_item(
    scores: pd.DataFrame, factors: str | Sequence[str], item: str, *, warn: bool = True
) -> tuple[dict[Part, pd.DataFrame], Levels]:
    """For each model and region, a table with a row an item and a column for every cell of the design."""
    require_columns(scores, [], "score_sentences or score_words")
    if not (factors := column_names("factors", factors)):
        raise UserError("Name at least one factor.")
    apart = [name for name in ("model", "region") if name not in (factor.lower() for factor in factors)]
    places = {name: column_named(scores, name, "The table") for name in (*apart, item, *factors, "surprisal_bits")}
    table = pd.DataFrame(
        {name: scores.iloc[:, place].to_numpy() for name, place in places.items() if place is not None}
    )
    if missing := [name for name in (item, *factors, "surprisal_bits") if name not in table]:
        require_columns(scores, missing, "")
    apart = [name for name in apart if name in table]

    labels = table[[*apart, item, *factors]]
    if (blank := (labels.isna() | (labels == "")).any(axis=1)).any() and warn:
        log.warning(f"{blank.sum():,} rows are left out, because they lack one of: {', '.join(labels.columns)}.")
    table = table[~blank]
    levels = {factor: table[factor].unique().tolist() for factor in factors}
    for factor, found in levels.items():
        _check_factor(table, factor, found, item)
    if (count := math.prod(map(len, levels.values()))) > MAX_CELLS:
        raise UserError(f"These factors make {count:,} cells, and the limit is {MAX_CELLS:,}.")

    design, parts = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)), {}
    for values, rows in table.groupby(apart, sort=False) if apart else [((), table)]:
        cell = design.get_indexer(pd.MultiIndex.from_frame(rows[list(factors)]))
        grouped = rows["surprisal_bits"].astype(float).groupby([rows[item].to_numpy(), cell], sort=False)
        cells, counts = (
            each.unstack().reindex(columns=range(count)).set_axis(design, axis=1)
            for each in (grouped.mean(), grouped.count())
        )
        key = tuple(zip(apart, values, strict=True))
        if warn:
            _warn_of_gaps(counts.fillna(0), key)
        parts[key] = cells
    return parts, levels


def _check_factor(table: pd.DataFrame, factor: str, levels: Sequence[object], item: str) -> None:
    if len(levels) < 2:
        raise UserError(f"The factor {factor} needs two levels or more, and has {len(levels)}.")
    spellings = pd.Series(levels).astype(str).groupby(lambda n: " ".join(str(levels[n]).lower().split())).agg(list)
    if alike := [each for each in spellings if len(each) > 1 and len(each[0]) > 1]:
        log.warning(f"{' and '.join(map(repr, alike[0]))} count as different levels of {factor}.")
    if table.groupby(item)[factor].nunique().max() < 2:
        raise UserError(f"The factor {factor} varies between items only, so no item can show its effect.")


def _warn_of_gaps(counts: pd.DataFrame, part: Part) -> None:
    faults = {
        "no value, and are left out of the terms that need one": counts == 0,
        "several values, which are averaged": counts > 1,
    }
    for what, wrong in faults.items():
        for cell in counts.columns[wrong.any()]:
            items = counts.index[wrong[cell]].astype(str).tolist()
            more = f" and {len(items) - _ITEMS_NAMED:,} more" * (len(items) > _ITEMS_NAMED)
            where = ", ".join([*(f"{name} {value}" for name, value in part), f"cell “{', '.join(map(str, cell))}”"])
            log.warning(f"In {where}, these items have {what}: {', '.join(items[:_ITEMS_NAMED])}{more}.")


def _terms(levels: Levels) -> Iterator[tuple[str, np.ndarray]]:
    """Each term's name, and its weight for each cell."""
    for size in range(1, len(levels) + 1):
        for factors in combinations(levels, size):
            for later in product(*(range(1, len(levels[factor])) for factor in factors)):
                chosen = dict(zip(factors, later, strict=True))
                weights = [_weights(len(found), chosen.get(factor)) for factor, found in levels.items()]
                # A factor that names its level comes first: "length: long × ambiguity".
                names = [f"{factor}: {levels[factor][chosen[factor]]}" for factor in factors if len(levels[factor]) > 2]
                names += [factor for factor in factors if len(levels[factor]) == 2]
                yield " × ".join(names), reduce(np.kron, weights)


def _weights(levels: int, later: int | None) -> np.ndarray:
    """The later level less the first, or else the mean of all."""
    return np.full(levels, 1 / levels) if later is None else np.eye(levels)[later] - np.eye(levels)[0]
