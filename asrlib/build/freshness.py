"""Whether an executed chapter is still what executing it would give."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

import nbformat

from asrlib.build.plan import Chapter, declared_value
from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint

_HASHED_BYTES = 20_000_000  # a larger file is known by its size and time


def record(
    chapter: Chapter, source: nbformat.NotebookNode, read: Iterable[Sequence[str]], since: float, overrides: Path | None
) -> None:
    """Note what the chapter, which began to run at `since`, was made from."""
    read = list(read)
    stores = paths.stores_to_read()  # which it may have written to itself
    files = (Path(path) for kind, path, *_ in read if kind == "file")
    edited = any(
        file.is_file() and file.stat().st_mtime > since and not any(map(file.resolve().is_relative_to, stores))
        for file in files
    )
    stamps = [[each, _stamp(each, overrides)] for each in [*read, ["file", str(chapter.executed)]]]
    current = {"source": None if edited or not read else _source_stamp(source), "inputs": stamps}
    _record_of(chapter).write_text(json.dumps(current), encoding="utf-8")


def is_fresh(chapter: Chapter, source: nbformat.NotebookNode, overrides: Path | None) -> bool:
    with suppress(OSError, ValueError, KeyError, UserError):
        recorded = json.loads(_record_of(chapter).read_bytes())
        return recorded["source"] == _source_stamp(source) and all(
            _stamp(each, overrides) == stamp for each, stamp in recorded["inputs"]
        )
    return False


def files_read(chapter: Chapter) -> list[Path]:
    """By its last execution, if it has had one."""
    with suppress(OSError, ValueError, KeyError):
        inputs = json.loads(_record_of(chapter).read_bytes())["inputs"]
        return [Path(name) for (kind, name, *_), _stamp in inputs if kind == "file"]
    return []


def _record_of(chapter: Chapter) -> Path:
    return chapter.executed.with_name(f".{chapter.name}.json")  # not in the notebook, which readers download


def _source_stamp(source: nbformat.NotebookNode) -> str:
    cells = [[cell.cell_type, cell.source, cell.metadata] for cell in source.cells]
    installed = sorted(path.name for each in distributions() if (path := getattr(each, "_path", None)))
    places = [str(Path.cwd()), *map(str, paths.stores_to_read()), os.environ.get("ASRLIB_DATA")]
    return fingerprint([cells, installed, places])


def _stamp(read: Sequence[str], overrides: Path | None) -> str | None:
    kind, name, *pattern = read
    if kind not in ("file", "glob", "folder"):
        return fingerprint(declared_value(kind, name, overrides))
    path = Path(name)
    try:
        if kind != "file":
            return fingerprint(sorted(map(str, path.glob(*pattern) if pattern else path.iterdir())))
        if not path.is_file():
            return None
        if (status := path.stat()).st_size > _HASHED_BYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None
