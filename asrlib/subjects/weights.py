"""Brings a checkpoint's weights onto a device."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import accelerate
import torch
import transformers
from safetensors import safe_open

from asrlib.errors import UserError, first_line
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.devices import SPLIT, best_device, choose_device
from asrlib.subjects.exactness import switched
from asrlib.subjects.hub import MERGE_THE_ADAPTER, from_checkpoint
from asrlib.subjects.memory import is_out_of_memory
from asrlib.subjects.network import NetworkSubject
from asrlib.subjects.training import seeded
from asrlib.subjects.tuning import tune

log = logging.getLogger(__name__)


def placed(load: Callable[[str], NetworkSubject], checkpoint: Checkpoint, device: str) -> NetworkSubject:
    """The subject that `load` puts on a device. For `auto`, that is the CPU if the accelerator cannot run it."""
    first = best_device() if device == "auto" else choose_device(device)
    target = SPLIT if device == SPLIT else str(first)
    if first.type == "cpu":
        with room_for(checkpoint, target):
            return load(target)
    try:
        with room_for(checkpoint, target):
            torch.zeros(1, dtype=getattr(torch, checkpoint.dtype), device=first)  # before gigabytes are read
            return load(target).rehearsed()
    except (RuntimeError, TypeError) as error:
        failure = f"{checkpoint.model} in {checkpoint.dtype} cannot run on {first} ({first_line(error)})"
        if device != "auto":
            raise UserError(f"{failure}. Use the device 'cpu'.") from error
    log.warning(f"{failure}, so it runs on the CPU.")
    return placed(load, checkpoint, "cpu")


def load_network(
    loader: type[transformers.AutoModel], config: transformers.PretrainedConfig, checkpoint: Checkpoint, device: str
) -> transformers.PreTrainedModel:
    dtype = getattr(torch, checkpoint.dtype)
    if checkpoint.origin == "untrained":
        with seeded(0):
            return tune(moved(loader.from_config(config, dtype=dtype), device)).eval()
    device_map: object = device  # with one, each tensor goes from its file to its device, and the host never holds all
    if device == SPLIT:
        with torch.device("meta"):
            outline = loader.from_config(config, dtype=dtype)
        device_map = _spread(outline)
    # On a GPU, `use_kernels` would fetch code from the hub to stand in for some layers.
    options = {"config": config, "dtype": dtype, "device_map": device_map, "use_kernels": False}
    network, report = from_checkpoint(partial(_read_weights, loader, **options), checkpoint)
    if missing := sorted(report["missing_keys"]):
        raise UserError(
            f"{checkpoint.model} lacks weights that a language model with its head needs ({', '.join(missing[:3])}"
            f"{', ...' if len(missing) > 3 else ''}). They would be random. Use a checkpoint saved with its "
            "language-model head."
        )
    if adapted := sorted(key for key in report["unexpected_keys"] if "lora_" in key):
        raise UserError(f"{checkpoint.model} holds the weights of an adapter ({adapted[0]}). {MERGE_THE_ADAPTER}")
    return tune(network).eval()


def _read_weights(loader: type[transformers.AutoModel], folder: Path, **options: object) -> Any:
    """transformers would map the files, and so hold them whole beside any copy that is converted or laid out anew."""

    def unmapped(file: str, **how: Any) -> safe_open:
        return safe_open(file, **how | {"backend": "pread"})

    with switched(transformers.modeling_utils, "safe_open", unmapped):
        return loader.from_pretrained(folder, output_loading_info=True, **options)


def moved(network: transformers.PreTrainedModel, device: str) -> transformers.PreTrainedModel:
    """A model that is in memory, on this device."""
    if device == SPLIT:
        return accelerate.dispatch_model(network, _spread(network, cpu=sys.maxsize))  # the host holds it already
    return network.to(choose_device(device))


def _spread(network: transformers.PreTrainedModel, **bytes_free: int) -> dict[str, int | str]:
    """Whole layers, evenly over the accelerators, then into the host's memory, and the rest left on the disk."""
    stacks = (module for module in network.modules() if isinstance(module, torch.nn.ModuleList))
    whole = [*{type(layer).__name__ for stack in stacks for layer in stack}, *(network._no_split_modules or ())]
    memory = accelerate.utils.get_balanced_memory(network, no_split_module_classes=whole) | bytes_free
    return accelerate.infer_auto_device_map(network, memory, no_split_module_classes=whole)


@contextmanager
def room_for(checkpoint: Checkpoint, device: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(
            f"{checkpoint.model} in {checkpoint.dtype} does not fit in the memory of "
            f"{'all devices' if device == SPLIT else device}. Try the dtype bfloat16, the device 'split' or a smaller "
            "model."
        ) from error
