"""Which device computes, and how numbers reach it."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from asrlib.errors import UserError, first_line

SPLIT = "split"  # over all devices, by accelerate


def choose_device(name: str) -> torch.device:
    """One device. For `auto` and `split`, that is the first accelerator, or else the CPU."""
    try:
        probe = torch.zeros(1, device=best_device() if name in ("auto", SPLIT) else name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise UserError(f"The device {name!r} cannot be used: {first_line(error)}") from error
    return probe.device


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def device_of(network: Any) -> torch.device:
    """Where its input belongs. Weights that accelerate has offloaded lie on no device, and visit one to compute."""
    if network.device.type != "meta":
        return network.device
    visited = (getattr(getattr(module, "_hf_hook", None), "execution_device", None) for module in network.modules())
    return torch.device(next((device for device in visited if device is not None), "meta"))


def is_dispatched(network: torch.nn.Module) -> bool:
    """Whether accelerate has split or offloaded it, after which it cannot be moved."""
    return any(hasattr(module, "_hf_hook") for module in network.modules())


def upload(numbers: ArrayLike, device: torch.device) -> torch.Tensor:
    """Whole numbers, copied behind the device's present work, so that the host can go on to the next batch."""
    tensor = torch.from_numpy(np.ascontiguousarray(numbers, np.int64))
    if device.type == "cuda":
        tensor = tensor.pin_memory()  # from any other memory, CUDA may wait after all
    return tensor.to(device, non_blocking=device.type != "mps")  # MPS would read the array after it has been freed
