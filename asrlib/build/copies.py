"""Lays out an editable copy of the book, which pins the asrlib that made it."""

import logging
import shutil
from contextlib import chdir, suppress
from pathlib import Path

from packaging.version import InvalidVersion, Version

from asrlib.build import origin
from asrlib.build.chapters import write_missing_notebooks
from asrlib.build.plan import all_chapters
from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.files.older_copies import VERSION_FILE

_PARTS = ("book", "notebooks", "_config.yml", "_toc.yml", "constraints.txt")
_ONLY_IN_A_COPY = Path(__file__).with_name("for_copies")

log = logging.getLogger(__name__)


def new_book(folder: Path) -> Path:
    folder, source = folder.expanduser().resolve(), paths.installed_book()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder. Name a new one.")
    if any(folder.is_relative_to(source / part) for part in _PARTS):
        raise UserError(f"{folder} lies inside the book that would be copied. Name a folder elsewhere.")
    # copyfile leaves permissions behind, so that a copy of a read-only installation can be edited.
    (folder / ".github" / "workflows").mkdir(parents=True)
    for part in _PARTS:
        if (source / part).is_dir():
            ignored = shutil.ignore_patterns(".*", "__pycache__")
            shutil.copytree(source / part, folder / part, ignore=ignored, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source / part, folder / part)
    shutil.copyfile(_ONLY_IN_A_COPY / "Makefile", folder / "Makefile")
    shutil.copyfile(_ONLY_IN_A_COPY / "gitignore", folder / ".gitignore")
    shutil.copyfile(_ONLY_IN_A_COPY / "workflow.yml", folder / ".github" / "workflows" / "book.yml")
    _pin(folder)
    with chdir(folder):
        write_missing_notebooks(all_chapters())
    return folder


def _pin(copy: Path) -> None:
    requirement = origin.requirement()
    conda = (paths.installed_book() / "environment.yml").read_text(encoding="utf-8")
    (copy / "environment.yml").write_text(conda.replace("--editable .", "-r requirements.txt"), encoding="utf-8")
    (copy / "requirements.txt").write_text(f"# The asrlib that made this copy.\n{requirement}\n", encoding="utf-8")
    (copy / VERSION_FILE).write_text(f"{origin.version()}\n")
    if "git+" not in requirement or "file:" in requirement or "#" in requirement:
        log.warning(
            f"requirements.txt pins `{requirement}`, which others cannot install as you have it. Before you share "
            "the copy, name a public repository and commit there."
        )


def warn_if_copy_is_newer() -> None:
    with suppress(OSError, InvalidVersion):
        made_with = Version((paths.book_root() / VERSION_FILE).read_text())
        if made_with > Version(origin.version()):
            log.warning(f"This copy was made by asrlib {made_with}, and may need the one in its requirements.txt.")
