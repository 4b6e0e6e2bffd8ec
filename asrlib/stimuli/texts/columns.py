"""What the readers of sentences and of words share: a table's columns as text, and the refusal of its faulty rows."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import regex

from asrlib.errors import UserError
from asrlib.files.columns import column_named
from asrlib.stimuli.spacing import as_scored

SKIPPED = "not scored: the row is skipped"
_ROWS_NAMED = 20
_SPREADSHEET_ERROR = regex.compile(r"#(?:REF!|VALUE!|NAME\?|DIV/0!|N/A|NULL!|NUM!|SPILL!|CALC!|ERROR!)|Err:5\d\d")


def cells(table: pd.DataFrame, wanted: str, name: str) -> list[str]:
    codes, distinct = coded(table, wanted, name)
    return distinct.to_numpy(object)[codes].tolist()


def coded(table: pd.DataFrame, wanted: str, name: str) -> tuple[np.ndarray, pd.Index]:
    """A column's distinct cells, and which of them each row has. A long table has few."""
    if (index := column_named(table, wanted, name)) is None:
        raise UserError(f"{name} has no column named {wanted}. Its columns are: {columns_of(table)}.")
    codes, typed = table.iloc[:, index].astype("str").fillna("").factorize()
    merged, distinct = pd.Index([as_scored(cell) for cell in typed], dtype="str").factorize()
    return merged[codes], distinct


def groups(table: pd.DataFrame, columns: Sequence[str], name: str) -> np.ndarray:
    """A number for each row, which those with the same cells in these columns share."""
    numbers = np.zeros(len(table), int)
    for column in columns:
        codes, distinct = coded(table, column, name)
        numbers = pd.factorize(numbers * len(distinct) + codes)[0]
    return numbers


def rows_matching(table: pd.DataFrame, wanted: Mapping[str, Sequence[str]], name: str) -> np.ndarray:
    """Whether each row has any of these values in its column. A number matches however it is written."""
    matching = np.zeros(len(table), bool)
    for column, given in wanted.items():
        (codes, held), values = coded(table, column, name), pd.Index([as_scored(value) for value in given])
        numbers = pd.to_numeric(values, errors="coerce").dropna()
        found = held.isin(values) | pd.to_numeric(held, errors="coerce").isin(numbers)
        if not found.any():
            some = ", ".join(repr(value[:40]) for value in held[:_ROWS_NAMED])
            raise UserError(f"No row of {name} has {column}={given[0]}. Among that column's values are: {some}.")
        matching |= found[codes]
    return matching


def columns_of(table: pd.DataFrame) -> str:
    return ", ".join(str(column) or "(unnamed)" for column in table.columns)


def check_free(table: pd.DataFrame, added: Iterable[str], name: str) -> None:
    if taken := [column for column in added if column in table]:
        raise UserError(f"{name} already has a column {taken[0]}. Rename it, so that it is not overwritten.")


def check_unrivalled(table: pd.DataFrame, usual: str, name: str) -> None:
    """A column that nobody named is not chosen by its letter case."""
    if len(alike := [str(column) for column in table if str(column).strip().lower() == usual]) > 1:
        choice = " or ".join(f"`--{usual}-column {column}`" for column in alike)
        raise UserError(f"{name} has more than one column named {usual!r}. Choose with {choice}.")


def cell_fault(text: str, what: str, name: str) -> str:
    if "\n" in text and not name.lower().endswith(".xlsx"):  # where no quotation mark can swallow rows
        return f"the {what} holds a line break, perhaps because a quotation mark was left open"
    return f"the {what} is a spreadsheet's error, {text}" if _SPREADSHEET_ERROR.fullmatch(text) else ""


def rows_named(rows: Iterable[Hashable]) -> str:
    rows = list(dict.fromkeys(rows))
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return f"{'rows' if len(rows) > 1 else 'row'} {', '.join(map(str, rows[:_ROWS_NAMED]))}{more}"


def refuse_rows(name: str, faults: Mapping[str, Collection[Hashable]], way_out: str = "") -> None:
    """Raise one error for all the faults, each with its rows."""
    if parts := [f"{rows_named(rows)}: {fault}" for fault, rows in faults.items() if len(rows)]:
        raise UserError(f"In {name}, {'; '.join(parts)}. Nothing was scored. {way_out}".strip())
