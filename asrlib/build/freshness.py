"""Which chapters a build need not execute again.

Only the book's own are known to read nothing but the places below. One is kept while it and the studies are as
published, no parameter names a file or folder, and nothing in those places has changed. Every other is executed.
"""

import filecmp
import glob
import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE

from asrlib.build.notebook_files import record_of
from asrlib.build.origin import git
from asrlib.build.parameters import notebook_source
from asrlib.build.plan import Chapter, Schedule, all_chapters, values_of
from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint

# Prose; what counts by its parameters alone; and what the store notes down as it is read.
_NO_INPUTS = ("*.md", "book/chapters.yml", "notes/*")


def stamps(chapters: Sequence[Chapter], schedule: Schedule) -> dict[str, str]:
    """For each chapter that may be kept, a fingerprint of all that it reads."""
    # Chapters draw on one another's parameters, those of this build and the declared ones.
    values = [values_of(each) for each in [*chapters, *all_chapters()] if each.name in schedule.chapters]
    if _names_a_path(values) or not _as_published(paths.studies_folder()):
        return {}
    shared = fingerprint([repr(values), _surroundings()])
    known = {
        chapter.name: fingerprint([shared, chapter.title, source.read_text(encoding="utf-8")])
        for chapter in chapters
        if chapter.name in schedule.chapters and _as_published(source := notebook_source(chapter.notebook))
    }
    unknown = len(known) < len(chapters)  # and the last ones show what all others have read
    return {name: stamp for name, stamp in known.items() if not (unknown and name in schedule.last)}


def record(chapter: Chapter, stamp: str | None, read: Iterable[str]) -> None:
    noted = {"stamp": stamp and _with_notebook(stamp, chapter), "read": sorted(set(read))}
    record_of(chapter.executed).write_text(json.dumps(noted), encoding="utf-8")


def is_fresh(chapter: Chapter, stamp: str | None) -> bool:
    with suppress(OSError, ValueError, KeyError):
        noted = json.loads(record_of(chapter.executed).read_bytes())
        return stamp is not None and noted["stamp"] == _with_notebook(stamp, chapter)
    return False


def files_read(chapter: Chapter) -> list[Path]:
    """The files of the stores that its last execution read, if it has had one."""
    with suppress(OSError, ValueError, KeyError):
        return list(map(Path, json.loads(record_of(chapter.executed).read_bytes())["read"]))
    return []


def _with_notebook(stamp: str, chapter: Chapter) -> str:
    return stamp + hashlib.sha256(chapter.executed.read_bytes()).hexdigest()


def _surroundings() -> object:
    library, book = Path(__file__).parents[1], paths.book_root() / "book"
    folders = [library, book, paths.studies_folder(), paths.user_store(), paths.download_cache(), Path(HF_HUB_CACHE)]
    if outside_data := os.environ.get("ASRLIB_DATA"):
        folders.append(Path(outside_data).expanduser())
    files = [file for folder in folders for file in _files(folder) if not any(map(file.match, _NO_INPUTS))]
    return [
        [(str(file), (status := file.stat()).st_size, status.st_mtime_ns) for file in files],
        {name: value for name, value in os.environ.items() if name.startswith(("ASRLIB_", "HF_", "TRANSFORMERS_"))},
        sorted({f"{package.name} {package.version}" for package in distributions()}),
    ]


def _as_published(source: Path) -> bool:
    """In asrlib's checkout, as it was committed. In a copy, as it came with asrlib."""
    root, installed = paths.book_root(), paths.installed_book()
    if root == installed:
        return git(root, "status", "--porcelain", "--", str(source)) == ""
    original = installed / source.relative_to(root)
    names = [file.relative_to(installed) for file in (_files(original) if original.is_dir() else [original])]
    return len(filecmp.cmpfiles(root, installed, names, shallow=False)[0]) == len(names)


def _files(folder: Path) -> list[Path]:
    visible = (folder / name for name in sorted(glob.glob("**", root_dir=folder, recursive=True)))  # noqa: PTH207
    return [file for file in visible if file.suffix != ".pyc" and file.is_file()]


def _names_a_path(value: object) -> bool:
    if isinstance(value, list | dict):
        return any(map(_names_a_path, value.values() if isinstance(value, dict) else value))
    # A full stop is a pause. Unlike Path, os.path takes any text.
    return isinstance(value, str) and value != "." and os.path.exists(os.path.expanduser(value))  # noqa: PTH110, PTH111
