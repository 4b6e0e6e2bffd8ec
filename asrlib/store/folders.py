"""Keeps scores on disk: a folder a run, with Parquet blocks and a manifest.

A block is written under a new name, and the manifest that lists it then replaces the old one in one step. Whenever
the writer dies, the manifest names complete files only. Each save adds a small block, and the blocks of one shelf of
units are merged when it is full or the run ends, so that no row is written more than twice.
"""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from filelock import FileLock

from asrlib.errors import UserError
from asrlib.files import supervision
from asrlib.files.replacing import replacing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_SHELF = {"cycle": 128, "row": 8192}

Unit = Literal["cycle", "row"]  # the column that numbers what is added
Manifest = dict[str, Any]


class DamagedError(UserError):
    def __init__(self, path: object) -> None:
        super().__init__(
            f"{path} is missing, cut short or altered. Restore it, or delete its folder to score that run again."
        )


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"

    def exists(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    def manifest(self) -> Manifest:
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            version = int(manifest["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(self.folder / MANIFEST) from error
        if version > FORMAT_VERSION:
            raise UserError(
                f"The run in {self.folder} has store format {version}, and this asrlib reads up to format "
                f"{FORMAT_VERSION}. Upgrade asrlib."
            )
        if manifest.pop("checksum", None) != _checksum(manifest):
            raise DamagedError(self.folder / MANIFEST)
        return manifest

    def cycles(self) -> int:
        return unit_count(self.manifest(), "cycle")

    def read(self, below: int | None = None) -> pd.DataFrame:
        """All the rows, or those of the units below a number. It takes no lock, as a store may be read-only."""
        tables: dict[str, pd.DataFrame] = {}
        while True:
            blocks = self.manifest()["blocks"]
            unit: Unit = "cycle" if "cycles" in next(iter(blocks.values())) else "row"
            keys = sorted(blocks)
            # One block at least, for the columns.
            wanted = [key for key in keys if below is None or _shelf(key) * _SHELF[unit] < below] or keys[:1]
            try:
                for block in (blocks[key] for key in wanted):
                    if block["file"] not in tables:
                        tables[block["file"]] = self._read_block(block, below and [(unit, "<", below)])
            except DamagedError:
                if self.manifest()["blocks"] == blocks:  # or else a writer has merged the block into a new one
                    raise
            else:
                scores = pd.concat(tables[blocks[key]["file"]] for key in wanted)
                return scores.sort_values(unit, kind="stable", ignore_index=True)

    def add(self, scores: pd.DataFrame, unit: Unit, description: Manifest, machine: Mapping[str, Any]) -> None:
        """Add the units that the run lacks. `description` says what the run is, `machine` what scored these units."""
        with self._editing(description) as manifest:
            blocks = manifest["blocks"]
            for shelf, rows in scores.groupby(scores[unit] // _SHELF[unit]):
                held = set().union(*(self._units(blocks[key], unit) for key in blocks if _shelf(key) == shelf))
                if len(new := rows[~rows[unit].isin(held)]):
                    key = f"{shelf:04d}+{len(held)}" if held else f"{shelf:04d}"
                    blocks[key] = self._write_block(shelf, new, unit)
                    if len(held) + new[unit].nunique() == _SHELF[unit]:
                        self._merge(blocks, shelf, unit)
            if machine not in manifest["scored_with"]:
                manifest["scored_with"].append(machine)

    def amend(self, fields: Manifest) -> None:
        with self._editing({}) as manifest:
            manifest.update(fields)

    def tidy(self, unit: Unit) -> None:
        """Leave one block a shelf."""
        with self._editing({}) as manifest:
            for shelf in set(map(_shelf, manifest["blocks"])):
                self._merge(manifest["blocks"], shelf, unit)

    @contextmanager
    def _editing(self, description: Manifest) -> Iterator[Manifest]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                empty = {"format": FORMAT_VERSION, **description, "scored_with": [], "blocks": {}}
                stored = self.manifest() if self.exists() else {}
                manifest = stored | {name: value for name, value in empty.items() if name not in stored}
                yield manifest
                text = json.dumps({**manifest, "checksum": _checksum(manifest)}, indent=1, ensure_ascii=False)
                self._write(MANIFEST, f"{text}\n".encode())
                listed = {block["file"] for block in manifest["blocks"].values()}
                left_by_killed_writers = self.folder.glob(f".*.{MANIFEST}")
                for path in [*self.folder.glob("*s-*.parquet"), *left_by_killed_writers]:
                    if path.name not in listed:
                        with suppress(PermissionError):  # on Windows, while a reader has it open
                            path.unlink()
        except OSError as error:
            raise UserError(
                f"Cannot store scores in {self.folder}: {error.strerror}. What was stored so far is intact."
            ) from error

    def _merge(self, blocks: Manifest, shelf: int, unit: Unit) -> None:
        if len(keys := [key for key in blocks if _shelf(key) == shelf]) > 1:
            rows = pd.concat(self._read_block(blocks.pop(key)) for key in keys)
            blocks[f"{shelf:04d}"] = self._write_block(shelf, rows, unit)

    def _units(self, block: Manifest, unit: Unit) -> set[int]:
        if "spans" not in block:
            return set(self._read_block(block)[unit].tolist())
        return {number for start, stop in block["spans"] for number in range(start, stop)}

    def _write_block(self, shelf: int, rows: pd.DataFrame, unit: Unit) -> Manifest:
        content = rows.sort_values(unit, kind="stable").to_parquet(index=False, compression="zstd")
        digest = hashlib.sha256(content).hexdigest()
        name = f"{unit}s-{shelf:04d}-{digest[:8]}.parquet"
        self._write(name, content)
        numbers = sorted(rows[unit].unique().tolist())
        stretches = ([number for _, number in each] for _, each in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
        spans = [[stretch[0], stretch[-1] + 1] for stretch in stretches]
        return {"file": name, "sha256": digest, f"{unit}s": len(numbers), "spans": spans}

    def _read_block(self, block: Manifest, filters: object = None) -> pd.DataFrame:
        path = self.folder / block["file"]
        try:
            content = path.read_bytes()
        except FileNotFoundError as error:
            raise DamagedError(path) from error
        if hashlib.sha256(content).hexdigest() != block["sha256"]:
            raise DamagedError(path)
        supervision.note_read(path)
        return pd.read_parquet(io.BytesIO(content), filters=filters)

    def _write(self, name: str, content: bytes) -> None:
        with replacing(self.folder / name) as unfinished:
            unfinished.write_bytes(content)


def unit_count(manifest: Manifest, unit: Unit) -> int:
    return sum(block.get(f"{unit}s", 0) for block in manifest["blocks"].values())


def numbered(table: pd.DataFrame) -> pd.DataFrame:
    """Any table as the rows of a run. A column `row` of its own makes way."""
    return table.rename(columns={"row": "_row"}).assign(row=range(len(table)))


def unnumbered(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="row").rename(columns={"_row": "row"})


def _shelf(key: str) -> int:
    return int(key.partition("+")[0])


def _checksum(manifest: Manifest) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
