"""Brings a checkpoint's weights onto a device."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
import transformers

from asrlib.errors import UserError, first_line
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.hub import from_checkpoint
from asrlib.subjects.memory import is_out_of_memory
from asrlib.subjects.training import seeded
from asrlib.subjects.tuning import tune


def load_network(
    loader: type[transformers.AutoModel],
    config: transformers.PretrainedConfig,
    checkpoint: Checkpoint,
    target: torch.device,
) -> transformers.PreTrainedModel:
    if checkpoint.origin == "untrained":
        with seeded(0):
            network = loader.from_config(config, dtype=getattr(torch, checkpoint.dtype))
    else:
        network = _pretrained(loader, config, checkpoint)
    return tune(network.to(target)).eval()


def _pretrained(
    loader: type[transformers.AutoModel], config: transformers.PretrainedConfig, checkpoint: Checkpoint
) -> transformers.PreTrainedModel:
    options = {"config": config, "dtype": getattr(torch, checkpoint.dtype), "output_loading_info": True}
    network, report = from_checkpoint(partial(loader.from_pretrained, **options), checkpoint)
    if missing := sorted(report["missing_keys"]):
        raise UserError(
            f"{checkpoint.model} lacks weights that a language model with its head needs ({', '.join(missing[:3])}"
            f"{', ...' if len(missing) > 3 else ''}). They would be random. Use a checkpoint saved with its "
            "language-model head."
        )
    return network


@contextmanager
def room_for(checkpoint: Checkpoint, device: torch.device) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(
            f"{checkpoint.model} in {checkpoint.dtype} does not fit in the memory of {device}. Try the dtype bfloat16, "
            "another device or a smaller model."
        ) from error


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise UserError(f"The device {name!r} cannot be used: {first_line(error)}") from error
    return probe.device
