"""Lets a chapter state a finding in words only while its numbers bear the words out."""

import os
from collections.abc import Mapping

from asrlib.analysis.intervals import Interval
from asrlib.build.plan import OVERRIDES, departure
from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.publish.page import notice, plain

_WITHDRAWN = "*(The book draws a conclusion here that these results do not support, so it is left out.)*"


class Claims:
    """`claim = Claims("name", globals())` also tells the reader if the parameters are not the published ones.

    `departures` are further notices of that kind, from the runs that the chapter draws on.
    """

    def __init__(self, notebook: str, values: Mapping[str, object], *departures: str) -> None:
        notice(*(changes := [departure(notebook, values), *departures]))
        own_copy = paths.book_root() != paths.installed_book()
        own_build = os.environ.get(paths.ONLY_STORE) or os.environ.get(OVERRIDES)
        self.published = not (any(changes) or own_copy or own_build)

    def __call__(self, holds: object, sentence: str, results: Mapping[str, object] | str = "") -> str:
        """The sentence. A false one stops the published build, and in any other gives way to the plain `results`."""
        if holds:
            return " ".join(sentence.split())
        if self.published:
            raise UserError(f"The results do not support this sentence: {' '.join(sentence.split())}")
        if not isinstance(results, str):
            results = "In bits: " + "; ".join(f"{plain(name)}, {value}" for name, value in results.items()) + "."
        gap = "\n\n" if results.startswith("- ") else " "
        return f"{_WITHDRAWN}{gap}{results or 'The figures and tables give the plain result.'}"


def positive(*intervals: Interval) -> bool:
    return all(each.verdict == "positive" for each in intervals)


def absent(*intervals: Interval) -> bool:
    """Whether each was measured, and is either negligible or cannot be told from zero."""
    return all(each.n > 1 and each.verdict in ("negligible", "undecided") for each in intervals)


def exceeds(larger: Interval, smaller: Interval) -> bool:
    return larger.low > smaller.high
