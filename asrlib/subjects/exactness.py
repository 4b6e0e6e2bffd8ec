"""The conditions under which a network is scored."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch


@contextmanager
def as_for_scoring(model: torch.nn.Module, device: torch.device) -> Iterator[None]:
    """Without dropout, autocast or shortened products, whatever a training script around it has switched on."""
    with ExitStack() as restore:

        def switch(holder: object, name: str, value: object) -> None:
            restore.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)

        for module in model.modules():
            if module.training:
                switch(module, "training", False)
        for products in (getattr(backend, "matmul", None) for backend in (torch.backends.cuda, torch.backends.mkldnn)):
            if getattr(products, "fp32_precision", "") in ("tf32", "bf16"):
                switch(products, "fp32_precision", "ieee")
        with torch.inference_mode(), torch.autocast(device.type, enabled=False):
            yield
