"""The surprisal of stretches of a text, be they targets, regions or words."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from asrlib.errors import UserError
from asrlib.stimuli.texts.pieces import Pieces, word_starts
from asrlib.subjects.protocol import TokenSet
from asrlib.subjects.rows import Reading

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

UNKNOWN = "no value, because the target holds the model's unknown token"
OVERHANG = "a token of the target also holds the characters beside it"
_SHARED = "a token that it shares with a neighbour is counted once, where the token ends"
_UNKNOWN_NEARBY = "the model sees its unknown token in the context"
_NO_TOKEN = "no value, because the target has no token"
_NO_CONTEXT = "no value, because without a start token nothing predicts the sentence's first token"
_FIRST_LEFT_OUT = "the first token is not counted, because without a start token nothing predicts it"

_NO_SPACE_NEXT, _SPACE_NEXT = -2, -1  # the sets of tokens that the word-boundary correction asks about


class _Term(NamedTuple):
    reading: Reading
    token: int
    sign: int  # with which its log-probability enters the surprisal


class Plan(NamedTuple):
    """How one value is found."""

    row: int
    place: int  # of its first token, in the text that the model reads
    reading: Reading | None  # that predicts this token
    terms: list[_Term]  # whose sum is the surprisal
    notes: list[str]


class SpanScorer:
    """Scores any of the rows in `pieces`, which a subclass fills with `take`."""

    details: Mapping[str, Any] = {}
    per_token = False  # whether each token of a target gets a value of its own

    def __init__(self, subject: Subject, *, bos: bool, word_boundary: bool, parts: bool, entropy: bool = False) -> None:
        self.subject, self.bos, self.entropy = subject, bos, entropy
        self.framing, self.unknown = subject.framing, subject.tokenizer.unk_token_id
        self.overhang_note = _SHARED if parts else OVERHANG
        self.starts = self._word_starts() if word_boundary else set()
        self.sets: list[TokenSet] = [None] if entropy else []
        if self.starts:
            ends = {subject.tokenizer.eos_token_id} - {None}
            self.sets += [tuple(set(range(subject.embeddings)) - self.starts), tuple(self.starts | ends)]
        self.added = self.framing.added(bos=bos)

    def take(self, pieces: Sequence[Pieces], longest: int) -> None:
        self.pieces = pieces
        self.path = self.subject.effort([Reading((0,) * (self.added + longest), 0)]).path

    def pieces_of(self, rows: Sequence[int]) -> list[Pieces]:
        """Those of one text have the same object as their `ids`."""
        return [self.pieces[row] for row in rows]

    def bundles(self, rows: Sequence[int]) -> Iterator[tuple[list[int], int]]:
        """The rows that must stay together, and their cost in tokens. A causal model reads a text once for them all."""
        if self.framing.predicts_next:
            for _, (*alike,) in groupby(rows, lambda row: id(self.pieces[row].ids)):
                yield alike, len(self.pieces[alike[0]].ids)
        else:
            for row in rows:
                (pieces,) = self.pieces_of([row])
                yield [row], len(pieces.ids) * sum(map(len, pieces.spans))

    def chunks(self, rows: Sequence[int]) -> Iterator[Sequence[int]]:
        chunk: list[int] = []
        tokens = 0
        for bundle, cost in self.bundles(rows):
            if tokens >= self.subject.chunk_tokens:
                yield chunk
                chunk, tokens = [], 0
            chunk += bundle
            tokens += cost
        yield chunk

    def score(self, rows: Sequence[int]) -> pd.DataFrame:
        """These rows as they are stored: by number, without their text."""
        pieces = self.pieces_of(rows)
        readings = self._readings(pieces)
        return self.table([plan for each in zip(rows, pieces, readings, strict=True) for plan in self._plans(*each)])

    def table(self, plans: Sequence[Plan]) -> pd.DataFrame:
        terms = [term for plan in plans for term in plan.terms]
        if self.entropy:
            terms += [_Term(plan.reading, -len(self.sets), -1) for plan in plans if plan.reading]
        values: Iterator[float] = iter(())
        if terms:
            readings, tokens, signs = zip(*terms, strict=True)
            values = iter(self.subject.log2_probabilities(readings, tokens, self.sets) * signs)
        scores = {
            "row": [plan.row for plan in plans],
            "surprisal_bits": [sum(islice(values, len(plan.terms))) if plan.terms else math.nan for plan in plans],
            "surprisal_tokens": [sum(term.token >= 0 for term in plan.terms) for plan in plans],
            "surprisal_note": pd.array(["; ".join(plan.notes) or None for plan in plans], dtype="str"),
        }
        if self.entropy:
            scores["entropy_bits"] = [next(values) if plan.reading else math.nan for plan in plans]
        return pd.DataFrame(scores).assign(context_tokens=[plan.place for plan in plans])

    def _readings(self, targets: Sequence[Pieces]) -> list[list[Reading | None]]:
        """For each target, those of its tokens and of the space after it. The targets of a text are framed together."""
        wanted = [[*pieces.spans, *self._space_after(pieces)] for pieces in targets]
        texts = {id(pieces.ids): pieces.ids for pieces in targets}
        spans: dict[int, list[range]] = defaultdict(list)
        for pieces, own in zip(targets, wanted, strict=True):
            spans[id(pieces.ids)] += own
        framed = {text: iter(self.framing.frame_spans(ids, spans[text], bos=self.bos)) for text, ids in texts.items()}
        return [
            [reading for span in islice(framed[id(pieces.ids)], len(own)) for reading in span]
            for pieces, own in zip(targets, wanted, strict=True)
        ]

    def _plans(self, row: int, pieces: Pieces, readings: list[Reading | None]) -> list[Plan]:
        if not pieces.spans:
            return [Plan(row, 0, None, [], [_NO_TOKEN, self.overhang_note] if pieces.overhangs else [_NO_TOKEN])]
        target = range(pieces.spans[0].start, pieces.spans[-1].stop)
        reading_at = dict(enumerate(readings, target.start))
        stretches = [range(place, place + 1) for place in target] if self.per_token else [target]
        return [self._plan(row, pieces, places, reading_at) for places in stretches]

    def _plan(self, row: int, pieces: Pieces, places: range, reading_at: Mapping[int, Reading | None]) -> Plan:
        """For the target's tokens in these places."""
        terms = [_Term(reading, pieces.ids[place], -1) for place in places if (reading := reading_at[place])]
        if len(terms) < len(places) and not (pieces.is_whole and terms):
            return Plan(row, places.start, None, [], [_NO_CONTEXT])
        is_unknown = self.unknown in pieces.ids[places.start : places.stop]
        context = pieces.ids if self.framing.sees_ahead else pieces.ids[: places.start]
        applies = {
            UNKNOWN: is_unknown,
            _UNKNOWN_NEARBY: not is_unknown and self.unknown in context,
            _FIRST_LEFT_OUT: len(terms) < len(places),
            self.overhang_note: pieces.overhangs,
        }
        # The probability of a space moves from the word after it to the word before it.
        first = terms[0]
        if places.start == pieces.spans[0].start and first.token in self.starts:
            terms.append(_Term(first.reading, _SPACE_NEXT, 1))
        elif self.starts and places.start == 0 and self.bos:
            terms.append(_Term(first.reading, _NO_SPACE_NEXT, 1))
        if places.stop == pieces.spans[-1].stop and (after := reading_at.get(places.stop)):
            terms.append(_Term(after, _SPACE_NEXT, -1))
        notes = [note for note, holds in applies.items() if holds]
        return Plan(row, places.start, first.reading, [] if is_unknown else terms, notes)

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
