"""How a page that sums up reports a study: by the study's own `results`, with the parameters of its chapter."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from asrlib.build.plan import chapter_parameters
from asrlib.files import paths

Results = TypeVar("Results")


def as_in_chapter(chapter: str, results: Callable[..., Results], device: str) -> Results:
    """A study's `results` names its arguments as its chapter names its parameters."""
    given = chapter_parameters(chapter) | {"device": device}
    with _also_if_quick():
        return results(**{name: given[name] for name in inspect.signature(results).parameters})


@contextmanager
def _also_if_quick() -> Iterator[None]:
    """A quick build reads no stored run, and would score these at their full size."""
    only = os.environ.pop(paths.ONLY_STORE, None)
    try:
        yield
    finally:
        os.environ.update({paths.ONLY_STORE: only} if only else {})
