"""What a run is. Each kind says how it is named, which rows it should have, and how to score them again."""

from __future__ import annotations

import glob
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from asrlib.errors import UserError
from asrlib.files.fingerprints import fingerprint
from asrlib.store.folders import Manifest, Unit, unit_count
from asrlib.subjects.checkpoint import Checkpoint

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from asrlib.subjects.protocol import Subject

_KINDS: dict[str, type[Run]] = {}


class MisfitError(UserError):
    """Stored rows are not the ones that their run should have."""


class Description(NamedTuple):
    """A run as a list of runs shows it."""

    model: str
    title: str
    options: Mapping[str, object]
    revision: str = ""
    seed: int | None = None


class Rescored(NamedTuple):
    fresh: np.ndarray
    kept: np.ndarray
    what: str  # the values, in the plural


@dataclass(frozen=True)
class Run(ABC):
    """The parameters that a run is asked for by. A subclass that names an `experiment` is a new kind of run."""

    experiment: ClassVar[str]
    unit: ClassVar[Unit]
    # Raise it when an edit changes a kind's values or rows. Older runs still open, but are not served or added to.
    method: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        if "experiment" in vars(cls):
            _KINDS[cls.experiment] = cls

    @classmethod
    @abstractmethod
    def from_manifest(cls, manifest: Manifest) -> Self: ...

    @abstractmethod
    def to_manifest(self) -> Manifest: ...

    @abstractmethod
    def stem(self) -> Path:
        """How the run's folder begins, within a store."""

    @abstractmethod
    def describe(self, manifest: Manifest) -> Description: ...

    def pattern(self) -> str:
        """Matches the folders that may hold it."""
        return f"{glob.escape(self.stem().as_posix())}*"

    def check_rows(self, scores: pd.DataFrame) -> None:  # noqa: B027
        """Raise `MisfitError` if these stored units are not what the run would score now."""

    def folder(self, manifest: Manifest) -> Path:
        version = [] if manifest["method"] == 1 else [f"v{manifest['method']}"]
        name = "-".join([self.stem().name, *version, *manifest.get("corrections", [])]).replace(" ", "-")
        return self.stem().with_name(f"{name}_{manifest['weights']}" if "weights" in manifest else name)

    def is_run_of(self, manifest: Manifest) -> bool:
        return manifest.get("method", 1) == self.method and run_of(manifest) == self


@dataclass(frozen=True)
class ModelRun(Run):
    """A run that a model scores, unit by unit."""

    checkpoint: Checkpoint

    @property
    @abstractmethod
    def label(self) -> str:
        """A word or two, for its folder and its progress bar."""

    @abstractmethod
    def identity(self) -> object:
        """What tells it from the other runs of its model."""

    @abstractmethod
    def rescore(self, subject: Subject, scores: pd.DataFrame, random: np.random.Generator, scale: int) -> Rescored:
        """Score a sample of the stored rows again. A larger `scale` adds to the sample of the same `random`."""

    def served(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Those of the stored rows that hold for this run, as it gives them. The others are scored anew."""
        return scores

    def shares_rows_with(self, other: Run) -> bool:
        """Whether a row of the other run that has the same key has the same values."""
        return False

    def to_manifest(self) -> Manifest:
        return {"experiment": self.experiment, "run": asdict(self), "method": self.method}

    def stem(self) -> Path:
        model = re.sub(r"[^\w.-]", "_", Path(self.checkpoint.model).name)
        return Path(model) / f"{self.label.replace('/', '-').replace(' ', '_')}_{fingerprint(self.identity())[:12]}"

    def pattern(self) -> str:
        if not self.checkpoint.is_folder:
            return super().pattern()
        return f"{glob.escape(self.stem().as_posix().rpartition('_')[0])}_*"  # the digest may be of the folder's path

    def described_as(
        self, manifest: Manifest, title: str, options: Mapping[str, object], seed: int | None = None
    ) -> Description:
        options = {**options, **without_defaults(self.checkpoint)}
        shown = {name: value for name, value in options.items() if name not in ("model", "revision", "checkpoint")}
        title = title.format(units=f"{unit_count(manifest, self.unit):,}")
        return Description(self.checkpoint.model, title, shown, (manifest["commit"] or manifest["weights"])[:7], seed)


def run_of(manifest: Manifest) -> Run | None:
    """The run that a manifest describes, if the module that defines its kind has been imported."""
    kind = _KINDS.get(manifest["experiment"])
    run = kind.from_manifest(manifest) if kind else None
    return replace(run, checkpoint=run.checkpoint.public()) if isinstance(run, ModelRun) else run


def without_defaults(options: Any) -> dict[str, Any]:
    """A dataclass for a run's name. Defaults stay out at every depth, so that a new option moves no stored run.

    The exception is a field with the metadata `always_named`, whose default the names of stored runs hold.
    """

    def named(value: Any) -> Any:
        if is_dataclass(value):
            return without_defaults(value)
        if isinstance(value, Mapping):
            return {key: named(each) for key, each in value.items()}
        return tuple(map(named, value)) if isinstance(value, list | tuple) else value

    return {
        field.name: named(getattr(options, field.name))
        for field in fields(options)
        if field.metadata.get("always_named")
        or getattr(options, field.name)
        != (field.default if field.default_factory is MISSING else field.default_factory())
    }
