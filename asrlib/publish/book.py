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

from asrlib import paths
from asrlib.errors import MissingInputError, UserError
from asrlib.publish.chapters import Chapter, all_chapters, generate, run_chapter

_QUICK = (
    "**This is a quick run.** The page was recomputed with small models, few cycles, a sample of the items and short "
    "training. Its numbers are not the book's results, and its discussion was written for those."
)
_NOT_QUICK = "**This is a quick run, but this page could not be recomputed** and shows the book's stored results."

log = logging.getLogger(__name__)


def build_book(*, execute: bool = True, quick: bool = False, parameters: Path | None = None) -> Path:
    """Build `_build/html` and return its first page. A build that fails leaves the last good book in place."""
    if not execute and (quick or parameters):
        raise UserError("--no-execute keeps the chapters as they are, so it cannot go with --quick or --parameters.")
    chapters = all_chapters(quick=quick, overrides=parameters)
    for chapter in chapters:
        generate(chapter)  # so that a wrong parameter of the last chapter is found before the first one runs
    with tempfile.TemporaryDirectory() as scratch:
        for chapter in chapters:
            if execute or not chapter.executed.exists():
                log.info(f"Executing {chapter.name}")
                if quick:
                    _run_quickly(chapter, scratch)
                else:
                    run_chapter(chapter)

    log.info("Building the pages")
    html = paths.editable_book() / "_build" / "html"
    with built_pages("html") as pages:
        if html.exists():
            html.rename(pages.with_name("previous"))
        pages.rename(html)
    return html / "index.html"


def _run_quickly(chapter: Chapter, store: str) -> None:
    try:
        run_chapter(replace(chapter, banner=_QUICK), environment={paths.ONLY_STORE: store})
    except MissingInputError as error:
        log.warning(f"{error} The page shows the stored results instead.")
        usual = next(each for each in all_chapters() if each.name == chapter.name)
        run_chapter(replace(usual, banner=_NOT_QUICK))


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
