"""The surprisal of stretches of a text, be they targets, regions or words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from asrlib.errors import UserError
from asrlib.stimuli.texts.pieces import Pieces, word_starts
from asrlib.stimuli.texts.sentences import RESULT_COLUMNS
from asrlib.subjects.protocol import TokenSet
from asrlib.subjects.rows import Reading

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

_NO_TOKEN = "no value, because the target has no token"
_NO_CONTEXT = "no value, because without a start token nothing predicts the sentence's first token"
_FIRST_LEFT_OUT = "the first token is not counted, because without a start token nothing predicts it"
_UNKNOWN = "the model sees its unknown token in the target"
_OVERHANG = "a token of the target also holds the characters beside it"

_NO_SPACE_NEXT, _SPACE_NEXT = -2, -1  # the sets of tokens that the word-boundary correction asks about


class _Term(NamedTuple):
    reading: Reading
    token: int
    sign: int  # with which its log-probability enters the surprisal


class _Plan(NamedTuple):
    terms: list[_Term]  # whose sum is the surprisal
    notes: list[str]


class SpanScorer:
    """Scores any of the rows in `pieces`, which a subclass fills with `take`."""

    details: Mapping[str, Any] = {}

    def __init__(self, subject: Subject, *, bos: bool, word_boundary: bool, entropy: bool = False) -> None:
        self.subject, self.bos, self.entropy = subject, bos, entropy
        self.framing = subject.framing
        self.starts = self._word_starts() if word_boundary else set()
        self.sets: list[TokenSet] = [None] if entropy else []
        if self.starts:
            ends = {subject.tokenizer.eos_token_id} - {None}
            self.sets += [tuple(set(range(subject.embeddings)) - self.starts), tuple(self.starts | ends)]
        self.added = self.framing.added(bos=bos)

    def take(self, pieces: Sequence[Pieces]) -> None:
        self.pieces = pieces
        self.path = self.subject.effort([Reading((0,) * (self.added + max(len(each.ids) for each in pieces)), 0)]).path

    def chunks(self, rows: Sequence[int]) -> Iterator[Sequence[int]]:
        """A causal model reads a text once for all its rows, so they stay together."""
        start = tokens = 0
        for at, row in enumerate(rows):
            ids, spans, *_ = self.pieces[row]
            if self.framing.predicts_next and at and ids is self.pieces[rows[at - 1]].ids:
                continue
            if tokens >= self.subject.chunk_tokens:
                yield rows[start:at]
                start, tokens = at, 0
            tokens += len(ids) * (1 if self.framing.predicts_next else sum(map(len, spans)))
        yield rows[start:]

    def score(self, rows: Sequence[int]) -> pd.DataFrame:
        """These rows as they are stored: by number, without their text."""
        texts = groupby((self.pieces[row] for row in rows), lambda pieces: id(pieces.ids))
        plans = [plan for _, alike in texts for plan in self._plans(list(alike))]
        terms = [term for plan in plans for term in plan.terms]
        if self.entropy:
            terms += [_Term(plan.terms[0].reading, -len(self.sets), -1) for plan in plans if plan.terms]
        values: Iterator[float] = iter(())
        if terms:
            readings, tokens, signs = zip(*terms, strict=True)
            values = iter(self.subject.log2_probabilities(readings, tokens, self.sets) * signs)
        results = [
            (
                sum(islice(values, len(terms))) if terms else math.nan,
                sum(term.token >= 0 for term in terms),
                "; ".join(notes) or None,
            )
            for terms, notes in plans
        ]
        scores = pd.DataFrame(results, columns=RESULT_COLUMNS).astype({"surprisal_note": "str"})
        if self.entropy:
            scores["entropy_bits"] = [next(values) if plan.terms else math.nan for plan in plans]
        scores.insert(0, "row", list(rows))
        return scores

    def _plans(self, rows: Sequence[Pieces]) -> Iterator[_Plan]:
        """For rows of one text."""
        wanted = [[*pieces.spans, *self._space_after(pieces)] for pieces in rows]
        framed = iter(self.framing.frame_spans(rows[0].ids, [span for spans in wanted for span in spans], bos=self.bos))
        for pieces, spans in zip(rows, wanted, strict=True):
            readings = [reading for _ in spans for reading in next(framed)]
            yield self._plan(pieces, readings)

    def _plan(self, pieces: Pieces, readings: list[Reading | None]) -> _Plan:
        if not (tokens := [pieces.ids[index] for span in pieces.spans for index in span]):
            return _Plan([], [_NO_TOKEN])
        terms = [_Term(reading, token, -1) for reading, token in zip(readings, tokens, strict=False) if reading]
        if len(terms) < len(tokens) and not (pieces.is_whole and terms):
            return _Plan([], [_NO_CONTEXT])
        notes = {
            _FIRST_LEFT_OUT: len(terms) < len(tokens),
            _UNKNOWN: self.subject.tokenizer.unk_token_id in tokens,
            _OVERHANG: pieces.overhangs,
        }
        # The probability of a space moves from the word after it to the word before it.
        if terms[0].token in self.starts:
            terms.append(_Term(terms[0].reading, _SPACE_NEXT, 1))
        elif self.starts and pieces.spans[0].start == 0 and self.bos:
            terms.append(_Term(terms[0].reading, _NO_SPACE_NEXT, 1))
        terms += [_Term(reading, _SPACE_NEXT, -1) for reading in readings[len(tokens) :] if reading]
        return _Plan(terms, [note for note, holds in notes.items() if holds])

    def _space_after(self, pieces: Pieces) -> list[range]:
        """Where the target touches punctuation there is no space, and nothing to move."""
        if not (self.starts and pieces.spans):
            return []
        stop = pieces.spans[-1].stop
        return [range(stop, stop + 1)] if stop == len(pieces.ids) or pieces.ids[stop] in self.starts else []

    def _word_starts(self) -> set[int]:
        starts = {index for index in word_starts(self.subject.tokenizer) if index < self.subject.embeddings}
        if not self.framing.predicts_next or not starts:
            raise UserError(
                "The word-boundary correction is for causal models whose tokens begin with a space, as GPT-2's do. "
                f"{self.subject.checkpoint.model} is not one."
            )
        return starts
