"""The one way in which a file is replaced: whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from asrlib.files.inputs import FilePath


@contextmanager
def replacing(file: FilePath) -> Iterator[Path]:
    """A file to write, which then takes this one's place in one step. A link and the permissions stay."""
    path = Path(file).expanduser().resolve()
    unfinished = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        unfinished.touch()
        if path.exists():
            shutil.copymode(path, unfinished)
        yield unfinished
        with unfinished.open("ab") as written:
            os.fsync(written.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
