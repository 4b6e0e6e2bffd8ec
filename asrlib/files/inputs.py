"""Opens a user's file, or says why it cannot be."""

import os
from pathlib import Path

from asrlib.errors import UserError

MAX_BYTES = 200_000_000

FilePath = str | os.PathLike[str]


def existing_file(file: FilePath, max_bytes: int | None = None) -> Path:
    path, limit = Path(file).expanduser(), max_bytes or MAX_BYTES
    if not path.is_file():
        raise UserError(f"There is no file {str(file)!r}.")
    if path.stat().st_size > limit:
        raise UserError(f"{path.name} is larger than the limit of {limit // 10**6} MB.")
    return path


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path.name} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from error
