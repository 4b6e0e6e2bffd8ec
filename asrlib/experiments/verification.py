"""Checks stored runs: every file against its checksum, and a random sample against the model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from asrlib import outside
from asrlib.analysis.normalization import LOG_PROBABILITIES
from asrlib.errors import UserError
from asrlib.experiments import kept_tables, replication
from asrlib.experiments.cycles import Run, blocks_of
from asrlib.experiments.priming import cycle_scorer
from asrlib.experiments.probes import score_blocks
from asrlib.experiments.sentence_rows import SentenceRun, SentenceScorer
from asrlib.experiments.store import stored_runs
from asrlib.stimuli.npi import OUTSIDE_SETS, book_items
from asrlib.stimuli.ranking import THESIS
from asrlib.stimuli.sentences import Items
from asrlib.subjects.checkpoint import Checkpoint

if TYPE_CHECKING:
    from asrlib.subjects.base import Subject

TOLERANCE_BITS = 0.005
# In half precision another batching rounds otherwise. GPT-2's logits reach 300, where bfloat16 has steps of 2.
_ROUNDING_BITS = {"float32": 0, "float16": 0.5, "bfloat16": 4}
_CYCLES, _PROBES_A_CYCLE = 2, 3
_ROWS = 12


class Check(NamedTuple):
    run: str
    outcome: Literal["ok", "failed", "not checked"]
    detail: str


class _Intact(NamedTuple):
    """A stored run whose checksums hold."""

    name: str
    manifest: dict[str, Any]
    scores: pd.DataFrame

    def not_rescored(self, reason: UserError | str) -> Check:
        return Check(self.name, "not checked", f"Its checksums hold, but it was not scored again. {reason}")

    def compared(self, fresh: np.ndarray, kept: np.ndarray, what: str) -> Check:
        difference = np.where(np.isnan(fresh) & np.isnan(kept), 0, np.abs(fresh - kept)).max()
        detail = f"{fresh.size} {what} scored again; the largest difference is {difference:.5f} bits."
        if difference <= TOLERANCE_BITS:
            return Check(self.name, "ok", detail)
        if difference <= _ROUNDING_BITS[dtype := self.manifest["run"]["checkpoint"]["dtype"]]:
            return Check(self.name, "not checked", f"{detail} In {dtype}, another batching can explain that.")
        return Check(self.name, "failed", detail)


def verify(store: Path, seed: int, device: str = "auto") -> Iterator[Check]:
    if not (runs := stored_runs(store)):
        raise UserError(f"There is no stored run in {store}.")
    by_model: dict[Checkpoint, list[_Intact]] = {}
    for stored in runs:
        name = f"{stored.folder.parent.name}/{stored.folder.name}"
        try:
            intact = _Intact(name, stored.manifest(), stored.read())
        except UserError as error:
            yield Check(name, "failed", str(error))
            continue
        if intact.manifest["experiment"] == kept_tables.EXPERIMENT:
            yield intact.not_rescored("It is a table that its chapter computes as a whole.")
        else:
            by_model.setdefault(Checkpoint(**intact.manifest["run"]["checkpoint"]), []).append(intact)
    checker = _Checker(seed, device)
    for checkpoint, group in by_model.items():
        yield from checker.check_model(checkpoint, group)
    if (store / replication.FOLDER).is_dir():
        yield _check_archive_statistics(store / replication.FOLDER)


class _Checker:
    def __init__(self, seed: int, device: str) -> None:
        self.random, self.device = np.random.default_rng(seed), device
        self.download_failure = ""  # remembered, so that a download which hangs is waited for only once

    def check_model(self, checkpoint: Checkpoint, runs: list[_Intact]) -> Iterator[Check]:
        from asrlib.subjects.loading import load_checkpoint

        try:
            subject = load_checkpoint(checkpoint, self.device)
        except UserError as error:
            yield from (intact.not_rescored(error) for intact in runs)
        else:
            yield from (self._check(intact, subject) for intact in runs)

    def _check(self, intact: _Intact, subject: Subject) -> Check:
        run = intact.manifest["run"]
        if self.download_failure and (run.get("ranking") == THESIS or run.get("items") in OUTSIDE_SETS):
            return intact.not_rescored(self.download_failure)
        if subject.checkpoint.is_folder and intact.manifest["weights"] != subject.loaded_weights:
            return intact.not_rescored("The model's folder now holds other weights.")
        try:
            return (self._cycles if intact.manifest["experiment"] == Run.experiment else self._rows)(intact, subject)
        except UserError as error:
            if any(isinstance(cause, outside.UnreachableError) for cause in (error, error.__cause__)):
                self.download_failure = str(error)
            return intact.not_rescored(error)

    def _cycles(self, intact: _Intact, subject: Subject) -> Check:
        run, scores = Run.from_manifest(intact.manifest), intact.scores
        if run.ranking not in (None, THESIS):
            raise UserError("It rests on a mined ranking, which the store does not hold.")
        scorer = cycle_scorer(run, None, subject)
        blocks, sample = [], []
        for number in self.random.permutation(scores["cycle"].unique())[:_CYCLES].tolist():
            rows, cycle = scores[scores["cycle"] == number].reset_index(drop=True), scorer.draw(number)
            stimuli = scorer.stimuli({number: cycle})
            if not rows[stimuli.columns].equals(stimuli):
                return Check(intact.name, "failed", f"The stimuli of cycle {number} are not those of its seed.")
            each = [(primes, [probe]) for primes, probes in blocks_of(cycle) for probe in probes]
            chosen = self.random.choice(len(each), _PROBES_A_CYCLE, replace=False)
            blocks += [each[index] for index in chosen]
            sample.append(rows.loc[chosen, LOG_PROBABILITIES])
        fresh = score_blocks(subject, blocks, run.protocol, scorer.pause)
        return intact.compared(fresh.to_numpy(), pd.concat(sample).to_numpy(), "probabilities")

    def _rows(self, intact: _Intact, subject: Subject) -> Check:
        run = SentenceRun.from_manifest(intact.manifest)
        sample = intact.scores.iloc[self.random.permutation(len(intact.scores))[:_ROWS]]
        items = book_items(run.items)
        chosen = Items(items.name, items.table.iloc[sample["row"]], [items.targets[row] for row in sample["row"]])
        fresh = SentenceScorer(run, chosen, subject).score(range(len(sample)))
        return intact.compared(fresh["surprisal_bits"].to_numpy(), sample["surprisal_bits"].to_numpy(), "surprisals")


def _check_archive_statistics(folder: Path) -> Check:
    try:
        replication.read_statistics(folder)
    except UserError as error:
        return Check(folder.name, "failed", str(error))
    how = "`asrlib chapter replication -p recompute true` computes them anew."
    return Check(folder.name, "not checked", f"The statistics of the archive have their checksums. {how}")
