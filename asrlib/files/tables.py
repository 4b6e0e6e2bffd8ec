"""Reads tables as people save them."""

import csv
import io
import logging
import math
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from asrlib.errors import UserError, first_line
from asrlib.files import inputs
from asrlib.files.inputs import FilePath, existing_file, read_text
from asrlib.files.workbooks import sheet_rows

_SEPARATORS = "\t,;|"  # the tab first, so that a file of one column keeps its commas
_TITLE_ROWS = 50  # how far down the header is looked for
_USUAL_TITLE_ROWS = 3

log = logging.getLogger(__name__)


def read_table(
    file: FilePath,
    required: Collection[str],
    optional: Collection[str] = (),
    max_rows: float = math.inf,
    *,
    sheet: str = "",
    hint: str = "",
    keep_case: bool = False,
) -> pd.DataFrame:
    """A CSV, TSV, xlsx or Parquet file with every cell as trimmed text, indexed by row number as an editor shows it.

    The header is the row near the top that best names the columns, in any letter case. A known name that is asked for
    in lower case comes back so, unless `keep_case`. Empty rows, and empty columns without a name, are dropped.
    """
    path = existing_file(file)
    columns = _Columns({name.lower() for name in required}, {name.lower() for name in (*required, *optional)})
    rows = _rows(path, columns, sheet)
    top = list(islice(rows, _TITLE_ROWS))
    if (start := columns.header_row(top)) is None:
        if not (found := ", ".join(filter(None, max(top, key=lambda row: sum(map(bool, row)), default=[])))[:300]):
            raise UserError(f"{path.name} is empty: it has no header row.")
        wanted = ", ".join(required) or " or ".join(optional)
        raise UserError(
            f"{path.name} has no header row that names {wanted}. Its columns seem to be: {found}. {hint}".strip()
        )
    if sum(map(any, top[:start])) > _USUAL_TITLE_ROWS:
        log.warning(f"The header of {path.name} is taken to be row {start + 1}, and the rows above it are left out.")

    header = [name.lower() if name.lower() in (*required, *optional) and not keep_case else name for name in top[start]]
    while not header[-1]:
        header.pop()
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise UserError(f"{path.name} has more than one column named {repeated[0]!r}.")
    body: dict[int, list[str]] = {}
    for number, row in enumerate(chain(top[start + 1 :], rows), start + 2):
        if any(row[len(header) :]):
            raise UserError(
                f"Row {number} of {path.name} has more cells than the header. Give every column a name (in R, "
                "row.names = FALSE), and put quotes around a cell that holds the separator."
            )
        if any(row):
            body[number] = (row + [""] * len(header))[: len(header)]
        if len(body) > max_rows:
            raise UserError(f"{path.name} has more than the limit of {max_rows:,} rows. Split it.")
    table = pd.DataFrame(list(body.values()), index=list(body), columns=header, dtype="str")
    return table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]


class _Columns(NamedTuple):
    required: set[str]
    known: set[str]

    def fit(self, row: Sequence[str]) -> int:
        """How many known columns the row names, or 0 if it lacks a required one."""
        names = {cell.lower() for cell in row}
        return len(self.known & names) if self.required <= names else 0

    def header_row(self, rows: Sequence[Sequence[str]]) -> int | None:
        fits = [self.fit(row) for row in rows]
        return fits.index(max(fits)) if any(fits) else None


def _rows(path: Path, columns: _Columns, sheet: str) -> Iterator[list[str]]:
    if (kind := path.suffix.lower()) == ".xlsx":
        return sheet_rows(
            path,
            sheet,
            lambda rows: columns.header_row(list(islice(rows, _TITLE_ROWS))) is not None,
            2 * inputs.MAX_BYTES,
        )
    if sheet:
        log.warning(f"The sheet {sheet!r} has no effect, because {path.name} is no workbook.")
    return _parquet_rows(path) if kind == ".parquet" else _text_rows(path, columns)


def _text_rows(path: Path, columns: _Columns) -> Iterator[list[str]]:
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UserError(f"{path.name} cannot be read. Export it as .xlsx or as 'CSV UTF-8'.")
    text = read_text(path)
    top = text.split("\n", _TITLE_ROWS)[:_TITLE_ROWS]

    def merit(separator: str) -> tuple[int, int]:
        rows = (row for line in top for row in _cells(line, separator, strict=False))
        return max(((columns.fit(row), len(row)) for row in rows), default=(0, 0))

    number = 1
    try:
        for row in _cells(text, max(_SEPARATORS, key=merit), strict=True):
            yield row
            number += 1
    except csv.Error as error:
        raise UserError(
            f"Row {number} of {path.name} has a stray or unclosed quotation mark, or an enormous cell ({error}). "
            'A cell that begins with " must be put in quotes, with its own marks doubled.'
        ) from error


def _cells(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    return ([cell.strip() for cell in row] for row in reader)


def _parquet_rows(path: Path) -> Iterator[list[str]]:
    try:
        table = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise UserError(f"{path.name} is not a Parquet file: {first_line(error)}") from error
    if named := [name for name in table.index.names if name is not None and name not in table]:
        table = table.reset_index(named)
    yield list(map(str, table.columns))
    yield from ([cell.strip() for cell in row] for row in table.astype("str").fillna("").to_numpy())
