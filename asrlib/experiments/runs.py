"""What every experiment shares: read the cycles or rows that are stored, score the rest, and store those."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

import pandas as pd
from tqdm import tqdm

from asrlib.experiments.sources import Source
from asrlib.experiments.store import Store, StoredRun, stores_for
from asrlib.experiments.workers import Crew, Scored, Scorer, Worker
from asrlib.stimuli.vocabulary import fingerprint
from asrlib.subjects.checkpoint import Checkpoint

if TYPE_CHECKING:
    from asrlib.subjects.base import Subject


class AnyRun(Protocol):
    """The parameters that a run is asked for by, as a dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    experiment: ClassVar[str]
    unit: ClassVar[Literal["cycle", "row"]]

    @classmethod
    def from_manifest(cls, manifest: dict[str, Any]) -> AnyRun: ...

    @property
    def label(self) -> str: ...

    def folder(self, weights: str) -> Path: ...


def run_folder(checkpoint: Checkpoint, label: str, identity: object, weights: str) -> Path:
    model = re.sub(r"[^\w.-]", "_", Path(checkpoint.model).name)
    return Path(model) / f"{label.replace('/', '-').replace(' ', '_')}_{fingerprint(identity)[:12]}_{weights}"


def without_defaults(options: Any) -> dict[str, object]:
    """A dataclass's fields for a run's identity. Defaults stay out, so that a new option moves no stored run."""
    values = asdict(options)
    return {field.name: values[field.name] for field in fields(options) if values[field.name] != field.default}


def stored_or_scored(
    run: AnyRun,
    source: Source,
    count: int,
    make_scorer: Callable[[Subject], Scorer],
    store: Store,
    scheduler: str | None = None,
) -> tuple[pd.DataFrame, Mapping[str, Any]]:
    """The first `count` units of the run, and its description."""
    stores = stores_for(store)
    found = _find(run, stores, source.weights or "*")
    # Where one name has stood for several sets of weights, only the model can tell which is meant.
    if len({stored.manifest()["weights"] for stored in found}) == 1:
        parts, missing = _read(found, count)
        if not missing:
            return _joined(parts, run), found[0].manifest()

    with _crew(source, make_scorer, scheduler) as crew:
        description = {"experiment": run.experiment, "run": asdict(run), **crew.describe()}
        parts, missing = _read(_find(run, stores, description["weights"]), count)
        target = StoredRun(stores[-1] / run.folder(description["weights"]), unit=run.unit) if stores else None
        label = f"Scoring {Path(source.checkpoint.model).name} {run.label}"
        for scores, machine in _with_progress(crew, missing, label, run.unit):
            parts.append(scores)
            if target:
                target.add(scores, description, machine)
    return _joined(parts, run), description


def _crew(
    source: Source, make_scorer: Callable[[Subject], Scorer], scheduler: str | None
) -> AbstractContextManager[Crew]:
    if scheduler is None:
        return nullcontext(Worker(source, make_scorer))
    from asrlib.experiments.cluster import cluster

    return cluster(scheduler, source, make_scorer)


def _with_progress(crew: Crew, units: Sequence[int], label: str, unit: str) -> Iterator[Scored]:
    if not units:
        return
    with tqdm(total=len(units), desc=label, unit=unit, leave=None) as progress:
        for scores, machine in crew.score_all(units):
            yield scores, machine
            progress.update(scores[unit].nunique())


def _find(run: AnyRun, stores: list[Path], weights: str) -> list[StoredRun]:
    candidates = (
        StoredRun(folder, read_only=store != stores[-1], unit=run.unit)
        for store in stores
        for folder in sorted(store.glob(str(run.folder(weights))))
    )
    return [stored for stored in candidates if stored.exists() and run.from_manifest(stored.manifest()) == run]


def _read(found: list[StoredRun], count: int) -> tuple[list[pd.DataFrame], list[int]]:
    """What these folders hold of the first `count` units, and the units that they lack."""
    parts, missing = [], set(range(count))
    for stored in found:
        scores = stored.read()
        parts.append(scores[scores[stored.unit].isin(missing)])
        missing.difference_update(scores[stored.unit].unique().tolist())
    return parts, sorted(missing)


def _joined(parts: list[pd.DataFrame], run: AnyRun) -> pd.DataFrame:
    return pd.concat(parts).sort_values(run.unit, kind="stable", ignore_index=True)
