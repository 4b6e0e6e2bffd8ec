"""Checks stored runs: every file against its checksum, and a random sample against the model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

import numpy as np
import pandas as pd

from asrlib.errors import UserError
from asrlib.files import outside
from asrlib.store import notes
from asrlib.store.finding import find, stored_runs, stores_for
from asrlib.store.folders import DamagedError, StoredRun
from asrlib.store.runs import MisfitError, ModelRun, Rescored, run_of
from asrlib.store.scoring import asked_by
from asrlib.store.workers import Scorer
from asrlib.subjects import corrections, snapshots
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from asrlib.subjects.protocol import Subject

if TYPE_CHECKING:
    from asrlib.subjects.network import NetworkSubject

TOLERANCE_BITS = 0.005
# In half precision another batching rounds otherwise. GPT-2's logits reach 300, where bfloat16 has steps of 2.
_ROUNDING_BITS = {"float16": 0.5, "bfloat16": 4}
# Two processors may err in opposite directions, and each by twice the most that a sample shows.
_ERRORS_ALLOWED = 4
_SAMPLE_FOR_ROUNDING = 32  # times the usual one
_ROWS_RESCORED = 12

_Rescore = Callable[[Subject, pd.DataFrame, np.random.Generator, int], Rescored]


class Check(NamedTuple):
    run: str
    outcome: Literal["ok", "failed", "not checked"]
    detail: str


def verify(store: Path, seed: int, device: str = "auto", folders: Sequence[Path] = ()) -> Iterator[Check]:
    """A check for each run. Only the kinds of run that have been imported are scored again.

    `folders` hold models that are no longer where this machine scored them.
    """
    if not (runs := stored_runs(store)):
        raise UserError(f"There is no stored run in {store}.")
    by_model: dict[Checkpoint, list[tuple[StoredRun, ModelRun]]] = {}
    for stored in runs:
        try:
            run, _ = run_of(stored.manifest()), stored.read()
        except UserError as error:
            yield Check(stored.name, "failed", str(error))
            continue
        if isinstance(run, ModelRun):
            by_model.setdefault(run.checkpoint, []).append((stored, run))
        else:
            yield _not_rescored(stored, "Its chapter computes it as a whole." if run else "Its kind is not known here.")

    from asrlib.subjects.loading import load_checkpoint

    seeds, given = np.random.default_rng(seed), [name_checkpoint(folder.absolute()) for folder in folders]
    with outside.waiting_once():
        for checkpoint, group in by_model.items():
            try:
                subject = load_checkpoint(located(checkpoint, given, [stored for stored, _ in group]), device)
            except UserError as error:
                yield from (_not_rescored(stored, error) for stored, _ in group)
            else:
                for stored, run in group:
                    yield _check(stored, run, subject, run.rescore, int(seeds.integers(2**32)))
                del subject  # before the next one is loaded


def verify_experiment(experiment: Callable[[], object], seed: int) -> Iterator[Check]:
    """A check for each folder of the run that an experiment asks for, against the stimuli that it reads."""
    asked = asked_by(experiment)
    if not (found := find(asked.run, stores_for(asked.store))):
        raise UserError(
            f"No run of {asked.source.given.model} is stored for these stimuli and options. Repeat the command just as "
            "it was when it scored them."
        )
    subject = cast("NetworkSubject", asked.source.load())
    rescore = partial(_rescore_with, asked.make_scorer(subject))
    for stored in found:
        try:
            yield _check(stored, asked.run, subject, rescore, seed)
        except DamagedError as error:
            yield Check(stored.name, "failed", str(error))


def _rescore_with(
    scorer: Scorer, _: Subject, scores: pd.DataFrame, random: np.random.Generator, scale: int
) -> Rescored:
    if hasattr(scorer, "rescore"):  # it takes a sample within a cycle
        return scorer.rescore(scores, random, scale)
    rows = sorted(random.permutation(scores["row"].unique())[: _ROWS_RESCORED * scale].tolist())
    fresh, kept = scorer.score(rows).select_dtypes("floating"), scores[scores["row"].isin(rows)]
    if len(fresh) != len(kept):
        raise MisfitError(f"It holds {len(kept)} values where the stimuli have {len(fresh)}.")
    return Rescored(fresh.to_numpy(float), kept[fresh.columns].to_numpy(float), "values")


def located(checkpoint: Checkpoint, given: Sequence[Checkpoint], runs: Sequence[StoredRun]) -> Checkpoint:
    """With the path of a folder that has the model's digest: a given one, or the one that it was scored in."""
    if not (checkpoint.is_folder and checkpoint.can_be_loaded):
        return checkpoint
    recorded = (stored.manifest()["run"]["checkpoint"]["model"] for stored in runs)
    places = dict.fromkeys([notes.recall(["folder", checkpoint.revision]), *recorded])
    for folder in chain(given, (name_checkpoint(place) for place in places if place and Path(place).is_dir())):
        if folder.revision == checkpoint.revision:
            return replace(checkpoint, model=folder.model)
    raise UserError(f"The folder {checkpoint.model} has moved or changed. Say where it is with --model FOLDER.")


def _not_rescored(stored: StoredRun, reason: UserError | str) -> Check:
    return Check(stored.name, "not checked", f"Its checksums hold, but it was not scored again. {reason}")


def _check(stored: StoredRun, run: ModelRun, subject: NetworkSubject, rescore: _Rescore, seed: int) -> Check:
    manifest, scores = stored.manifest(), run.served(stored.read())
    recorded, loaded = snapshots.completed(manifest, run.checkpoint), subject.state.snapshot
    # Within one commit, other weights would be a fault, which scoring shows.
    other_weights = manifest["weights"] != subject.loaded_weights and manifest["commit"] != loaded["commit"]
    if other_weights or (recorded.get("files") and not snapshots.same_files(recorded, loaded)):
        return _not_rescored(stored, "The model now has other weights or files, so the run is not served.")
    corrected = corrections.has_all(manifest, corrections.needed(subject, run))
    if manifest.get("method", 1) != run.method or not corrected or scores.empty:
        return _not_rescored(stored, "It was made by another version of the method, and is not served.")

    def rescored(scale: int) -> Rescored:
        return rescore(subject, scores, np.random.default_rng(seed), scale)

    try:
        run.check_rows(scores)
        fresh, kept, what = rescored(1)
    except MisfitError as error:
        return Check(stored.name, "failed", str(error))
    except outside.UnreachableError as error:
        return _not_rescored(stored, error)
    except UserError as error:
        return _not_rescored(stored, f"{error} Put `verify` before the command that scored it.")
    difference = _largest_difference(fresh, kept)
    detail = f"{fresh.size} {what} scored again; the largest difference is {difference:.5f} bits."
    if difference <= TOLERANCE_BITS:
        return Check(stored.name, "ok", detail)
    if rounding := _ROUNDING_BITS.get(dtype := run.checkpoint.dtype):
        if difference <= rounding:
            return Check(stored.name, "not checked", f"{detail} In {dtype}, another batching can explain that.")
        return Check(stored.name, "failed", detail)

    single = rescored(_SAMPLE_FOR_ROUNDING).fresh
    try:
        with subject.in_float64():
            error_bits = _largest_difference(single, rescored(_SAMPLE_FOR_ROUNDING).fresh)
    except (RuntimeError, UserError):  # an architecture that has no float64, or no room for it
        return Check(stored.name, "failed", f"{detail} The model's own rounding could not be measured.")
    detail += f" On {single.size} {what}, the model's float32 lies up to {error_bits:.5f} bits from its float64."
    return Check(stored.name, "ok" if difference <= _ERRORS_ALLOWED * error_bits else "failed", detail)


def _largest_difference(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.where(np.isnan(first) & np.isnan(second), 0, np.abs(first - second)).max())
