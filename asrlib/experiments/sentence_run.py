"""What a surprisal run is, and how its sentences become rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd

from asrlib.errors import UserError
from asrlib.experiments.spans import OVERHANG, UNKNOWN, SpanScorer
from asrlib.files.fingerprints import fingerprint
from asrlib.stimuli.texts.columns import refuse_rows
from asrlib.stimuli.texts.pieces import Pieces, Splitting, split_targets
from asrlib.stimuli.texts.sentences import RESULT_COLUMNS, SKIP_THEM, Items
from asrlib.store.folders import Manifest, Unit
from asrlib.store.runs import Description, ModelRun, Rescored, Run, without_defaults
from asrlib.subjects.checkpoint import Checkpoint

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

TOO_LONG = "not scored: the sentence is too long for the model"
_ROWS_RESCORED = 12
_UNKNOWN_WITH_A_VALUE = "the model sees its unknown token in the target"  # the note of some stored rows

# Each gives the sentences of a stored run by its `items`, or None. A study adds one, so that its runs can be verified.
ITEM_SOURCES: list[Callable[[str], Items | None]] = []


def among(sets: Callable[[], Mapping[str, Items]]) -> Callable[[str], Items | None]:
    """A source of items that looks for a run's fingerprint in these sets."""
    return lambda name: next((items for items in sets().values() if fingerprint(items.targets) == name), None)


@dataclass(frozen=True)
class SentenceRun(ModelRun):
    experiment: ClassVar[str] = "surprisal"
    unit: ClassVar[Unit] = "row"
    method: ClassVar[int] = 1
    title: ClassVar[str] = "surprisal of {units} sentences"

    items: str  # a fingerprint of the sentences and their targets, or the name of a pinned outside set
    bos: bool = True
    word_boundary: bool = False
    # Whether a whole sentence is in a script without spaces. It follows from the items, and so is not recorded.
    unspaced: bool = field(default=False, compare=False, kw_only=True)
    # Whether the targets are regions or words, and so count a token that they share once. That changes few rows, so
    # such a run has the name of the run of mere targets, takes all other rows from it, and keeps its own beside it.
    parts: bool = field(default=False, compare=False, kw_only=True)

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Self:
        return cls(**manifest["run"] | {"checkpoint": Checkpoint(**manifest["run"]["checkpoint"])})

    @property
    def label(self) -> str:
        return self.experiment

    def identity(self) -> object:
        return without_defaults(replace(self, unspaced=False, parts=False))

    def to_manifest(self) -> Manifest:
        manifest = super().to_manifest()
        del manifest["run"]["unspaced"]
        return manifest

    def folder(self, manifest: Manifest) -> Path:
        folder, stem = super().folder(manifest), self.stem().name
        return folder.with_name(folder.name.replace(stem, f"{stem}-parts")) if self.parts else folder

    def is_run_of(self, manifest: Manifest) -> bool:
        return super().is_run_of(manifest) and (self.parts or not manifest["run"].get("parts"))

    def shares_rows_with(self, other: Run) -> bool:
        if not isinstance(other, SentenceRun) or (other.parts and not self.parts):
            return False
        return replace(other, items=self.items) == self

    def served(self, scores: pd.DataFrame) -> pd.DataFrame:
        notes = scores["surprisal_note"].astype("str")
        unknown = notes.str.contains(_UNKNOWN_WITH_A_VALUE, regex=False)
        scores = scores.assign(
            surprisal_bits=scores["surprisal_bits"].mask(unknown),
            surprisal_tokens=scores["surprisal_tokens"].mask(unknown, 0),
            surprisal_note=notes.str.replace(_UNKNOWN_WITH_A_VALUE, UNKNOWN),
        )
        return scores[~notes.str.contains(OVERHANG, regex=False)] if self.parts else scores

    def describe(self, manifest: Manifest) -> Description:
        return self.described_as(manifest, self.title, without_defaults(self))

    def rescore(self, subject: Subject, scores: pd.DataFrame, random: np.random.Generator, scale: int) -> Rescored:
        if not (items := next(filter(None, (source(self.items) for source in ITEM_SOURCES)), None)):
            raise UserError("It rests on sentences that the store does not hold.")
        sample = scores.iloc[random.permutation(len(scores))[: _ROWS_RESCORED * scale]]
        chosen = Items(items.name, items.table.iloc[sample["row"]], [items.targets[row] for row in sample["row"]])
        fresh = SentenceScorer(self, chosen, subject).score(range(len(sample)))
        return Rescored(fresh["surprisal_bits"].to_numpy(), sample["surprisal_bits"].to_numpy(), "surprisals")


class SentenceScorer(SpanScorer):
    """Scores any rows of one table. `labels` are columns of the table that are stored beside the scores."""

    def __init__(
        self, run: SentenceRun, items: Items, subject: Subject, labels: Sequence[str] = (), *, skip_long: bool = False
    ) -> None:
        super().__init__(subject, bos=run.bos, word_boundary=run.word_boundary, parts=run.parts)
        self.labels = items.table[list(labels)]
        pieces = list(split_targets(subject.tokenizer, items.targets, Splitting(run.parts, self.framing.sees_ahead)))
        room = subject.max_length - self.added
        self.too_long = {row for row, each in enumerate(pieces) if len(each.ids) > room}
        if not skip_long:
            fault = f"the sentence has more than the {room:,} tokens that the model can take"
            refuse_rows(items.name, {fault: items.table.index[sorted(self.too_long)].tolist()}, SKIP_THEM)
        pieces = [Pieces((), []) if row in self.too_long else each for row, each in enumerate(pieces)]
        self.take(pieces, max(len(each.ids) for each in pieces))

    def score(self, rows: Sequence[int]) -> pd.DataFrame:
        scores = super().score(rows)
        scores.loc[scores["row"].isin(self.too_long), "surprisal_note"] = TOO_LONG
        return scores[["row"]].join([self.labels.iloc[list(rows)].reset_index(drop=True), scores[RESULT_COLUMNS]])
