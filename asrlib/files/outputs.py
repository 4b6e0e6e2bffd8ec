"""Writes tables for R, pandas and spreadsheets."""

import math
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import regex
from openpyxl.cell import WriteOnlyCell

from asrlib.errors import UserError
from asrlib.files.inputs import FilePath
from asrlib.files.replacing import replacing

FIGURE_KINDS = (".svg", ".pdf", ".png")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
# What XML cannot hold is written as _x000D_, and so is the underscore of text that looks like that.
_ESCAPED = regex.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_destination(
    file: FilePath | None, inputs: Iterable[FilePath] = (), kinds: Sequence[str] = (".csv", ".xlsx", ".parquet")
) -> None:
    """Refuse, before any long work, a file that could not be written or that is one of the inputs."""
    if file is None:
        return
    path = Path(file).expanduser()
    if path.suffix.lower() not in kinds:
        raise UserError(f"The output file must end in {', '.join(kinds[:-1])} or {kinds[-1]}, not {path.name!r}.")
    folder = path.resolve().parent
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UserError(f"Cannot write {path}: it must be a file in an existing, writable folder.")
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"Cannot write {path}: the file is read-only.")
    sources = (Path(each).expanduser() for each in inputs)
    if path.exists() and any(source.exists() and source.samefile(path) for source in sources):
        raise UserError(f"{path} is an input, and the output would replace it. Name another file.")


def write_table(table: pd.DataFrame, file: FilePath | None) -> None:
    """Write to standard output as CSV, or replace the file in one step."""
    if file is None:
        table.to_csv(sys.stdout.buffer, index=False)  # UTF-8, whatever the console's own encoding
        return
    with replacing(file) as unfinished:
        if (kind := Path(file).suffix.lower()) == ".xlsx":
            _write_workbook(table, unfinished)
        elif kind == ".parquet":  # which wants a name for every column
            names = [name or f"unnamed_{number}" for number, name in enumerate(table.columns, 1)]
            table.set_axis(names, axis=1).to_parquet(unfinished, index=False)
        else:
            table.to_csv(unfinished, index=False)


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    texts = (column.astype("str") for _, column in table.select_dtypes(exclude=["number", "bool"]).items())
    longest = (text.str.len() + 6 * text.str.count(r"[\x00-\x08\x0b-\x1f]|_x") for text in texts)
    if (
        len(table) > _SHEET_ROWS
        or table.shape[1] > _SHEET_COLUMNS
        or any(each.max() > _CELL_CHARACTERS for each in longest)
    ):
        raise UserError(
            f"A workbook holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} cells, each of {_CELL_CHARACTERS:,} "
            "characters, and this table needs more. Write it as .csv or .parquet."
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("asrlib")
    for row in chain([table.columns], table.itertuples(index=False, name=None)):
        sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _cell(sheet: Any, value: Any) -> object:
    """Text stays text, also when it is edited, however much it looks like a formula, a date or a number."""
    if pd.isna(value) is True or value == "":
        return None
    if pd.api.types.is_bool(value):
        return bool(value)
    if pd.api.types.is_number(value) and math.isfinite(value):
        return value
    cell = WriteOnlyCell(sheet, _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value)))
    cell.data_type, cell.number_format = "s", "@"
    return cell
