"""Writes notebooks under a seal, and replaces or removes none whose seal is broken: that is a reader's work."""

import logging
import shutil
from itertools import count
from pathlib import Path

import nbformat

from asrlib.files.fingerprints import fingerprint
from asrlib.files.replacing import replacing

log = logging.getLogger(__name__)


def write(notebook: nbformat.NotebookNode, file: Path) -> None:
    notebook.metadata["asrlib_seal"] = _seal(notebook, file)
    with replacing(file) as unfinished:
        nbformat.write(notebook, unfinished)
        if is_readers(file):
            names = (file.with_suffix(f".edited-{number}.ipynb") for number in count(1))
            kept = shutil.copy2(file, next(name for name in names if not name.exists()))
            log.warning(f"{file.name} was not as asrlib had written it. It is kept as {kept}.")


def is_readers(file: Path) -> bool:
    """Whether someone else made the file, or changed it."""
    if not file.is_file():
        return False
    notebook = _read(file)
    return notebook is None or notebook.metadata.get("asrlib_seal") != _seal(notebook, file)


def is_executed(file: Path) -> bool:
    notebook = _read(file)
    return notebook is not None and any(cell.get("execution_count") for cell in notebook.cells)


def clean(folder: Path) -> None:
    for file in sorted(folder.glob("*.ipynb")):
        if is_readers(file):
            log.info(f"Kept {file.name}, which is not as asrlib wrote it.")
        else:
            file.unlink()
            record_of(file).unlink(missing_ok=True)


def record_of(file: Path) -> Path:
    """Where a build notes how it executed the notebook. Readers download the notebook, and need none of that."""
    return file.with_name(f".{file.stem}.json")


def _seal(notebook: nbformat.NotebookNode, file: Path) -> str:
    return fingerprint([file.name, notebook.cells])  # with the name, as a copy is its maker's


def _read(file: Path) -> nbformat.NotebookNode | None:
    try:
        return nbformat.read(file, 4)
    except Exception:  # nbformat fails in many ways on what is no notebook
        return None
