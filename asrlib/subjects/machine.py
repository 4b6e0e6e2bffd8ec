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
    if device == "auto" or device.startswith("cuda"):
        import torch

        if torch.cuda.is_available():
            return torch.cuda.get_device_name(None if device == "auto" else device)
        device = "mps" if torch.backends.mps.is_available() else "cpu"
    cpu = f"{processor()} ({platform.machine()}, {os.cpu_count()} cores)"
    return cpu if device == "cpu" else f"{device} on {cpu}"


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, None) or platform.processor()
