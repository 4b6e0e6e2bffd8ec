"""The conditions under which a network is scored."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from operator import attrgetter

import torch

# Each may round the inputs of its float32 products to TF32 or bfloat16. cuDNN's two do so unless told otherwise.
_KERNELS = attrgetter("cuda.matmul", "cudnn.conv", "cudnn.rnn", "mkldnn.matmul", "mkldnn.conv", "mkldnn.rnn")


@contextmanager
def as_for_scoring(model: torch.nn.Module, device: torch.device) -> Iterator[None]:
    """Without dropout, autocast or shortened products, whatever a training script around it has switched on."""
    with ExitStack() as restore:
        for module in model.modules():
            if module.training:
                restore.enter_context(switched(module, "training", False))
        for kernels in _KERNELS(torch.backends):
            if kernels.fp32_precision in ("tf32", "bf16"):
                restore.enter_context(switched(kernels, "fp32_precision", "ieee"))
        with torch.inference_mode(), torch.autocast(device.type, enabled=False):
            yield


@contextmanager
def switched(holder: object, name: str, value: object) -> Iterator[None]:
    before = getattr(holder, name)
    setattr(holder, name, value)
    try:
        yield
    finally:
        setattr(holder, name, before)
