"""What every experiment shares: read the cycles or rows that are stored, score the rest, and store those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from asrlib.files import paths, supervision
from asrlib.store.finding import Store, find, folders_like, stores_for
from asrlib.store.folders import Manifest, StoredRun
from asrlib.store.runs import MisfitError, ModelRun, run_of
from asrlib.store.sources import Source
from asrlib.store.workers import Crew, MakeScorer, Scored, Worker
from asrlib.subjects import corrections

KEY = "key"


def stored_or_scored(
    run: ModelRun,
    source: Source,
    count: int,
    make_scorer: MakeScorer,
    store: Store,
    *,
    scheduler: str | None = None,
    keys: Sequence[str] | None = None,
) -> tuple[pd.DataFrame, Manifest]:
    """The first `count` units of the run, and its description.

    `keys` name the input of each row, so that a row which a like run holds is not scored again.
    """
    stores = stores_for(store) if source.storable else []
    if found := _known_without_the_model(run, source, stores):
        parts, missing = _read(run, found, count)
        if not missing:
            return _joined(parts, run), found[0].manifest()

    if source.storable:
        supervision.claim_machine()
    with _crew(run, source, make_scorer, scheduler) as crew:
        description = run.to_manifest() | crew.describe() | {"keyed": bool(keys)}
        parts, missing = _read(run, [each for each in find(run, stores) if _same_model(each, description)], count)
        target = StoredRun(stores[-1] / run.folder(description)) if stores else None

        def keep(scored: Iterator[Scored]) -> None:
            for scores, machine in scored:
                if keys:
                    scores[KEY] = [keys[row] for row in scores[run.unit]]
                parts.append(scores)
                missing.difference_update(scores[run.unit].tolist())
                if target:
                    target.add(scores, run.unit, description, machine)

        if missing:
            if keys:
                keep(_from_like_runs(run, description, stores, pd.Series({row: keys[row] for row in missing})))
            keep(_with_progress(run, crew, sorted(missing)))
            if target:
                target.tidy(run.unit)
    return _joined(parts, run), description


def _known_without_the_model(run: ModelRun, source: Source, stores: list[Path]) -> list[StoredRun]:
    """The run's folders, unless its name has stood for several sets of weights: then only the model can choose."""
    manifests = {stored: stored.manifest() for stored in find(run, stores)}
    found = [stored for stored, manifest in manifests.items() if source.weights in (None, manifest["weights"])]
    # A run that records no method may lack a correction that its model needs. Those that came with the book do not.
    with_the_book = paths.installed_book() / "book" / "scores"
    doubtful = any("method" not in manifests[each] and not (with_the_book / each.name).is_dir() for each in found)
    if doubtful and (outline := source.outline()) is not None:
        found = [each for each in found if corrections.has_all(manifests[each], corrections.needed(outline, run))]
    models = {(manifests[each]["weights"], *manifests[each].get("corrections", [])) for each in found}
    return found if len(models) == 1 else []


def _same_model(stored: StoredRun, description: Manifest) -> bool:
    manifest = stored.manifest()
    return manifest["weights"] == description["weights"] and corrections.has_all(manifest, description["corrections"])


def _from_like_runs(run: ModelRun, description: Manifest, stores: list[Path], wanted: pd.Series) -> Iterator[Scored]:
    """What other runs hold of the `wanted` keys, numbered as this run numbers them."""
    for stored in folders_like(f"{run.stem().parent}/{run.label}_*_{description['weights']}", stores):
        manifest = stored.manifest()
        alike = manifest.get("keyed") and manifest["method"] == run.method and _same_model(stored, description)
        if len(wanted) and alike and (other := run_of(manifest)) and run.shares_rows_with(other):
            held = run.served(stored.read()).drop(columns=run.unit).drop_duplicates(KEY)
            if len(rows := wanted.rename(KEY).rename_axis(run.unit).reset_index().merge(held, on=KEY)):
                wanted = wanted.drop(rows[run.unit])
                first, *others = manifest["scored_with"]
                yield rows, first
                yield from ((rows.iloc[:0].copy(), machine) for machine in others)  # so that they go on record too


def _crew(
    run: ModelRun, source: Source, make_scorer: MakeScorer, scheduler: str | None
) -> AbstractContextManager[Crew]:
    if scheduler is None:
        return nullcontext(Worker(run, source, make_scorer))
    from asrlib.store.cluster import cluster

    return cluster(scheduler, run, source, make_scorer)


def _with_progress(run: ModelRun, crew: Crew, units: Sequence[int]) -> Iterator[Scored]:
    if not units:
        return
    label = f"Scoring {Path(run.checkpoint.model).name} {run.label}"
    with tqdm(total=len(units), desc=label, unit=run.unit, leave=None) as progress:
        for scores, machine in crew.score_all(units):
            yield scores, machine
            progress.update(scores[run.unit].nunique())


def _read(run: ModelRun, found: list[StoredRun], count: int) -> tuple[list[pd.DataFrame], set[int]]:
    """What these folders hold of the first `count` units, and the units that they lack."""
    parts, missing = [], set(range(count))
    for stored in found:
        scores = run.served(stored.read(below=count))
        try:
            run.check_rows(scores)
        except MisfitError as error:
            raise MisfitError(
                f"The run in {stored.folder} does not fit its design: {error} If you changed the experiment, raise "
                f"`method` in the class {type(run).__name__}."
            ) from error
        parts.append(scores[scores[run.unit].isin(missing)])
        missing.difference_update(scores[run.unit].unique().tolist())
    return parts, missing


def _joined(parts: list[pd.DataFrame], run: ModelRun) -> pd.DataFrame:
    return pd.concat(parts).drop(columns=KEY, errors="ignore").sort_values(run.unit, kind="stable", ignore_index=True)
