"""Faster ways to compute the same formulas. The weights stay as they are."""

import numpy as np
import torch
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from asrlib.subjects.machine import processor

_WIDEST_PRODUCT = 4096  # on a CPU, one product as wide as a vocabulary runs at half the rate of several narrow ones
_LARGEST_REUSED_BYTES = 31 * 2**20
_WIDENED_AT_ONCE = 2**22  # weights


def prefers_onednn(name: str, instructions: str) -> bool:
    """Torch sends float32 products to MKL. That is the faster, except on AMD's processors with AVX-512."""
    return "AMD" in name.replace("AMD64", "") and instructions == "AVX512"  # Windows calls every x86 AMD64


_HAS_ONEDNN = hasattr(torch.ops.mkldnn, "_linear_pointwise")
_USES_ONEDNN = _HAS_ONEDNN and prefers_onednn(processor(), torch.backends.cpu.get_cpu_capability())
# On any of AMD's, MKL loses a fifth of its rate on the wide layers of a large model.
_WIDE_USES_ONEDNN = _HAS_ONEDNN and prefers_onednn(processor(), "AVX512")
# Without AVX-512, an x86 processor has no half-precision products, and torch's stand-in is many times slower.
_EMULATED = (torch.bfloat16, torch.float16) if torch.backends.cpu.get_cpu_capability() == "AVX2" else ()


def tune(network: PreTrainedModel) -> PreTrainedModel:
    # Once glibc has freed so large a block, it keeps smaller ones for reuse, and a layer does not map its memory anew.
    torch.empty(_LARGEST_REUSED_BYTES, dtype=torch.uint8)
    for module in network.modules():
        if type(module) in _FASTER:
            module.__class__ = _FASTER[type(module)]  # in place, so that tied weights stay tied
            if isinstance(module, Conv1D) and module.weight.is_cpu and module.weight.is_contiguous():
                module.weight.data = _column_major(module.weight.data)
    return network


def _column_major(matrix: torch.Tensor) -> torch.Tensor:
    """The same matrix, laid out as a linear layer's is. It takes the old one's memory, which glibc would else keep."""
    return matrix.view(matrix.T.shape).copy_(matrix.T.clone(memory_format=torch.contiguous_format)).T


def linear(hidden: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    """A linear layer, by the fastest route that serves these tensors."""
    usual = hidden.is_cpu and hidden.dtype == weight.dtype and hidden.numel()
    if not usual or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
        return functional.linear(hidden, weight, bias)
    if weight.dtype in _EMULATED:
        return _widened(hidden, weight, bias)
    if weight.dtype != torch.float32:
        return functional.linear(hidden, weight, bias)
    if len(weight) > 2 * _WIDEST_PRODUCT:
        # NumPy asks Linux for huge pages. In small ones, filling so large a table takes 5% of a GPT-2 cycle.
        product = torch.from_numpy(np.empty((*hidden.shape[:-1], len(weight)), np.float32))
        for start in range(0, len(weight), _WIDEST_PRODUCT):
            rows = slice(start, start + _WIDEST_PRODUCT)
            product[..., rows] = linear(hidden, weight[rows], None if bias is None else bias[rows])
        return product
    if _USES_ONEDNN or (_WIDE_USES_ONEDNN and len(weight) > _WIDEST_PRODUCT):
        # It could apply the GELU too, but takes several times as long over that as torch does.
        return torch.ops.mkldnn._linear_pointwise(hidden, weight, bias, "none", [], "")
    return functional.linear(hidden, weight, bias)


def _widened(hidden: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    """Half-precision products are summed in float32 anyway. So a part of the weights at a time is widened to that."""
    product, wide = hidden.new_empty(*hidden.shape[:-1], len(weight)), hidden.float()
    step = max(1, _WIDENED_AT_ONCE // weight.shape[1])
    for rows in (slice(start, start + step) for start in range(0, len(weight), step)):
        product[..., rows] = linear(wide, weight[rows].float(), None if bias is None else bias[rows].float())
    return product


class _Linear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return linear(input, self.weight, self.bias)


class _Conv1D(Conv1D):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return linear(x, self.weight.T, self.bias)


class _TanhGELU(NewGELUActivation):
    """GPT-2's activation in one pass, where transformers takes eight."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return functional.gelu(input, approximate="tanh")


_FASTER: dict[type, type] = {torch.nn.Linear: _Linear, Conv1D: _Conv1D, NewGELUActivation: _TanhGELU}
