"""A subject as an experiment sees it: named at once, and loaded only if something has to be scored."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from asrlib.errors import UserError
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from asrlib.subjects.snapshots import UNKNOWN, Snapshot

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from asrlib.subjects.protocol import Subject

AnySubject: TypeAlias = "Subject | str | os.PathLike[str] | Checkpoint | Source"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    given: Checkpoint  # with the whole path of a folder
    load: Callable[[], Subject]
    by_name: bool = False  # whether another process could load it too
    loaded: Snapshot | None = None  # its version, with the fingerprint of its `weights`, if it is in memory
    storable: bool = True

    @property
    def checkpoint(self) -> Checkpoint:
        """As a run records it."""
        return self.given.public()

    def tokenizer(self) -> PreTrainedTokenizerBase:
        from asrlib.subjects.loading import load_tokenizer

        return load_tokenizer(self.given) if self.by_name else self.load().tokenizer


def source_of(subject: AnySubject, device: str = "auto", *, identify: bool = True, **options: str) -> Source:
    """`options` are those of `load_subject`. `identify` checks whether a model in memory is still as it was loaded."""
    if isinstance(subject, str | os.PathLike):
        subject = name_checkpoint(subject, **options)
    elif not isinstance(checkpoint := getattr(subject, "checkpoint", subject), Checkpoint):
        raise UserError(f"The subject must come from load_subject, or be a hub name or a folder, not {type(subject)}.")
    else:
        for name, value in options.items():
            if value not in (getattr(Checkpoint, name), getattr(checkpoint, name)):
                raise UserError(f"This subject is already loaded. Give the {name} to load_subject.")
    if isinstance(subject, Source):
        return subject
    if isinstance(subject, Checkpoint):
        return Source(subject, partial(_load, subject, device), by_name=True)

    loaded = subject
    if device != "auto" and not loaded.device.startswith(str(device)):
        log.warning(f"The device {device!r} has no effect, because the subject is loaded on {loaded.device}.")
    if identify and (version := version_of(loaded)):
        return Source(version[0], lambda: loaded, loaded=version[1])
    return Source(loaded.checkpoint, lambda: loaded, storable=False)


def version_of(subject: Subject) -> tuple[Checkpoint, Snapshot] | None:
    """What its scores belong to now. A network also knows the files that it was loaded from."""
    if not (identity := subject.identity()):
        return None
    checkpoint, weights = identity
    snapshot = subject.state.snapshot if hasattr(subject, "state") and checkpoint.can_be_loaded else UNKNOWN
    return checkpoint, {"weights": weights, **snapshot}


def _load(checkpoint: Checkpoint, device: str) -> Subject:
    from asrlib.subjects.loading import load_checkpoint  # torch is slow to import, and stored runs do not need it

    return load_checkpoint(checkpoint, device)
