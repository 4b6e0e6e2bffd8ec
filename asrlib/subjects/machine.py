"""The software and hardware behind a number."""

import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any


def machine(device: str) -> dict[str, Any]:
    return {"hardware": hardware(device), "versions": library_versions()}


def library_versions() -> dict[str, str]:
    libraries = ("asrlib", "torch", "transformers", "tokenizers", "numpy")
    return {"python": platform.python_version()} | {name: version(name) for name in libraries}


def hardware(device: str) -> str:
    if device != "cpu":
        import torch

        from asrlib.subjects.devices import SPLIT, best_device

        device = str(best_device()) if device in ("auto", SPLIT) else device
        if device.startswith("cuda") and torch.cuda.is_available():
            return torch.cuda.get_device_name(device)
    cpu = f"{processor()} ({platform.machine()}, {os.cpu_count()} cores)"
    return cpu if device == "cpu" else f"{device} on {cpu}"


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, None) or platform.processor()
