"""Lays out an editable copy of the book."""

import logging
import shutil
from contextlib import chdir, suppress
from importlib.metadata import version
from pathlib import Path

from packaging.version import InvalidVersion, Version

from asrlib.build.chapters import write_missing_notebooks
from asrlib.build.plan import all_chapters
from asrlib.errors import UserError
from asrlib.files import paths

_PARTS = ("book", "notebooks", "_config.yml", "_toc.yml")
_MADE_WITH = "asrlib-version.txt"

log = logging.getLogger(__name__)


def new_book(folder: Path) -> Path:
    folder, source = folder.expanduser().resolve(), paths.installed_book()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder. Name a new one.")
    if any(folder.is_relative_to(source / part) for part in _PARTS):
        raise UserError(f"{folder} lies inside the book that would be copied. Name a folder elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    for part in _PARTS:
        # copyfile leaves permissions behind, so that a copy of a read-only installation can be edited.
        if (source / part).is_dir():
            ignored = shutil.ignore_patterns(".*", "__pycache__")
            shutil.copytree(source / part, folder / part, ignore=ignored, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source / part, folder / part)
    (folder / ".gitignore").write_text("_build/\n/chapters/\n__pycache__/\nbook/scores/**/.*\n")
    (folder / _MADE_WITH).write_text(f"{version('asrlib')}\n")
    with chdir(folder):
        write_missing_notebooks(all_chapters())
    return folder


def warn_if_copy_is_newer() -> None:
    with suppress(OSError, InvalidVersion):
        made_with = Version((paths.book_root() / _MADE_WITH).read_text())
        if made_with > Version(version("asrlib")):
            log.warning(f"This copy was made by asrlib {made_with}, and may need more than {version('asrlib')} has.")
