"""Checks stored runs: every file against its checksum, and a random sample against the model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from asrlib.errors import UserError
from asrlib.files import outside
from asrlib.store.finding import stored_runs
from asrlib.store.folders import StoredRun
from asrlib.store.runs import MisfitError, ModelRun, Rescored, run_of
from asrlib.subjects import corrections
from asrlib.subjects.checkpoint import Checkpoint

if TYPE_CHECKING:
    from asrlib.subjects.network import NetworkSubject

TOLERANCE_BITS = 0.005
# In half precision another batching rounds otherwise. GPT-2's logits reach 300, where bfloat16 has steps of 2.
_ROUNDING_BITS = {"float16": 0.5, "bfloat16": 4}
# Two processors may err in opposite directions, and each by twice the most that a sample shows.
_ERRORS_ALLOWED = 4
_SAMPLE_FOR_ROUNDING = 32  # times the usual one


class Check(NamedTuple):
    run: str
    outcome: Literal["ok", "failed", "not checked"]
    detail: str


def verify(store: Path, seed: int, device: str = "auto") -> Iterator[Check]:
    """A check for each run. Only the kinds of run that have been imported are scored again."""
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

    seeds = np.random.default_rng(seed)
    with outside.waiting_once():
        for checkpoint, group in by_model.items():
            try:
                subject = load_checkpoint(checkpoint, device)
            except UserError as error:
                yield from (_not_rescored(stored, error) for stored, _ in group)
            else:
                yield from (_check(stored, run, subject, int(seeds.integers(2**32))) for stored, run in group)
                del subject  # before the next one is loaded


def _not_rescored(stored: StoredRun, reason: UserError | str) -> Check:
    return Check(stored.name, "not checked", f"Its checksums hold, but it was not scored again. {reason}")


def _check(stored: StoredRun, run: ModelRun, subject: NetworkSubject, seed: int) -> Check:
    manifest, scores = stored.manifest(), stored.read()
    if subject.checkpoint.is_folder and manifest["weights"] != subject.loaded_weights:
        return _not_rescored(stored, "The model's folder now holds other weights.")
    wanted = corrections.needed(subject, run)
    if manifest.get("method", 1) != run.method or (
        "method" not in manifest and not corrections.has_all(manifest, wanted)
    ):
        return _not_rescored(stored, "It was made by another version of the method, and is not served.")

    def rescored(scale: int) -> Rescored:
        return run.rescore(subject, scores, np.random.default_rng(seed), scale)

    try:
        run.check_rows(scores)
        fresh, kept, what = rescored(1)
    except MisfitError as error:
        return Check(stored.name, "failed", str(error))
    except UserError as error:
        return _not_rescored(stored, error)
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
