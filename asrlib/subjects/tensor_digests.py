"""Digests of a network's tensors, wherever they lie: on the host, on any device, or offloaded by accelerate."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
import torch
import xxhash

from asrlib.subjects.devices import upload

_INTEGERS = {1: torch.int8, 2: torch.int16}  # by their size in bytes; wider numbers are read as int32
_SUMMED_AT_ONCE = 2**22


def weights_fingerprint(network: torch.nn.Module) -> str:
    """A digest of every byte of the parameters, whatever their names and however they are tied."""
    tensors = (_real(network, name, tensor) for name, tensor in network.named_parameters())
    digests = {hashlib.sha256(_bytes(tensor)).digest() for tensor in tensors}
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def quick_digest(tensor: torch.Tensor) -> str:
    """As fast as memory is read, so a matrix that is stored transposed is read that way."""
    transposed = tensor.ndim == 2 and not tensor.is_contiguous()
    content = xxhash.xxh3_64_hexdigest(_bytes(tensor.T if transposed else tensor))
    return f"{tensor.dtype} {tuple(tensor.shape)} {transposed} {content}"


class TensorDigests:
    """Each call reads every byte. A device's tensor is copied to the host only when its checksum there is new."""

    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network
        self._by_checksum: dict[object, str] = {}

    def __call__(self) -> dict[str, str]:
        named = dict(_named_tensors(self.network))
        distinct = {id(tensor): (name, tensor) for name, tensor in named.items()}
        digests, on_devices = {}, defaultdict(list)
        for name, tensor in distinct.values():
            if tensor.is_cpu or tensor.is_meta:
                digests[id(tensor)] = quick_digest(_real(self.network, name, tensor))
            else:
                on_devices[tensor.device].append(tensor)
        for tensors in on_devices.values():
            for tensor, checksum in zip(tensors, torch.stack(list(map(_checksum, tensors))).tolist(), strict=True):
                if (key := (tensor.dtype, tensor.shape, checksum)) not in self._by_checksum:
                    self._by_checksum[key] = quick_digest(tensor)
                digests[id(tensor)] = self._by_checksum[key]
        return {name: digests[id(tensor)] for name, tensor in named.items()}


def _named_tensors(network: torch.nn.Module) -> Iterator[tuple[str, torch.Tensor]]:
    yield from network.named_parameters(remove_duplicate=False)
    yield from network.named_buffers(remove_duplicate=False)
    for path, module in network.named_modules():
        yield from ((f"{path}.{name}", each) for name, each in vars(module).items() if isinstance(each, torch.Tensor))


def _real(network: torch.nn.Module, name: str, tensor: torch.Tensor) -> torch.Tensor:
    """An offloaded tensor is a placeholder. The hook of its module, or of one above, has its values."""
    path = name
    while tensor.is_meta:
        path = path.rpartition(".")[0]
        hook = getattr(network.get_submodule(path), "_hf_hook", None)
        for each in getattr(hook, "hooks", [hook]):
            if getattr(each, "offload", False):
                return each.weights_map[name[len(path) :].lstrip(".")].to(tensor.dtype)
        if not path:
            return torch.empty(0)
    return tensor


def _bytes(tensor: torch.Tensor) -> memoryview:
    return tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data


def _checksum(tensor: torch.Tensor) -> torch.Tensor:
    """Of the bits as whole numbers, each times a random one for its place, so that no changes cancel."""
    bits = tensor.detach().reshape(-1).view(_INTEGERS.get(tensor.element_size(), torch.int32))
    factors = _factors(tensor.device)
    sums = torch.stack([(part * factors[: len(part)]).sum() for part in bits.split(_SUMMED_AT_ONCE)])
    return (sums * (factors[: len(sums)] | 1)).sum()


@cache
def _factors(device: torch.device) -> torch.Tensor:
    return upload(np.random.default_rng(0).integers(2**63, size=_SUMMED_AT_ONCE), device)
