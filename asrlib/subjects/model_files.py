"""Which of the files in a folder or on the hub make up a model."""

import json
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

CONFIGURATION, ADAPTER = "config.json", "adapter_config.json"
_TOKENIZER = (
    *("tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja"),
    *("*vocab*.json", "*vocab*.txt", "merges.txt", "*.model", "*.codes", "*.tokenizer", "emoji.json", "word_*.json"),
)
# In the order in which transformers prefers them.
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")
_LFS_POINTER = b"version https://git-lfs."


def tokenizer_files(listed: Collection[str]) -> list[str]:
    patterns = _TOKENIZER if "tokenizer.json" in listed else (*_TOKENIZER, "tekken.json")
    return sorted(name for name in listed if "/" not in name and any(fnmatchcase(name, each) for each in patterns))


def needed_files(folder: Path, listed: Collection[str], *, weights: bool) -> Iterator[str]:
    """Those that a load reads. An index is read after it is named, so the caller can fetch it in between."""
    yield from (name for name in (CONFIGURATION, ADAPTER) if name in listed)
    yield from tokenizer_files(listed)
    if weights and (first := first_weights(folder, listed)):
        yield first
        if first.endswith(".index.json"):
            yield from sorted(set(settings(folder / first)["weight_map"].values()))


def first_weights(folder: Path, listed: Collection[str]) -> str | None:
    """The file of weights, or the index of several."""
    named = settings(folder / CONFIGURATION).get("transformers_weights")
    return next((name for name in ([named] if named else _WEIGHTS) if name in listed), None)


def settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes())


def check_file(file: Path) -> None:
    with file.open("rb") as opened:
        if opened.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise OSError(f"{file.name} is a Git LFS pointer, not the file itself. Run `git lfs pull` in its folder.")
