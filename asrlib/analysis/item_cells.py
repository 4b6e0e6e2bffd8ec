"""A table of surprisals as a row an item and a column a cell of the design, unless that would average what differs."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from asrlib.analysis.keys import SAME_BITS, of_one_type
from asrlib.errors import UserError, check_choice, require_columns
from asrlib.files.columns import column_named, column_names

MAX_CELLS = 1024
_ITEMS_NAMED = 10
_BITS = "surprisal_bits"
_TARGET = ["target", "occurrence"]
# The sentence itself, and what scoring adds to it. These differ wherever sentences do.
_NO_LABEL = r"(sentence|target_match|region_text|surprisal_\w+|entropy_bits|context_tokens|top_\d\w*)"

Levels = Mapping[str, Sequence[object]]  # of each factor, in order
Part = tuple[tuple[str, object], ...]  # a model and a region, as (column, value)

log = logging.getLogger(__name__)


class Cells(NamedTuple):
    means: pd.DataFrame  # a row an item, and a column for every cell of the design
    mixed: pd.DataFrame  # likewise: whether different values were averaged


def item_cells(
    scores: pd.DataFrame, factors: str | Sequence[str], item: str | Sequence[str], order: Levels | None
) -> tuple[dict[Part, Cells], Levels]:
    """The cells of each model and region, and the levels of each factor."""
    require_columns(scores, [], "score_sentences or score_words")
    factors, items = list(column_names("factors", factors)), list(column_names("item", item))
    if not factors or not items:
        raise UserError("Name at least one factor, and the column of the items.")
    named = [name.lower() for name in (*items, *factors)]
    apart = [name for name in ("model", "region") if name not in named]
    places = {name: column_named(scores, name, "The table") for name in (*apart, *items, *factors, _BITS)}
    if missing := [name for name, place in places.items() if place is None and name not in apart]:
        require_columns(scores, missing, "")
    names = {place: name for name, place in places.items() if place is not None}
    table = scores.set_axis([names.get(place, name) for place, name in enumerate(scores.columns)], axis=1)
    apart = [name for name in apart if places[name] is not None]
    table = _labelled(of_one_type(table, [*apart, *items, *factors]).reset_index(drop=True), apart, items, factors)
    if not pd.api.types.is_numeric_dtype(table[_BITS].infer_objects()):
        raise UserError(f"The column {_BITS} must hold numbers.")

    levels = _levels(table, factors, items, order or {})
    mixed = _mixed_rows(table, [*apart, *items, *factors])
    design, parts = pd.MultiIndex.from_product(list(levels.values()), names=factors), {}
    for values, rows in table.groupby(apart, sort=False) if apart else [((), table)]:
        by = [*(rows[name] for name in items), design.get_indexer(pd.MultiIndex.from_frame(rows[factors]))]
        means, averaged = (
            each.unstack().reindex(columns=range(len(design))).set_axis(design, axis=1)
            for each in (rows[_BITS].astype(float).groupby(by, sort=False).mean(), mixed[rows.index].groupby(by).any())
        )
        parts[tuple(zip(apart, values, strict=True))] = Cells(means, averaged.eq(True))
    return parts, levels


def warn_of_gaps(cells: Cells, part: Part) -> None:
    faults = {
        "no value, and are left out of the terms that need one": cells.means.isna(),
        "several values, which are averaged": cells.mixed,
    }
    for what, wrong in faults.items():
        for cell in wrong.columns[wrong.any()]:
            items = list(map(_written, wrong.index[wrong[cell]]))
            more = f" and {len(items) - _ITEMS_NAMED:,} more" if len(items) > _ITEMS_NAMED else ""
            where = ", ".join([*(f"{name} {value}" for name, value in part), f"cell “{', '.join(map(str, cell))}”"])
            log.warning(f"In {where}, these items have {what}: {', '.join(items[:_ITEMS_NAMED])}{more}.")


def _written(item: object) -> str:
    return "/".join(map(str, item)) if isinstance(item, tuple) else str(item)


def _labelled(table: pd.DataFrame, apart: list[str], items: list[str], factors: list[str]) -> pd.DataFrame:
    """Without the rows that belong to no cell, such as fillers."""
    labels = table[[*apart, *items, *factors]]
    blank = (labels.isna() | (labels == "")).any(axis=1)
    in_design = (~blank).groupby([table[name] for name in items], dropna=False).transform("any")
    if (lost := labels[in_design].isna().any()).any():
        raise UserError(
            f"Some rows of an item have no {lost.idxmax()}. Leave them out or, if pandas took a name such as NA or "
            "None for a missing one, give read_csv keep_default_na=False and na_values=['']."
        )
    if blank.any():
        log.warning(f"{blank.sum():,} rows are left out, because they lack one of: {', '.join(labels.columns)}.")
    return table[~blank]


def _levels(table: pd.DataFrame, factors: list[str], items: list[str], order: Levels) -> Levels:
    if not isinstance(order, Mapping) or not all(isinstance(each, list | tuple) for each in order.values()):
        raise UserError("levels must give a list for each factor, as in {'ambiguity': ['plain', 'ambiguous']}.")
    for name in order:
        check_choice("factor in levels", name, factors)
    levels = {}
    for factor in factors:
        found, given = (
            {str(each): each for each in table[factor].unique().tolist()},
            list(map(str, order.get(factor, ()))),
        )
        for name in given:
            check_choice(f"level of {factor}", name, found)
        if len(found) < 2:
            raise UserError(f"The factor {factor} needs two levels or more, and has {len(found)}.")
        spellings = pd.Series(list(found)).groupby([" ".join(name.lower().split()) for name in found]).agg(list)
        if alike := [each for each in spellings if len(each) > 1 and len(each[0]) > 1 and not set(each) <= set(given)]:
            raise UserError(
                f"{' and '.join(map(repr, alike[0]))} may be one level of {factor}. Spell it in one way or, if they "
                "differ, name both in `levels`."
            )
        if table.groupby(items)[factor].nunique().max() < 2:
            raise UserError(f"The factor {factor} varies between items only, so no item can show its effect.")
        levels[factor] = [found[name] for name in dict.fromkeys([*given, *found])]
    if (count := math.prod(map(len, levels.values()))) > MAX_CELLS:
        raise UserError(f"These factors make {count:,} cells, and the limit is {MAX_CELLS:,}.")
    return levels


def _mixed_rows(table: pd.DataFrame, labels: list[str]) -> pd.Series:
    """Whether each row shares its cell with a different sentence. Refuses if a column says how they differ."""
    cell, bits = table.groupby(labels).ngroup(), table[_BITS].astype(float).fillna(-1)
    mixed = bits.groupby(cell).transform("max") - bits.groupby(cell).transform("min") > SAME_BITS
    rows, cell = table[mixed], cell[mixed]
    others = rows.drop(columns=labels).filter(regex=f"(?i)^(?!{_NO_LABEL}$)").astype(str).fillna("")
    which = bits[mixed].round(3)
    if "sentence" in rows:
        # A target differs with its sentence, and is a label only within one.
        others.loc[rows["sentence"].groupby(cell).transform("nunique") > 1, others.columns.isin(_TARGET)] = ""
        if "context_tokens" in rows:  # in a session, one sentence has another value after each history
            which = rows.groupby(
                list(rows.columns.intersection(["sentence", "word_number", *_TARGET])), dropna=False
            ).ngroup()
    varies = others.groupby(cell).nunique() > 1
    # A column such as `participant` varies within a sentence too, and says nothing of it.
    follows = (others.groupby([cell, which]).nunique() == 1).groupby(level=0).all()
    if (parting := (varies & follows).any()).any():
        column, *further = others.loc[:, parting].nunique().sort_values(kind="stable").index
        also = f" (as do {', '.join(map(str, further[:3]))})" if further else ""
        raise UserError(
            f"An item has different sentences in one cell, which the column {column} tells apart{also}. Add it to "
            "`factors`, or to `item` if it makes them different items, or keep the rows of one of its "
            "values, or average over it yourself."
        )
    return mixed
