"""Who does the scoring: one loaded model here, or a crew of them on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from asrlib.store.folders import Manifest
from asrlib.store.runs import ModelRun
from asrlib.store.sources import Source, version_of
from asrlib.subjects import corrections
from asrlib.subjects.machine import machine
from asrlib.subjects.snapshots import UNKNOWN

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

Scored = tuple[pd.DataFrame, Mapping[str, Any]]  # scores, and the machine that made them


class Scorer(Protocol):
    """Scores any units (cycles or rows) of one run."""

    path: str

    @property
    def details(self) -> Mapping[str, Any]:
        """Further fields of the manifest."""

    def chunks(self, units: Sequence[int], /) -> Iterator[Sequence[int]]: ...

    def score(self, units: Sequence[int], /) -> pd.DataFrame: ...


MakeScorer = Callable[["Subject"], Scorer]


class Crew(Protocol):
    def describe(self) -> Manifest: ...

    def score_all(self, units: Sequence[int]) -> Iterator[Scored]: ...


class Worker:
    def __init__(self, run: ModelRun, source: Source, make_scorer: MakeScorer) -> None:
        subject = source.load()
        self.version = source.loaded
        if source.storable and not source.loaded and (just_loaded := version_of(subject)):
            self.version = just_loaded[1]
        self.scorer = make_scorer(subject)
        self.corrections = corrections.needed(subject, run)
        self.machine = {"path": self.scorer.path} | machine(subject.device)

    def describe(self) -> Manifest:
        """The model's fields of the manifest. If `weights` is None, its scores belong in no store."""
        corrected = {"corrections": self.corrections, "checked": list(corrections.KNOWN)}
        return {**(self.version or {"weights": None, **UNKNOWN}), **self.scorer.details, **corrected}

    def score_all(self, units: Sequence[int]) -> Iterator[Scored]:
        return ((self.scorer.score(chunk), self.machine) for chunk in self.scorer.chunks(units))
