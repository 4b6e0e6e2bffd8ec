"""The cells of an Excel workbook, as a person sees them."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl
import regex
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from asrlib.errors import UserError, first_line
from asrlib.files.number_formats import plain, shown

Rows = Iterator[list[str]]


class Unshown(str):
    """The plain value of a cell whose shown text cannot be known. It will do where a column is only passed on."""

    address: str
    cause: str


def sheet_rows(path: Path, sheet: str, holds_table: Callable[[Rows], bool], max_bytes: int) -> Rows:
    """The rows of the named sheet, or else of the one that holds the table."""
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > max_bytes:
                raise UserError(f"{path.name} unpacks to more than the limit of {max_bytes // 10**6} MB.")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            if sheet:
                chosen = [each for each in book.worksheets if each.title.strip().lower() == sheet.strip().lower()]
            else:
                chosen = [each for each in book.worksheets if holds_table(_cells(each))] or book.worksheets[:1]
            names = " and ".join(repr(each.title) for each in chosen or book.worksheets)
            if not chosen:
                raise UserError(f"{path.name} has no sheet {sheet!r}, but {names}.")
            if len(chosen) > 1:
                raise UserError(f"In {path.name}, the sheets {names} each hold a table. Choose one with `--sheet`.")
            yield from _filled(_cells(chosen[0]), _merged_ranges(chosen[0], path.name))
    except UserError:
        raise
    except Exception as error:  # openpyxl has no error of its own for what it cannot read
        raise UserError(
            f"{path.name} is not an Excel workbook that can be read: {first_line(error.__cause__ or error)}. Save it "
            "anew in a spreadsheet program, or export it as 'CSV UTF-8'."
        ) from error


def _cells(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs record too small a range, and the rest would be dropped
    return (["" if cell.value is None else _text(cell) for cell in row] for row in sheet.rows)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str) and "_x" in value:  # how a workbook holds a control character
        value = regex.sub(
            r"\r\n?", "\n", regex.sub(r"(?i)_x(?!d[89a-f])[0-9a-f]{4}_", lambda code: unescape(code[0]), value)
        )
    if (text := shown(value, cell.number_format)) is not None:
        return " ".join(text.split()) if not isinstance(value, str) else text.strip()
    unshown = Unshown(plain(value))
    unshown.address, unshown.cause = cell.coordinate, f"it holds {unshown} in the format {cell.number_format!r}"
    return unshown


def _merged_ranges(sheet: Any, name: str) -> list[tuple[int, int, int, int]]:
    """Also refuses an error, and a formula without a value, which openpyxl would stream as an empty cell."""
    ranges = []
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                ranges.append(range_boundaries(element.get("ref")))
            elif tag == "c" and element.get("t") == "e":
                raise UserError(f"Cell {element.get('r')} of {name} holds the error {element.findtext('{*}v')}.")
            elif tag == "c" and element.find("{*}f") is not None:
                if not element.findtext("{*}v") and element.get("t") not in ("str", "inlineStr"):
                    raise UserError(
                        f"Cell {element.get('r')} of {name} holds a formula that has not been calculated. Open the "
                        "workbook in a spreadsheet program, and save it."
                    )
            elif tag == "row":
                element.clear()
    return ranges


def _filled(rows: Rows, merged: list[tuple[int, int, int, int]]) -> Rows:
    """A cell that is merged downwards holds its value in each of its rows that has anything else."""
    waiting = sorted(((top, column - 1, bottom) for column, top, _, bottom in merged if bottom > top), reverse=True)
    open_cells: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows, 1):
        while waiting and waiting[-1][0] == number:
            _, column, bottom = waiting.pop()
            open_cells[column] = bottom, row[column] if column < len(row) else ""
        for column, (bottom, value) in open_cells.items() if any(row) else ():
            if number <= bottom:
                row += [""] * (column + 1 - len(row))
                row[column] = value
        yield row
