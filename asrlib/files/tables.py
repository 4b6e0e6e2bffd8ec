"""Reads tables as people save them."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from asrlib.errors import UserError, first_line
from asrlib.files import inputs
from asrlib.files.delimited import text_rows
from asrlib.files.headers import TOP_ROWS, USUAL_TITLE_ROWS, Names, filled
from asrlib.files.inputs import FilePath, existing_file
from asrlib.files.workbooks import Unshown, sheet_rows

MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000
_CELLS_AT_ONCE = 200_000  # as Python's strings, which take several times the room of a column's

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
    as_typed: bool = False,
) -> pd.DataFrame:
    """A CSV, TSV, xlsx or Parquet file with every cell as trimmed text, indexed by row number as an editor shows it.

    The header is the row near the top that best names the columns, in any letter case. A known name that is asked for
    in lower case comes back so, unless `keep_case`. Empty rows, and empty columns without a name, are dropped.
    `as_typed` keeps the quotation marks of a TSV where they are in doubt.
    """
    path, names = existing_file(file), Names(required, optional)
    rows = _rows(path, names, sheet, max_rows, as_typed)
    top = list(islice(rows, TOP_ROWS))
    start = _start(top, names, path.name, ", ".join(required) or " or ".join(optional), hint)
    header = top[start][: max(place for place, name in enumerate(top[start]) if name) + 1]
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{path.name} has more than the limit of {MAX_COLUMNS:,} columns.")
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UserError(f"{path.name} has more than one column named {repeated[0]!r}.")

    body = _body(enumerate(chain(top[start + 1 :], rows), start + 2), header, names, path.name, max_rows)
    parts = [pd.DataFrame([], pd.Index([], "int64"), header, "str")]
    while part := dict(islice(body, _CELLS_AT_ONCE // len(header))):
        parts.append(pd.DataFrame(list(part.values()), list(part), header, "str"))
    table = pd.concat(parts)
    if not keep_case:
        counts = Counter(name.lower() for name in header)
        lowered = {name for name in (*required, *optional) if counts[name] == 1}
        table.columns = [name.lower() if name.lower() in lowered else name for name in header]
    return table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]


def _start(top: list[list[str]], names: Names, name: str, wanted: str, hint: str) -> int:
    if (start := names.header_row(top)) is None:
        if not (found := ", ".join(filter(None, max(top, key=filled, default=[])))[:300]):
            raise UserError(f"{name} is empty: it has no header row.")
        raise UserError(
            f"{name} has no header row that names {wanted}. Its columns seem to be: {found}. {hint}".strip()
        )
    if names.may_be_data(top, start):
        first = ", ".join(filter(None, next(filter(any, top))))[:300]
        raise UserError(
            f"Row {start + 1} of {name} names {wanted}, but looks like data, as do the rows above it. If it is the "
            f"header, delete those. Otherwise its columns seem to be: {first}. {hint}".strip()
        )
    if sum(map(any, top[:start])) > USUAL_TITLE_ROWS:
        log.warning(f"The header of {name} is taken to be row {start + 1}, and the rows above it are left out.")
    return start


def _body(
    rows: Iterable[tuple[int, list[str]]], header: list[str], names: Names, name: str, max_rows: float
) -> Iterator[tuple[int, list[str]]]:
    width, read = len(header), names.places(header)
    max_rows, is_distinct = min(max_rows, MAX_CELLS // width), len({name.lower() for name in header if name}) > 1
    for count, (number, row) in enumerate(((number, row) for number, row in rows if any(row)), 1):
        if count > max_rows:
            raise _too_many(name, max_rows)
        if any(row[width:]):
            raise UserError(
                f"Row {number} of {name} has more cells than the header. Give every column a name (in R, "
                "row.names = FALSE), and put quotes around a cell that holds the separator."
            )
        row = row[:width] + [""] * (width - len(row))
        if is_distinct and row == header:
            raise UserError(f"Row {number} of {name} repeats the header, as where files were joined. Delete it.")
        for place in read:
            if isinstance(cell := row[place], Unshown):
                raise UserError(
                    f"What cell {cell.address} of {name} shows cannot be known: {cell.cause}. Format the cell as "
                    "text, and type it again."
                )
        yield number, row


def _too_many(name: str, max_rows: float) -> UserError:
    return UserError(f"{name} has more than the limit of {max_rows:,} rows. Split it.")


def _rows(path: Path, names: Names, sheet: str, max_rows: float, as_typed: bool) -> Iterator[list[str]]:
    max_unpacked = 2 * inputs.MAX_BYTES
    if (kind := path.suffix.lower()) == ".xlsx":
        return sheet_rows(path, sheet, lambda rows: any(map(names.fit, islice(rows, TOP_ROWS))), max_unpacked)
    if kind in (".xls", ".ods", ".numbers"):
        raise UserError(f"{path.name} cannot be read. Export it as .xlsx or as 'CSV UTF-8'.")
    if sheet:
        log.warning(f"The sheet {sheet!r} has no effect, because {path.name} is no workbook.")
    return (
        _parquet_rows(path, max_rows, max_unpacked) if kind == ".parquet" else text_rows(path, names, as_typed=as_typed)
    )


def _parquet_rows(path: Path, max_rows: float, max_bytes: int) -> Iterator[list[str]]:
    try:
        about = pq.read_metadata(path)
        max_rows = min(max_rows, MAX_CELLS // max(1, about.num_columns))
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        table = pd.read_parquet(path) if about.num_rows <= max_rows and size <= max_bytes else None
    except (OSError, ValueError, pa.ArrowException) as error:
        raise UserError(f"{path.name} is not a Parquet file: {first_line(error)}") from error
    if size > max_bytes:
        raise UserError(f"{path.name} unpacks to more than the limit of {max_bytes // 10**6} MB.")
    if table is None:
        raise _too_many(path.name, max_rows)
    if named := [name for name in table.index.names if name is not None and name not in table]:
        table = table.reset_index(named)
    yield list(map(str, table.columns))
    for start in range(0, len(table), step := _CELLS_AT_ONCE // max(1, table.shape[1]) + 1):
        part = table.iloc[start : start + step].astype("str").fillna("")
        yield from ([cell.strip() for cell in row] for row in part.to_numpy())
