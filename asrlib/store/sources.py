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

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from asrlib.subjects.protocol import Subject

AnySubject: TypeAlias = "Subject | str | os.PathLike[str] | Checkpoint | Source"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    checkpoint: Checkpoint
    load: Callable[[], Subject]
    weights: str | None = None  # their fingerprint, if the model is in memory
    by_name: bool = False  # whether another process could load it too
    storable: bool = True

    def outline(self) -> Subject | None:
        """The subject, if it can be had without loading its weights and without a download."""
        if self.weights:
            return self.load()
        if not (self.by_name and self.checkpoint.is_at_hand):
            return None
        from asrlib.subjects.loading import load_outline

        try:
            return load_outline(self.checkpoint)
        except UserError:
            return None

    def tokenizer(self) -> PreTrainedTokenizerBase:
        from asrlib.subjects.loading import load_tokenizer

        return load_tokenizer(self.checkpoint) if self.by_name else self.load().tokenizer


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
    if identify and (identity := loaded.identity()):
        return Source(identity[0], lambda: loaded, identity[1])
    return Source(loaded.checkpoint, lambda: loaded, storable=False)


def _load(checkpoint: Checkpoint, device: str) -> Subject:
    from asrlib.subjects.loading import load_checkpoint  # torch is slow to import, and stored runs do not need it

    return load_checkpoint(checkpoint, device)
