"""Writes tables for R and pandas."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from asrlib.errors import UserError
from asrlib.files.inputs import FilePath
from asrlib.files.replacing import replacing

FIGURE_KINDS = (".svg", ".pdf", ".png")


def check_destination(
    file: FilePath | None, inputs: Iterable[FilePath] = (), kinds: Sequence[str] = (".csv", ".parquet")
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
        if Path(file).suffix.lower() == ".parquet":  # which wants a name for every column
            names = [name or f"unnamed_{number}" for number, name in enumerate(table.columns, 1)]
            table.set_axis(names, axis=1).to_parquet(unfinished, index=False)
        else:
            table.to_csv(unfinished, index=False)
