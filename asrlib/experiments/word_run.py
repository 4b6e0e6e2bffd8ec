"""What a run of words is, and how a long text is read through a window."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from asrlib.errors import UserError
from asrlib.experiments.sentence_run import SentenceRun
from asrlib.experiments.spans import SpanScorer
from asrlib.stimuli.texts.pieces import Pieces, split_targets
from asrlib.stimuli.texts.targets import Target
from asrlib.stimuli.texts.words import Text, Texts

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

WIDEST_WINDOW = 4096  # by default, because attention costs the square of it


@dataclass(frozen=True)
class WordRun(SentenceRun):
    experiment: ClassVar[str] = "words"
    method: ClassVar[int] = 1
    title: ClassVar[str] = "surprisal of {units} words"

    leading_space: bool = False
    entropy: bool = False
    window: int | None = None
    least_context: int | None = None


class WordScorer(SpanScorer):
    def __init__(self, run: WordRun, texts: Texts, subject: Subject) -> None:
        super().__init__(subject, bos=run.bos, word_boundary=run.word_boundary, entropy=run.entropy)
        if (window := run.window or int(min(subject.max_length, WIDEST_WINDOW))) > subject.max_length:
            raise UserError(
                f"The window cannot be wider than the {subject.max_length:,} tokens of the model's context."
            )
        self.room, self.least = window - self.added, run.least_context or window // 2
        if self.least >= self.room:
            raise UserError(f"least_context must be below the {self.room:,} tokens of text that the window holds.")
        targets = [target for text in texts.texts for target in _each_word(text, run.leading_space)]
        pieces = split_targets(subject.tokenizer, targets, by_word=False, by_character=self.framing.sees_ahead)
        self.take([word for _, text in groupby(pieces, lambda word: id(word.ids)) for word in self._in_windows(text)])

    def score(self, rows: Sequence[int]) -> pd.DataFrame:
        before = [spans[0].start if (spans := self.pieces[row].spans) else 0 for row in rows]
        return super().score(rows).assign(context_tokens=before)

    def _in_windows(self, text: Iterator[Pieces]) -> Iterator[Pieces]:
        """Each word within a window of its text. The window moves on only when it must, and then as far as it may."""
        ahead = (self.room - self.least) // 2 if self.framing.sees_ahead else 0
        start, ids = 0, None
        for word in text:
            if word.spans:
                first, stop = word.spans[0].start, word.spans[-1].stop
                if min(stop + ahead, len(word.ids)) > start + self.room:
                    start, ids = max(0, first - self.least), None
                if stop > start + self.room:
                    raise UserError(
                        f"A word of {stop - first:,} tokens does not fit into the window beside its context. Lower "
                        "least_context, or put spaces into the text."
                    )
            ids = word.ids[start : start + self.room] if ids is None else ids
            yield word._replace(ids=ids, spans=[range(span.start - start, span.stop - start) for span in word.spans])


def _each_word(text: Text, leading_space: bool) -> Iterator[Target]:
    space = " " if leading_space else ""
    characters = space + text.characters
    return (Target(characters, (start + len(space), stop + len(space))) for start, stop in text.spans)
