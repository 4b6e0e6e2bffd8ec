"""Keeps scores on disk: a folder a run, with Parquet blocks and a manifest.

A block is written under a new name, and the manifest that lists it then replaces the old one in one step. Whenever
the writer dies, the manifest names complete files only.
"""

import hashlib
import io
import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from filelock import FileLock

from asrlib import paths
from asrlib.errors import UserError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_BLOCK_CYCLES = 128  # adding cycles rewrites one block, so its cost does not grow with the run
_BLOCK_ROWS = 8192

Store = str | os.PathLike[str] | Literal[False] | None  # a folder, none at all, or the user's own


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    read_only: bool = False
    unit: Literal["cycle", "row"] = "cycle"  # the column that numbers what is added

    def exists(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    def manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            version = int(manifest["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(MANIFEST) from error
        if version > FORMAT_VERSION:
            raise UserError(
                f"The run in {self.folder} has store format {version}, and this asrlib reads up to format "
                f"{FORMAT_VERSION}. Upgrade asrlib."
            )
        if manifest.pop("checksum", None) != _checksum(manifest):
            raise self._damaged(MANIFEST)
        return manifest

    def cycles(self) -> int:
        return unit_count(self.manifest(), "cycle")

    def read(self) -> pd.DataFrame:
        with self._lock():
            return pd.concat(map(self._read_block, self.manifest()["blocks"].values()), ignore_index=True)

    def add(self, scores: pd.DataFrame, description: Mapping[str, Any], scorer: Mapping[str, Any]) -> None:
        """Add the units that the run lacks. `description` says what the run is, `scorer` what scored these units."""
        block_size = _BLOCK_CYCLES if self.unit == "cycle" else _BLOCK_ROWS
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._lock():
                empty = {"format": FORMAT_VERSION, **description, "scored_with": [], "blocks": {}}
                manifest = self.manifest() if self.exists() else empty
                for number, rows in scores.groupby(scores[self.unit] // block_size):
                    self._extend_block(manifest["blocks"], f"{number:04d}", rows)
                if scorer not in manifest["scored_with"]:
                    manifest["scored_with"].append(scorer)
                text = json.dumps({**manifest, "checksum": _checksum(manifest)}, indent=1, ensure_ascii=False)
                self._write(MANIFEST, f"{text}\n".encode())
                listed = {block["file"] for block in manifest["blocks"].values()}
                for path in self.folder.glob(f"{self.unit}s-*.parquet"):
                    if path.name not in listed:
                        path.unlink()
        except OSError as error:
            raise UserError(
                f"Cannot store scores in {self.folder}: {error.strerror}. What was stored so far is intact."
            ) from error

    def _extend_block(self, blocks: dict[str, Any], number: str, rows: pd.DataFrame) -> None:
        if number in blocks:
            stored = self._read_block(blocks[number])
            rows = pd.concat([stored, rows[~rows[self.unit].isin(stored[self.unit])]])
        content = rows.sort_values(self.unit, kind="stable").to_parquet(index=False, compression="zstd")
        digest = hashlib.sha256(content).hexdigest()
        name = f"{self.unit}s-{number}-{digest[:8]}.parquet"
        self._write(name, content)
        blocks[number] = {"file": name, "sha256": digest, f"{self.unit}s": int(rows[self.unit].nunique())}

    def _read_block(self, block: Mapping[str, Any]) -> pd.DataFrame:
        path = self.folder / block["file"]
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != block["sha256"]:
            raise self._damaged(block["file"])
        return pd.read_parquet(io.BytesIO(content))

    def _write(self, name: str, content: bytes) -> None:
        unfinished = self.folder / ".unfinished"
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self.folder / name)

    def _lock(self) -> AbstractContextManager[object]:
        writable = not self.read_only and os.access(self.folder, os.W_OK)
        return FileLock(self.folder / ".lock") if writable else nullcontext()

    def _damaged(self, name: str) -> UserError:
        return UserError(
            f"{self.folder / name} is missing, cut short or altered. Restore it, or delete its folder to score "
            "that run again."
        )


def unit_count(manifest: Mapping[str, Any], unit: str) -> int:
    return sum(block.get(f"{unit}s", 0) for block in manifest["blocks"].values())


def stored_runs(store: Path, experiment: str | None = None) -> list[StoredRun]:
    runs = [StoredRun(path.parent, read_only=True) for path in sorted(store.glob(f"*/*/{MANIFEST}"))]
    return [run for run in runs if experiment is None or run.manifest()["experiment"] == experiment]


def stores_for(store: Store) -> list[Path]:
    """The stores to read, in order. The last one takes the new scores."""
    if store is False:
        return []
    stores = paths.stores_to_read(Path(store).expanduser() if store else None)
    if stores[-1].is_file():
        raise UserError(f"The store {stores[-1]} is a file. Name a folder.")
    return stores


def _checksum(manifest: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
