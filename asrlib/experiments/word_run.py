"""What a run of words is, and how its texts become rows of a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from asrlib.errors import UserError
from asrlib.experiments.sentence_run import SentenceRun
from asrlib.experiments.spans import Plan, SpanScorer
from asrlib.experiments.windows import window_of
from asrlib.stimuli.texts.pieces import Pieces, Splitting, split_targets, token_text
from asrlib.stimuli.texts.targets import Target
from asrlib.stimuli.texts.words import Text, Texts
from asrlib.stimuli.vocabulary import word_space

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject


@dataclass(frozen=True)
class WordRun(SentenceRun):
    experiment: ClassVar[str] = "words"
    method: ClassVar[int] = 1
    title: ClassVar[str] = "surprisal of {units} words"

    leading_space: bool = False
    entropy: bool = False
    window: int | None = None
    least_context: int | None = None
    top: int = 0
    per_token: bool = False


def top_columns(top: int) -> list[str]:
    return [f"top_{rank}{ending}" for ending in ("", "_bits") for rank in range(1, top + 1)]


class WordScorer(SpanScorer):
    def __init__(self, run: WordRun, texts: Texts, subject: Subject) -> None:
        super().__init__(subject, bos=run.bos, word_boundary=run.word_boundary, parts=run.parts, entropy=run.entropy)
        if run.top > subject.embeddings:
            raise UserError(f"top cannot be more than the model's {subject.embeddings:,} tokens.")
        self.top, self.per_token = run.top, run.per_token
        self.text_of = cache(partial(token_text, subject.tokenizer))
        self.window = window_of(subject, run.window, run.least_context, bos=run.bos)
        lead = word_space(subject.tokenizer) if run.leading_space else ""
        targets = [target for text in texts.texts for target in _each_word(text, lead)]
        pieces = split_targets(subject.tokenizer, targets, Splitting(run.parts, by_character=self.framing.sees_ahead))
        words = [word for _, text in groupby(pieces, lambda word: id(word.ids)) for word in self._in_windows(text)]
        self.take(words, max(len(word.ids) for word in words))

    def table(self, plans: Sequence[Plan]) -> pd.DataFrame:
        scores = super().table(plans)
        if self.per_token:
            words = ((self.pieces[plan.row], plan.place) for plan in plans)
            texts = [self.text_of(word.ids[place]) if word.spans else None for word, place in words]
            scores["token"] = pd.array(texts, dtype="str")
        return scores.join(self._likeliest(plans)) if self.top else scores

    def _likeliest(self, plans: Sequence[Plan]) -> pd.DataFrame:
        readings = {place: plan.reading for place, plan in enumerate(plans) if plan.reading}
        rows = []
        if readings:
            tokens, values = self.subject.likeliest(list(readings.values()), self.top)
            rows = [[*map(self.text_of, best), *-log2] for best, log2 in zip(tokens.tolist(), values, strict=True)]
        types = {column: "float64" if column.endswith("_bits") else "str" for column in top_columns(self.top)}
        return pd.DataFrame(rows, index=list(readings), columns=list(types)).astype(types)

    def _in_windows(self, text: Iterator[Pieces]) -> Iterator[Pieces]:
        """Each word within a window of its text."""
        room, least = self.window
        ahead = (room - least) // 2 if self.framing.sees_ahead else 0
        start, ids = 0, None
        for word in text:
            if word.spans:
                first, stop = word.spans[0].start, word.spans[-1].stop
                if (moved := self.window.start_for(first, min(stop + ahead, len(word.ids)), start)) != start:
                    start, ids = moved, None
                if stop > start + room:
                    raise UserError(
                        f"A word of {stop - first:,} tokens does not fit into the window beside its context. Lower "
                        "least_context, or put spaces into the text."
                    )
            ids = word.ids[start : start + room] if ids is None else ids
            yield word.within(ids, -start)


def _each_word(text: Text, lead: str) -> Iterator[Target]:
    characters = lead + text.characters
    return (Target(characters, (start + len(lead), stop + len(lead))) for start, stop in text.spans)
