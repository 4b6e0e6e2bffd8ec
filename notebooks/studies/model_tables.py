"""Keeps what a page shows of one model, so that the book builds without its weights, tokenizer or configuration."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from asrlib.store.tables import kept_table
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint

if TYPE_CHECKING:
    from asrlib.subjects.network import NetworkSubject


def kept_for(
    model: str | Checkpoint, name: str, compute: Callable[[], pd.DataFrame], device: str = "cpu", **parameters: Any
) -> pd.DataFrame:
    """As `kept_table`, with the model among the parameters."""
    checkpoint = model if isinstance(model, Checkpoint) else name_checkpoint(model)
    parameters = {"model": checkpoint.model, "revision": checkpoint.revision, **parameters}
    return kept_table(name, parameters, compute, device, models=[checkpoint.model])


def outline(model: str) -> NetworkSubject:
    """The subject without its weights."""
    from asrlib.subjects.loading import load_outline

    return load_outline(name_checkpoint(model))
