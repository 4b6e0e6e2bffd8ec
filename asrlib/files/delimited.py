"""The cells of a table in a text file: what separates them, and whether quotation marks belong to them."""

import csv
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import regex

from asrlib.errors import UserError
from asrlib.files.headers import NUMBER, TOP_ROWS, Names, filled
from asrlib.files.inputs import lines, opened

_SEPARATORS = "\t,;|"  # the tab first, so that a file of one column keeps its commas
_LOOKED_AT = 100_000  # characters of each line at the top
_QUOTED = regex.compile(r'"(?:[^"]|"")*+"')
_NO_SPEECH = regex.compile(r'[,;]?| .*|.* |.*"".*')  # between the marks
_QUOTED_NAMES = regex.compile(r'"[^"]*"(?: "[^"]*")*\s*')
_THOUSANDS = regex.compile(r"\d{3}\b")
_IBEX = regex.compile(r'"?# *Columns below this comment', regex.IGNORECASE)


@dataclass
class _Top:
    """The first lines of a file, as one separator parts them."""

    lines: list[str]
    separator: str
    names: Names

    @cached_property
    def rows(self) -> list[list[str]]:
        return [next(_cells([line], self.separator)) for line in self.lines]

    @cached_property
    def start(self) -> int | None:
        return self.names.header_row(self.rows)

    @property
    def header(self) -> list[str]:
        return max(self.rows, key=len, default=[]) if self.start is None else self.rows[self.start]

    @property
    def body(self) -> dict[int, list[str]]:
        return {at: row for at, row in enumerate(self.rows) if self.start is not None and at > self.start and any(row)}

    @property
    def quotes_names(self) -> bool:
        return self.start is not None and any(f'"{name}"' in self.lines[self.start] for name in self.header if name)

    @property
    def has_row_names(self) -> bool:
        """R gives them no header, so every row has a cell more. An unquoted separator must not be taken for that."""
        rows, width = self.body.values(), len(self.header)
        if {len(row) for row in rows} != {width + 1} or not any(row[-1] for row in rows):
            return False
        quoted = self.quotes_names and all(self.lines[at].startswith('"') for at in self.body)
        numbered = width > 1 and all(NUMBER.fullmatch(row[0]) for row in rows)
        return (quoted or numbered) and len({row[0] for row in rows}) == len(rows)


class _Widths:
    """Finds a row that is wider than others because a comma or semicolon of its text stands outside quotes."""

    def __init__(self, top: _Top) -> None:
        self.separator, self.header_row, self.line = top.separator, (top.start or 0) + 1, ""
        header = ["", *top.header] if top.has_row_names else top.header
        self.width, self.read = len(header), top.names.places(header) if top.separator in ",;" else []
        self.filled: set[int] = set()  # the widths of rows that have text to read
        self.cut: dict[int, tuple[int, str]] = {}  # for each width, the first row and cell that may be cut short

    def seen(self, line: str) -> str:
        self.line = line
        return line

    def add(self, number: int, row: list[str]) -> None:
        for place in self.read if number > self.header_row and any(row) else ():
            if place < len(row) and (row[place] or len(row) > self.width) and not row[place].isdigit():
                self.filled.add(len(row))
                if place + 1 < len(row) and self._may_go_on(row[place], row[place + 1]):
                    self.cut.setdefault(len(row), (number, row[place]))

    def _may_go_on(self, cell: str, following: str) -> bool:
        if not following:  # as after a word's comma, but no whole sentence has one
            return cell + self.separator in self.line and not (" " in cell and cell[-1] in ".!?")
        is_thousands = cell[-1:].isdigit() and _THOUSANDS.match(following)
        return f"{cell}{self.separator}{'' if is_thousands else ' '}{following}" in self.line

    def check(self, name: str) -> None:
        if cut := [each for width, each in self.cut.items() if width > min(self.filled)]:
            number, cell = min(cut)
            raise UserError(
                f"Row {number} of {name} has more cells than others, so the {self.separator!r} after {cell[-80:]!r} "
                "may be part of the text. If it is, put quotes around the cell. If not, give all rows as many cells."
            )


def text_rows(path: Path, names: Names, *, as_typed: bool) -> Iterator[list[str]]:
    top = _top(path, names)
    is_tsv = top.separator == "\t" and (len(top.header) > 1 or path.suffix.lower() != ".csv")
    has_quoting = not is_tsv or top.quotes_names or _has_quoting(path, top, as_typed)
    has_row_names, number, widths = top.has_row_names, 1, _Widths(top)
    try:
        for row in _cells(map(widths.seen, lines(path)), top.separator, has_quoting=has_quoting, strict=True):
            yield ["", *row] if has_row_names and number - 1 == top.start else row
            widths.add(number, row)
            number += 1
    except csv.Error as error:
        raise UserError(
            f"Row {number} of {path.name} has a stray or unclosed quotation mark, or an enormous cell ({error}). "
            'A cell that begins with " must be put in quotes, with its own marks doubled (in R, qmethod = "double").'
        ) from error
    widths.check(path.name)


def is_table(path: Path, names: Collection[str]) -> bool:
    """Whether a file that might be prose has a header with one of these names, and rows to match."""
    top = _top(path, Names((), names))
    if top.start is None or filled(top.header) < 2:
        return top.has_row_names
    even = [len(row) == len(top.header) for row in top.body.values()]
    if top.separator != "\t" and f"{top.separator} " in top.lines[top.start]:  # as in prose
        return all(even) and len(even) > (2 if top.start else 0) and not any(" " in name for name in top.header)
    return top.start == 0 or top.has_row_names or 2 * sum(even) > len(even)


def is_like_table(path: Path, names: Collection[str]) -> bool:
    """Whether its lines are parted as those of no prose are, or stand under a column's name."""
    top = [line.strip() for line in _first_lines(path) if line.strip()]
    if len(top) < 3:
        return False
    for separator in ("\t", r"[,;|](?!\s|$|\d{3}\b|\p{P})"):
        if sum(bool(regex.search(separator, line)) for line in top) >= 0.8 * len(top):  # all but a title
            return True
    header, *body = (line.lower().split() for line in top)
    is_numbered = all(len(row) >= len(header) and any(map(NUMBER.fullmatch, row)) for row in body)
    return bool({*header} & {*names}) and (len(header) == 1 or (is_numbered and len(set(map(len, body))) == 1))


def _first_lines(path: Path) -> list[str]:
    with opened(path) as file:
        return [line[:_LOOKED_AT] for line in file.read(10 * _LOOKED_AT).split("\n", TOP_ROWS)[:TOP_ROWS]]


def _top(path: Path, names: Names) -> _Top:
    first = _first_lines(path)
    if any(map(_IBEX.match, first)):
        raise UserError(
            f"{path.name} is a raw results file of PCIbex or Ibex, whose columns change from row to row. Tidy it "
            "first, into a table with one header and a row for each word or sentence."
        )
    tops = [_Top(first, separator, names) for separator in _SEPARATORS]
    if (spaced := _Top(first, " ", names)).start is not None and _QUOTED_NAMES.fullmatch(first[spaced.start]):
        tops.append(spaced)  # as R's write.table has it
    return max(tops, key=lambda top: (names.fit(top.header), len(top.header), top.has_row_names))


def _has_quoting(path: Path, top: _Top, as_typed: bool) -> bool:
    """Whether a TSV's quotation marks wrap cells, as those of spreadsheets and pandas do, or are those of speech."""
    start = (top.start or 0) + 1
    if not sum('"' in line for line in islice(lines(path), start, None)):  # a quick pass, which also checks the limits
        return False
    wrapped: dict[str, tuple[int, int]] = {}  # the row and column of each cell that could be either
    bare_columns: set[int] = set()
    bare_marks: set[str] = set()
    for number, line in enumerate(islice(lines(path), start, None), start + 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if line.count('"') % 2 and len(cells) < len(top.header):
            return True  # a cell of several lines
        for column, cell in enumerate(cells):
            if cell.startswith('"') and _QUOTED.fullmatch(cell):
                if _NO_SPEECH.fullmatch(cell[1:-1]):
                    return True
                wrapped.setdefault(cell, (number, column))
            elif cell:
                bare_columns.add(column)
                bare_marks.update(mark for mark in '",;' if mark in cell)
    columns = top.names.places(top.header)
    if '"' in bare_marks or not (read := {cell: at for cell, at in wrapped.items() if at[1] in columns}):
        return '"' not in bare_marks
    # Excel wraps every cell with a comma, or in some countries a semicolon. A few such cells may be chance.
    as_excel = any(all(mark in cell for cell in wrapped) for mark in {",", ";"} - bare_marks)
    if as_excel and len(wrapped) > 2:
        return True
    if as_typed or (not as_excel and all(column in bare_columns for _, column in read.values())):
        return False
    cell, (number, _) = next(iter(read.items()))
    raise UserError(
        f"In row {number} of {path.name}, the quotation marks of {cell[:80]} may be those of speech, or may only wrap "
        "the cell. `--as-typed` keeps them. If they are no part of the text, save the table as CSV or xlsx."
    )


def _cells(
    text: Iterable[str], separator: str, *, has_quoting: bool = True, strict: bool = False
) -> Iterator[list[str]]:
    reader = csv.reader(
        text,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
        strict=strict,
    )
    for row in reader:
        if strict and any(cell.startswith("\n") for cell in row):  # two lone marks would swallow what lies between
            raise csv.Error("a quotation mark ends its line")
        yield [cell.strip() for cell in row]
