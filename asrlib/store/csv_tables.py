"""Opens the tables that are kept as CSV files beside a `sources.json`, as if they were stored runs."""

import hashlib
import io
import json
from pathlib import Path

import pandas as pd

from asrlib.store.folders import DamagedError, Manifest, StoredRun, numbered

_SOURCES = "sources.json"


class CsvTable(StoredRun):
    """Its `folder` is the file."""

    def exists(self) -> bool:
        return self.folder.is_file()

    def manifest(self) -> Manifest:
        try:
            sources = json.loads(self.folder.with_name(_SOURCES).read_bytes())
            machine = {"hardware": sources["replayed_with"]["hardware"], "versions": sources["versions"]}
            block = {"file": self.folder.name, "sha256": sources["tables"][self.folder.stem]}
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(self.folder.with_name(_SOURCES)) from error
        described = {"experiment": "table", "name": self.folder.parent.name, "run": {"table": self.folder.stem}}
        return described | {"scored_with": [machine], "blocks": {"0000": block}}

    def read(self, below: int | None = None) -> pd.DataFrame:
        content = self.folder.read_bytes().replace(b"\r\n", b"\n")  # as Git may have checked it out
        if hashlib.sha256(content).hexdigest() != self.manifest()["blocks"]["0000"]["sha256"]:
            raise DamagedError(self.folder)
        return numbered(pd.read_csv(io.BytesIO(content))).iloc[:below]


def csv_tables(store: Path, name: str = "*") -> list[StoredRun]:
    folders = (sources.parent for sources in sorted(store.glob(f"{name}/{_SOURCES}")))
    return [CsvTable(file) for folder in folders for file in sorted(folder.glob("*.csv"))]
