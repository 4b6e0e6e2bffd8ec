"""How a chapter's kernel answers to the build that started it. Outside a build, nothing here has any effect."""

import os
from pathlib import Path

READ_LOG = "ASRLIB_READ_LOG"
SIDE_BY_SIDE = "ASRLIB_SIDE_BY_SIDE"


class MustRunAlone(BaseException):
    """No `Exception`, so that no handler in a chapter takes it for a failure."""


def claim_machine() -> None:
    """Call it before loading a model or training one. A chapter that shares the machine then starts again, alone."""
    if os.environ.get(SIDE_BY_SIDE):
        raise MustRunAlone


def note_read(stored: Path) -> None:
    """Note a file of the store, for the page that lists each chapter's runs."""
    if log := os.environ.get(READ_LOG):
        with Path(log).open("a", encoding="utf-8") as lines:
            print(stored.resolve(), file=lines)
