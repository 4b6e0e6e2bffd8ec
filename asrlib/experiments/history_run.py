"""What a run of histories is, and how a session of trials is read through a window."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from asrlib.experiments.sentence_run import TOO_LONG, SentenceRun
from asrlib.experiments.spans import SpanScorer
from asrlib.experiments.windows import window_of
from asrlib.stimuli.texts.columns import refuse_rows
from asrlib.stimuli.texts.histories import Branch, Sessions, Trial, branches
from asrlib.stimuli.texts.pieces import Pieces, Splitting
from asrlib.stimuli.texts.sentences import SKIP_THEM

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject
    from asrlib.subjects.rows import Tokens

_BRANCHES_AT_ONCE = 256  # off one window. The window is read again for the next ones, so that memory stays bounded


@dataclass(frozen=True)
class HistoryRun(SentenceRun):
    experiment: ClassVar[str] = "histories"
    method: ClassVar[int] = 1
    title: ClassVar[str] = "surprisal of {units} targets in sessions of trials"

    window: int | None = None
    least_context: int | None = None


class _Input(NamedTuple):
    """What the model reads for a trial: a stretch of its session's trunk, and then some tokens of its own."""

    session: int
    start: int
    stop: int
    own: Tokens = ()


class HistoryScorer(SpanScorer):
    """An input is spelt out only while it is scored, so memory does not grow with the length of the histories."""

    def __init__(self, run: HistoryRun, sessions: Sessions, subject: Subject, *, skip_long: bool = False) -> None:
        super().__init__(subject, bos=run.bos, word_boundary=run.word_boundary, parts=run.parts)
        self.window = window_of(subject, run.window, run.least_context, bos=run.bos)
        self.splitting = Splitting(run.parts, by_word=self.framing.sees_ahead)
        self.trunks: dict[int, Tokens] = {}
        self.inputs: list[_Input] = []  # for each row
        self.bundle_of: list[tuple[int, ...]] = []
        self.too_long: set[int] = set()
        self.pieces: list[Pieces] = []
        for session, trials in enumerate(sessions.sessions):
            self._add(session, trials)
        if not skip_long:
            items, (room, least) = sessions.items, self.window
            fault = f"the sentence does not fit into the window's {room:,} tokens beside {least:,} of its history"
            rows = items.table.index[np.isin(sessions.units, list(self.too_long))].tolist()
            refuse_rows(items.name, {fault: rows}, f"A lower `--least-context` leaves more room, and {SKIP_THEM}")
        self.take(self.pieces, max(each.stop - each.start + len(each.own) for each in self.inputs))

    def _add(self, session: int, trials: Sequence[Trial]) -> None:
        kept_start = side_branches = 0
        for trial, branch in zip(trials, branches(self.subject.tokenizer, trials, self.splitting), strict=True):
            self.trunks[session] = branch.trunk
            start = self.window.start_for(branch.first, branch.stop, kept_start)
            if trial.is_kept and start != kept_start:
                kept_start, side_branches = start, 0
            pieces = [each.within((), -start) for each in branch.targets]
            shown = self._input(session, branch, start)
            if branch.stop > start + self.window.room:
                self.too_long.update(range(len(self.pieces), len(self.pieces) + len(pieces)))
                pieces, shown = [Pieces((), [])] * len(pieces), _Input(session, 0, 0)
            if shown.own:
                side_branches += 1
            self.pieces += pieces
            self.inputs += [shown] * len(pieces)
            self.bundle_of += [(session, kept_start, side_branches // _BRANCHES_AT_ONCE)] * len(pieces)

    def _input(self, session: int, branch: Branch, start: int) -> _Input:
        """A causal model is blind to what follows a trial, so all that lie on the trunk share their window's input."""
        if self.framing.predicts_next and branch.lies_on_trunk:
            return _Input(session, start, min(start + self.window.room, len(branch.trunk)))
        return _Input(session, start, max(start, branch.fork), branch.own[max(0, start - branch.fork) :])

    def pieces_of(self, rows: Sequence[int]) -> list[Pieces]:
        inputs = {self.inputs[row] for row in rows}
        ids = {each: self.trunks[each.session][each.start : each.stop] + each.own for each in inputs}
        return [self.pieces[row]._replace(ids=ids[self.inputs[row]]) for row in rows]

    def bundles(self, rows: Sequence[int]) -> Iterator[tuple[list[int], int]]:
        if not self.framing.predicts_next:
            yield from super().bundles(rows)
            return
        for _, (*alike,) in groupby(rows, self.bundle_of.__getitem__):
            inputs = {self.inputs[row] for row in alike}
            yield alike, max(each.stop - each.start for each in inputs) + sum(len(each.own) for each in inputs)

    def score(self, rows: Sequence[int]) -> pd.DataFrame:
        scores = super().score(rows)
        scores.loc[scores["row"].isin(self.too_long), "surprisal_note"] = TOO_LONG
        return scores
