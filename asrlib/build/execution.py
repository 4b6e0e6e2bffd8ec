"""Executes a book's chapters: side by side where its schedule allows, and alone where one scores or trains."""

import logging
import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from asrlib.build.chapters import run_chapter
from asrlib.build.kernels import Stop
from asrlib.build.plan import OVERRIDES, Chapter, Schedule, find_chapter
from asrlib.errors import MissingInputError
from asrlib.files import paths
from asrlib.files.supervision import SIDE_BY_SIDE, MustRunAlone

_MOST_KERNELS = 8  # each takes some hundred MB
_SHARING = {SIDE_BY_SIDE: "1", "OMP_NUM_THREADS": "1"}
_QUICK = (
    "This is a quick run. The page was recomputed with small models, few cycles, a sample of the items and short "
    "training. Its numbers are not the book's results, and its discussion was written for those."
)
_NOT_QUICK = "This is a quick run, but this page could not be recomputed and shows the book's stored results."

log = logging.getLogger(__name__)


def execute(chapters: Sequence[Chapter], schedule: Schedule, stamps: dict[str, str], overrides: Path | None) -> None:
    def run(chapter: Chapter, stop: Stop | None = None) -> None:
        log.info(f"Executing {chapter.name}")
        environment = _naming(overrides) | (_SHARING if stop else {})
        run_chapter(chapter, environment=environment, stamp=stamps.get(chapter.name), stop=stop)

    # A chapter that the schedule does not know keeps its place, as it may read what those before it have written.
    for stage, batch in groupby(schedule.in_order(chapters), key=schedule.stage_of):
        for chapter in _side_by_side(list(batch), schedule, run) if stage else batch:
            run(chapter)


def execute_quickly(chapters: Sequence[Chapter], schedule: Schedule, overrides: Path | None) -> None:
    """With an empty store, so nearly every chapter scores, and each runs alone."""
    with tempfile.TemporaryDirectory() as store:
        for chapter in schedule.in_order(chapters):
            log.info(f"Executing {chapter.name}")
            try:
                run_chapter(replace(chapter, notice=_QUICK), environment=_naming(overrides) | {paths.ONLY_STORE: store})
            except MissingInputError as error:
                log.warning(f"{error} The page shows the stored results instead.")
                run_chapter(replace(find_chapter(chapter.name), notice=_NOT_QUICK))


def _side_by_side(chapters: list[Chapter], schedule: Schedule, run: Callable[[Chapter, Stop], None]) -> list[Chapter]:
    """Gives those that turned out to need the machine for themselves. A failure or Ctrl-C stops all."""
    stop, alone = Stop(), []
    with ThreadPoolExecutor(min(_cores(), _MOST_KERNELS)) as kernels:
        try:
            slowest_first = sorted(chapters, key=lambda chapter: schedule.chapters.index(chapter.name))
            running = {kernels.submit(run, chapter, stop): chapter for chapter in slowest_first}
            for finished in as_completed(running):
                try:
                    finished.result()
                except MustRunAlone:
                    alone.append(running[finished])
                    log.info(f"{alone[-1].name} has to score or train, and will start again alone.")
        finally:
            stop.cancel()
            kernels.shutdown(cancel_futures=True)
    return sorted(alone, key=chapters.index)


def _naming(overrides: Path | None) -> dict[str, str]:
    return {OVERRIDES: str(overrides.expanduser().resolve())} if overrides else {}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
