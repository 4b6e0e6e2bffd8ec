"""Which stores there are, and which of their folders hold a run."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.store.csv_tables import CsvTable, csv_tables
from asrlib.store.folders import MANIFEST, StoredRun
from asrlib.store.runs import Run

Store = str | os.PathLike[str] | bool | None  # a folder, False for none at all, or else the user's own


def stores_for(store: Store) -> list[Path]:
    """The stores to read, in order. The last one takes the new scores."""
    if store is False:
        return []
    if not isinstance(store, str | os.PathLike | bool | None):
        raise UserError(f"The store must be a folder, None for your own or False for none, not {store!r}.")
    stores = paths.stores_to_read(Path(store).expanduser() if store and store is not True else None)
    if stores[-1].is_file():
        raise UserError(f"The store {stores[-1]} is a file. Name a folder.")
    return stores


def stored_runs(store: Path, experiment: str | None = None) -> list[StoredRun]:
    runs = [*folders_like("*/*", [store]), *csv_tables(store)]
    return [run for run in runs if experiment is None or run.manifest()["experiment"] == experiment]


def find(run: Run, stores: Sequence[Path]) -> list[StoredRun]:
    """The run's folders, for any weights."""
    older = (table for store in stores for table in csv_tables(store, glob.escape(run.stem().parent.name)))
    candidates = [*folders_like(run.pattern(), stores), *older]
    return [stored for stored in candidates if _holds(stored, run)]


def _holds(stored: StoredRun, run: Run) -> bool:
    try:
        return run.is_run_of(stored.manifest())
    except UserError:
        if isinstance(stored, CsvTable) or stored.folder.name.startswith(run.stem().name):
            raise
        return False  # one run's damage stops no other


def folders_like(pattern: str, stores: Sequence[Path]) -> list[StoredRun]:
    return [StoredRun(path.parent) for store in stores for path in sorted(store.glob(f"{pattern}/{MANIFEST}"))]
