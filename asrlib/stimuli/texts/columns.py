"""What the readers of sentences and of words share: a table's columns as text, and the refusal of its faulty rows."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import regex

from asrlib.errors import UserError
from asrlib.files.columns import column_named
from asrlib.stimuli.spacing import as_scored

_ROWS_NAMED = 20
_SPREADSHEET_ERROR = regex.compile(r"#(?:REF!|VALUE!|NAME\?|DIV/0!|N/A|NULL!|NUM!|SPILL!|CALC!|ERROR!)|Err:5\d\d")


def cells(table: pd.DataFrame, wanted: str, name: str) -> list[str]:
    if (index := column_named(table, wanted, name)) is None:
        raise UserError(f"{name} has no column named {wanted}. Its columns are: {columns_of(table)}.")
    return [as_scored(cell) for cell in table.iloc[:, index].astype("str").fillna("")]


def rows_matching(table: pd.DataFrame, wanted: Mapping[str, Sequence[str]], name: str) -> np.ndarray:
    """Whether each row has any of these values in its column. A number matches however it is written."""
    matching = np.zeros(len(table), bool)
    for column, given in wanted.items():
        held, values = pd.Series(cells(table, column, name)), pd.Series([as_scored(value) for value in given])
        numbers = pd.to_numeric(values, errors="coerce").dropna()
        found = held.isin(values) | pd.to_numeric(held, errors="coerce").isin(numbers)
        if not found.any():
            some = ", ".join(map(repr, held.unique()[:_ROWS_NAMED]))
            raise UserError(f"No row of {name} has {column}={given[0]}. Among that column's values are: {some}.")
        matching |= found.to_numpy()
    return matching


def columns_of(table: pd.DataFrame) -> str:
    return ", ".join(str(column) or "(unnamed)" for column in table.columns)


def check_free(table: pd.DataFrame, added: Iterable[str], name: str) -> None:
    if taken := [column for column in added if column in table]:
        raise UserError(f"{name} already has a column {taken[0]}. Rename it, so that it is not overwritten.")


def cell_fault(text: str, what: str) -> str:
    if "\n" in text:
        return f"the {what} holds a line break, perhaps because a quotation mark was left open"
    return f"the {what} is a spreadsheet's error, {text}" if _SPREADSHEET_ERROR.fullmatch(text) else ""


def check_cell(text: str, what: str) -> None:
    if fault := cell_fault(text, what):
        raise UserError(fault)


def rows_named(rows: Sequence[Hashable]) -> str:
    rows = list(dict.fromkeys(rows))
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:_ROWS_NAMED]))}{more}"


def refuse_rows(name: str, faults: Mapping[str, Sequence[Hashable]], way_out: str = "") -> None:
    """Raise one error for all the faults, each with its rows."""
    if parts := [f"{rows_named(rows)}: {fault}" for fault, rows in faults.items() if rows]:
        raise UserError(f"In {name}, {'; '.join(parts)}. Nothing was scored. {way_out}".strip())
