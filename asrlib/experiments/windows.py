"""The window through which a model reads a long text."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from asrlib.errors import UserError, whole_number

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

WIDEST_WINDOW = 4096  # by default, because attention costs the square of it


class Window(NamedTuple):
    room: int  # for tokens of the text
    least: int  # of them before what is scored

    def start_for(self, first: int, stop: int, present_start: int) -> int:
        """Where it begins for these tokens. It moves on only when it must, and then as far as it may."""
        return max(0, first - self.least) if stop > present_start + self.room else present_start


def checked_sizes(window: object, least_context: object) -> tuple[int | None, int | None]:
    return (
        None if window is None else whole_number("window", window, 4, 10**6),
        None if least_context is None else whole_number("least_context", least_context, 1, 10**6),
    )


def window_of(subject: Subject, window: int | None, least_context: int | None, *, bos: bool) -> Window:
    if (width := window or int(min(subject.max_length, WIDEST_WINDOW))) > subject.max_length:
        raise UserError(f"The window cannot be wider than the {subject.max_length:,} tokens of the model's context.")
    room, least = width - subject.framing.added(bos=bos), least_context or width // 2
    if least >= room:
        raise UserError(f"least_context must be below the {room:,} tokens of text that the window holds.")
    return Window(room, least)
