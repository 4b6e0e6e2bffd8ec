"""Who does the scoring: one loaded model here, or a crew of them on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from asrlib.store.folders import Manifest
from asrlib.store.runs import ModelRun
from asrlib.store.sources import Source
from asrlib.subjects import corrections
from asrlib.subjects.machine import machine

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
        self.checkpoint, self.weights = source.checkpoint, source.weights or getattr(subject, "loaded_weights", "")
        self.scorer = make_scorer(subject)
        self.corrections = corrections.needed(subject, run)
        self.machine = {"path": self.scorer.path} | machine(subject.device)

    def describe(self) -> Manifest:
        """The model's fields of the manifest."""
        model = {"weights": self.weights, "commit": self.checkpoint.commit()}
        return {**model, **self.scorer.details, "corrections": self.corrections}

    def score_all(self, units: Sequence[int]) -> Iterator[Scored]:
        return ((self.scorer.score(chunk), self.machine) for chunk in self.scorer.chunks(units))
