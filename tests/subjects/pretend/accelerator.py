"""Two pretend devices, `pretend:0` and `pretend:1`, which compute on the CPU and are as strict as a GPU.

Their tensors are ordinary ones that lie in the host's memory under another device's name. Each operation takes that
name off, runs the CPU's kernel, and puts it on the result. Once installed, they stay for the life of the process.
"""

import ctypes
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import torch
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _DummyBackendModule, _setup_privateuseone_for_python_backend

NAME = "pretend"
_DLPACK_EXTENSION = 12  # the kind of device that torch takes for its PrivateUse1
_CPU_KERNEL = torch.DispatchKeySet(torch.DispatchKey.CPU)
_INDEXING = {"index", "index_put_", "_index_put_impl_"}  # whose indices may be the host's, at the price of a copy
_NEED_VALUES = {
    "_local_scalar_dense",
    "equal",
    "nonzero",
    "masked_select",
    "_unique2",
    "unique_consecutive",
    "bincount",
}
_WITHOUT_A_CPU_KERNEL = ["convolution", "_copy_from"]


@dataclass
class State:
    free_bytes: int = 2**30  # what each device tells accelerate
    largest_bytes: float = float("inf")  # a larger tensor runs out of memory
    lacking: set = field(default_factory=set)  # names of operations, and dtypes
    copies: int = 0  # from the host
    waits: list = field(default_factory=list)  # the operations at which the host would have stood still
    seeds: list = field(default_factory=list)


state = State()


@contextmanager
def watched(**limits):
    """Counts from zero, under these limits."""
    global state
    state = State(**limits)
    try:
        yield state
    finally:
        state = State()


class _Backend(_DummyBackendModule):
    def device_count(self):
        return 2

    def manual_seed_all(self, seed):
        state.seeds.append(seed)

    def get_amp_supported_dtype(self):
        return [torch.float16, torch.bfloat16]


def install():
    _setup_privateuseone_for_python_backend(NAME, _Backend())
    torch.autograd.set_multithreading_enabled(False)  # the devices have no threads of their own
    torch.__future__.set_swap_module_params_on_conversion(True)  # so that tied weights stay tied, as on a GPU
    torch.accelerator.device_count = torch.pretend.device_count
    torch.accelerator.get_memory_info = lambda _: (state.free_bytes, state.free_bytes)
    torch.accelerator.empty_cache = lambda: None
    install.kernels = torch.library.Library("aten", "IMPL")
    with_cpu_kernel = torch._C._dispatch_get_registrations_for_dispatch_key("CPU")
    for name in [name[6:] for name in with_cpu_kernel if name.startswith("aten::")] + _WITHOUT_A_CPU_KERNEL:
        packet, _, overload = name.partition(".")
        operation = getattr(getattr(torch.ops.aten, packet), overload or "default")
        if name == "histc":  # a GPU also counts whole numbers
            kernel = partial(_run, lambda values, *bins: values.float().histc(*bins).to(values.dtype), name)
        elif packet.startswith("bitwise"):  # a plain number arrives as one, and needs another overload
            kernel = partial(_run, operation.overloadpacket, packet)
        elif operation.is_view or packet == "set_":  # they touch no data
            kernel = partial(operation.redispatch, _CPU_KERNEL)
        else:
            kernel = {"_copy_from": _copy, "resize_": _resize}.get(packet, partial(_run, operation, packet))
        install.kernels.impl(name, kernel, "PrivateUse1")


def _run(operation, name, *args, **kwargs):
    if name in state.lacking:
        raise NotImplementedError(f"The operator 'aten::{name}' is not currently implemented for the {NAME} device.")
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    indices = [each for each in args[1] if each is not None] if name in _INDEXING else []
    if name in _NEED_VALUES or any(each.is_cpu or each.dtype == torch.bool for each in indices):
        state.waits.append(name)
    # As on a GPU, a single number may come from the host.
    devices = {each.device for each in tensors if not each.is_cpu or (each.ndim and not _among(each, indices))}
    if len(devices) > 1:
        raise RuntimeError(f"Expected all tensors of {name} to be on the same device, but found {devices}.")
    device = kwargs.pop("device", None) or devices.pop()

    on_host = {id(each): _on_host(each) for each in tensors}
    args, kwargs = tree_map(lambda each: on_host.get(id(each), each), (args, kwargs))
    given = {id(on_host[id(each)]): each for each in tensors}

    def back(result):
        if not isinstance(result, torch.Tensor):
            return result
        if id(result) not in given:
            return _on_device(result, device)
        if (written := given[id(result)]).shape != result.shape:  # an empty `out`, which has grown
            written.set_(_on_device(result, device))
        return written

    return tree_map(back, operation(*args, **kwargs))


def _copy(source, target, non_blocking=False):
    state.copies += source.is_cpu
    if target.is_cpu or (source.is_cpu and not non_blocking):
        state.waits.append("copy to the host" if target.is_cpu else "copy from the host")
    _on_host(target).copy_(_on_host(source))
    return target


def _resize(tensor, size, memory_format=None):
    return tensor if list(tensor.shape) == size else tensor.set_(tensor.new_empty(size))


def _among(tensor, others):
    return any(tensor is other for other in others)


def _on_host(tensor):
    if tensor.is_cpu or not tensor.numel():
        return tensor if tensor.is_cpu else torch.empty(tensor.shape, dtype=tensor.dtype)
    storage = tensor.untyped_storage()
    alias = torch._C._construct_storage_from_data_pointer(storage.data_ptr(), torch.device("cpu"), storage.nbytes())
    return torch.empty(0, dtype=tensor.dtype).set_(alias, tensor.storage_offset(), tensor.shape, tensor.stride())


_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _on_device(tensor, device):
    if tensor.dtype in state.lacking:
        raise TypeError(f"Cannot convert a {NAME} Tensor to {tensor.dtype}, as the framework doesn't support it.")
    if tensor.nbytes > state.largest_bytes:
        raise torch.OutOfMemoryError(f"{NAME} out of memory. Tried to allocate {tensor.nbytes} bytes.")
    capsule = torch.utils.dlpack.to_dlpack(tensor)
    # A DLTensor begins with the address of its data, and then has the kind and the number of its device.
    place = _pointer_in(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
    (ctypes.c_int32 * 2).from_address(place)[:] = _DLPACK_EXTENSION, device.index or 0
    return torch.from_dlpack(capsule)
