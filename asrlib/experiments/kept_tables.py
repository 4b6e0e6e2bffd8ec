"""Stores a whole table that is costly to compute, or that needs outside data, under its parameters."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from asrlib.experiments.provenance import hardware, library_versions
from asrlib.experiments.store import StoredRun, stores_for
from asrlib.stimuli.vocabulary import fingerprint

EXPERIMENT = "table"


def kept_table(
    name: str, parameters: Mapping[str, Any], compute: Callable[[], pd.DataFrame], device: str
) -> pd.DataFrame:
    """The table from the user's store or the published one. If neither has it, `compute` makes it on the device."""
    stores = stores_for(None)[::-1]
    folder = f"{name}/table_{fingerprint(parameters)[:12]}"
    places = [StoredRun(store / folder, read_only=store != stores[0], unit="row") for store in stores]
    if not any(place.exists() for place in places):
        from asrlib.subjects.loading import choose_device  # torch is slow to import, and a stored table needs none

        table = compute()
        description = {"experiment": EXPERIMENT, "name": name, "run": dict(parameters)}
        machine = {"hardware": hardware(str(choose_device(device))), "versions": library_versions()}
        places[0].add(table.assign(row=range(len(table))), description, machine)
    return next(place for place in places if place.exists()).read().drop(columns="row")
