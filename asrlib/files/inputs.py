"""Opens a user's file, or says why it cannot be."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from asrlib.errors import UserError

MAX_BYTES = 200_000_000
MAX_LINES = 5_000_000  # of a table, the empty ones included
MAX_LINE = 2_000_000  # characters

FilePath = str | os.PathLike[str]


def existing_file(file: FilePath, max_bytes: int | None = None) -> Path:
    path, limit = Path(file).expanduser(), max_bytes or MAX_BYTES
    if not path.is_file():
        raise UserError(f"There is no file {str(file)!r}.")
    if path.stat().st_size > limit:
        raise UserError(f"{path.name} is larger than the limit of {limit // 10**6} MB.")
    return path


def read_text(path: Path) -> str:
    with opened(path) as file:
        return file.read()


def lines(path: Path) -> Iterator[str]:
    with opened(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise UserError(f"Line {number} of {path.name} is longer than the limit of {MAX_LINE:,} characters.")
            if number > MAX_LINES:
                raise UserError(f"{path.name} has more than the limit of {MAX_LINES:,} lines. Split it.")
            yield line


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        raise UserError(f"{path.name} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from error
