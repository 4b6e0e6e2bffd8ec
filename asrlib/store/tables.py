"""Keeps a whole table that is costly to compute, or that needs outside data, under its parameters."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from asrlib.errors import UserError, whole_number
from asrlib.files import paths, supervision
from asrlib.files.fingerprints import fingerprint
from asrlib.store.finding import find, stores_for
from asrlib.store.folders import Manifest, StoredRun, Unit, numbered, unnumbered
from asrlib.store.runs import Description, MisfitError, Run
from asrlib.subjects.machine import machine


@dataclass(frozen=True)
class TableRun(Run):
    experiment: ClassVar[str] = "table"
    unit: ClassVar[Unit] = "row"

    name: str
    parameters: dict[str, Any]
    method: int = field(default=1, kw_only=True)  # type: ignore[misc]  # each table has a method of its own

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> TableRun:
        return cls(manifest["name"], manifest["run"], method=manifest.get("method", 1))

    def to_manifest(self) -> Manifest:
        return {"experiment": self.experiment, "name": self.name, "run": self.parameters, "method": self.method}

    def stem(self) -> Path:
        return Path(self.name) / f"table_{fingerprint(self.parameters)[:12]}"

    def describe(self, manifest: Manifest) -> Description:
        plain = {name: value for name, value in self.parameters.items() if not isinstance(value, dict)}
        return Description(self.name, "table", plain)

    def keep(self, table: pd.DataFrame, store: Path, made_on: Mapping[str, Any]) -> StoredRun:
        stored = StoredRun(store / self.folder(self.to_manifest()))
        stored.add(numbered(table), self.unit, self.to_manifest(), made_on)
        return stored


def kept_table(
    name: str,
    parameters: Mapping[str, Any],
    compute: Callable[[], pd.DataFrame],
    device: str = "cpu",
    *,
    method: int = 1,
    fits: Callable[[pd.DataFrame], bool] = lambda _: True,
    even_if_quick: bool = False,
) -> pd.DataFrame:
    """The table from the user's store or the published one. If neither has it, `compute` makes it and it is kept.

    Args:
        name: Its folder in the store.
        parameters: All that it depends on, as numbers, text, lists and dicts.
        compute: Makes the table. A named index is kept as columns.
        device: Where `compute` works, for the record.
        method: Raise it whenever you change what `compute` does, or you will get the old table.
        fits: A test of the stored table against the present design. One that fails it is refused.
        even_if_quick: Lets a quick build read the published table too.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w .-]*", name):
        raise UserError(f"A kept table's name must be letters, digits, spaces and hyphens, not {name!r}.")
    try:
        run = TableRun(name, json.loads(json.dumps(dict(parameters))), method=whole_number("method", method, 1, 10**6))
    except (TypeError, ValueError) as error:
        raise UserError(f"The table {name} cannot be kept under these parameters: {error}") from error
    stores = stores_for(None)
    if found := find(run, [*reversed(stores), paths.published_store()] if even_if_quick else stores[::-1]):
        if not fits(table := _read(found[0])):
            raise MisfitError(
                f"The table in {found[0].folder} does not fit the present design. If you changed how it is computed, "
                "raise the `method` that kept_table is given."
            )
        return table
    supervision.claim_machine()
    table = compute()
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise UserError(f"The table {name} must be a DataFrame with some rows.")
    return _read(run.keep(table.reset_index(drop=not any(table.index.names)), stores[-1], machine(device)))


def _read(stored: StoredRun) -> pd.DataFrame:
    return unnumbered(stored.read())
