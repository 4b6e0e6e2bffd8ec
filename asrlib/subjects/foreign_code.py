"""Whether a hook or a replaced method has a say in a model. It may act on some inputs only, so no test can clear it."""

import sys
from collections.abc import Iterator
from functools import partial, partialmethod
from types import FunctionType, MethodType

import torch
from torch.nn.modules import module as every_module

from asrlib.files.study_modules import is_study

_LIBRARIES = {"asrlib", "torch", "transformers", "accelerate", "kernels", "huggingface_hub", "typing_extensions"}
_PYTHON = sys.stdlib_module_names - {"unittest"}  # whose mocks do as they are told


def has_foreign_code(network: torch.nn.Module, tokenizer: object) -> bool:
    modules = list(network.modules())
    hooks = [*every_module._global_forward_hooks.values(), *every_module._global_forward_pre_hooks.values()]
    hooks += [hook for each in modules for hook in (*each._forward_hooks.values(), *each._forward_pre_hooks.values())]
    held = [
        value for each in (*modules, tokenizer) for name, value in vars(each).items() if _is_code(each, name, value)
    ]
    classes = {cls for each in (*modules, tokenizer) for cls in type(each).__mro__}
    return any(map(_is_foreign, [*hooks, *held])) or any(map(_is_patched, classes))


def _is_code(holder: object, name: str, value: object) -> bool:
    """A function, or anything else that stands in for a method."""
    return isinstance(value, FunctionType | MethodType | partial) or (callable(value) and hasattr(type(holder), name))


def _is_foreign(code: object) -> bool:
    packages = {module.partition(".")[0] for module, _ in _homes(code)}
    return bool(packages - _LIBRARIES - _PYTHON) and not _is_own_method(code)


def _is_own_method(code: object) -> bool:
    """As accelerate keeps that of a class of the user's, which `_is_patched` looks at."""
    return isinstance(code, MethodType) and getattr(type(code.__self__), code.__name__, None) is code.__func__


def _is_patched(cls: type) -> bool:
    methods = {
        name: member
        for name, member in vars(cls).items()
        if name == "forward" or isinstance(member, FunctionType | partialmethod)
    }
    if cls.__module__.partition(".")[0] not in _LIBRARIES:  # its code is in the fingerprint, if it was written in it
        return not all(_is_written_in(cls, member) for name, member in methods.items() if name[:2] != "__")
    helpers = (each for each in vars(sys.modules[cls.__module__]).values() if isinstance(each, FunctionType))
    return any(map(_is_foreign, methods.values())) or any(is_study(*home) for each in helpers for home in _homes(each))


def _is_written_in(cls: type, method: object) -> bool:
    while hasattr(method, "__wrapped__") and next(_homes(method))[0].partition(".")[0] in _LIBRARIES:  # a decorator
        method = method.__wrapped__
    return isinstance(method, FunctionType) and method.__code__.co_qualname.rpartition(".")[0] == cls.__qualname__


def _homes(code: object) -> Iterator[tuple[str, str | None]]:
    """The module and file in which it and all that it wraps were written, whatever names they have taken on."""
    if isinstance(code, partial | partialmethod):
        yield from _homes(code.func)
    elif isinstance(code, MethodType):
        yield from _homes(code.__func__)
    elif isinstance(code, FunctionType):
        yield code.__globals__.get("__name__", ""), code.__globals__.get("__file__")
        if wrapped := vars(code).get("__wrapped__"):
            yield from _homes(wrapped)
    else:
        yield type(code).__module__, None
