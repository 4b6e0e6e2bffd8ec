"""Executes the chapters, and builds the book's pages."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from asrlib.build.chapters import generate, is_executed, run_chapter, write_missing_notebooks
from asrlib.build.copies import warn_if_copy_is_newer
from asrlib.build.freshness import is_fresh
from asrlib.build.plan import Chapter, all_chapters, find_chapter
from asrlib.errors import MissingInputError, UserError
from asrlib.files import paths

_QUICK = (
    "This is a quick run. The page was recomputed with small models, few cycles, a sample of the items and short "
    "training. Its numbers are not the book's results, and its discussion was written for those."
)
_NOT_QUICK = "This is a quick run, but this page could not be recomputed and shows the book's stored results."

log = logging.getLogger(__name__)


def build_book(
    *, execute: bool = True, everything: bool = False, quick: bool = False, parameters: Path | None = None
) -> Path:
    """Build `_build/html` and return its first page. A build that fails leaves the last good book in place."""
    if not execute and (quick or parameters or everything):
        raise UserError(
            "--no-execute keeps the chapters as they are, so it cannot go with --all, --quick or --parameters."
        )
    warn_if_copy_is_newer()
    chapters = all_chapters(quick=quick, overrides=parameters)
    sources = list(map(generate, chapters))  # a wrong parameter of the last chapter is found before the first one runs
    with tempfile.TemporaryDirectory() as scratch:
        for chapter, source in zip(chapters, sources, strict=True):
            current = is_fresh(chapter, source, parameters) if execute else is_executed(chapter)
            if everything or quick or not current:
                log.info(f"Executing {chapter.name}")
                if quick:
                    _run_quickly(chapter, parameters, scratch)
                else:
                    run_chapter(chapter, overrides=parameters)
    return _build_pages("html") / "index.html"


def build_page(chapter: Chapter) -> Path:
    """The chapter as a page of `_build/page`. The other chapters are there as they stand, for its links."""
    write_missing_notebooks(all_chapters())
    if not (page := _build_pages("page") / "chapters" / f"{chapter.name}.html").is_file():
        raise UserError(f"The chapter has no page. Add `- file: chapters/{chapter.name}` to _toc.yml.")
    return page


def _build_pages(name: str) -> Path:
    log.info("Building the pages")
    folder = paths.editable_book() / "_build" / name
    with built_pages("html") as pages:
        if folder.exists():
            folder.rename(pages.with_name("previous"))
        return pages.rename(folder)


def _run_quickly(chapter: Chapter, overrides: Path | None, store: str) -> None:
    try:
        run_chapter(replace(chapter, notice=_QUICK), overrides=overrides, only_store=store)
    except MissingInputError as error:
        log.warning(f"{error} The page shows the stored results instead.")
        run_chapter(replace(find_chapter(chapter.name), notice=_NOT_QUICK))


@contextmanager
def built_pages(builder: str) -> Iterator[Path]:
    """The folder of pages that a Sphinx builder makes, for as long as the block lasts."""
    root = paths.editable_book()
    staging = root / "_build" / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--all", "-W", "-n", "--keep-going", "-q", "--builder", builder, "--path-output", str(staging)]
    command = [*jupyter_book, "build", str(root), *options]
    build = subprocess.run(command, env=os.environ | {"NO_COLOR": "1"}, capture_output=True, text=True, check=False)
    if build.returncode:
        raise UserError(f"The pages did not build without warnings:\n{build.stderr.strip() or build.stdout.strip()}")
    yield staging / "_build" / builder
    shutil.rmtree(staging)
