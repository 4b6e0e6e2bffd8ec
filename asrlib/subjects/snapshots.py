"""Which version of a model this machine holds, told from its files: without torch, and without asking the hub.

Digests of files are the same on every machine and under every version of transformers.
"""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from asrlib.files.fingerprints import fingerprint
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.model_files import CONFIGURATION, needed_files, tokenizer_files

# As a manifest has it: the `commit`, the digests of the configuration's and the tokenizer's `files`, and one digest of
# the `weight_files`. What is not known is None.
Snapshot = Mapping[str, Any]
UNKNOWN: Snapshot = dict.fromkeys(["commit", "files", "weight_files"])


def at_hand(checkpoint: Checkpoint) -> Snapshot:
    if not (folder := checkpoint.folder()):
        return UNKNOWN
    held = [path.name for path in folder.iterdir() if path.is_file()]
    files = {name: _digest(folder / name) for name in held if name in (CONFIGURATION, *tokenizer_files(held))}
    if checkpoint.is_folder:  # its revision is a digest of its weights
        return {**UNKNOWN, "files": files}
    weights = []
    with suppress(OSError, ValueError, KeyError):  # some are missing or damaged, which a load will report
        weights = [_digest(folder / name) for name in needed_files(folder, held, weights=True) if name not in files]
    return {"commit": folder.name, "files": files, "weight_files": fingerprint(weights) if weights else None}


def completed(stored: Snapshot, checkpoint: Checkpoint) -> Snapshot:
    """A record of the commit alone, with the files that the cache still has of that commit."""
    if stored.get("files") or not stored["commit"]:
        return stored
    return {**stored, **at_hand(replace(checkpoint, revision=stored["commit"])), "commit": stored["commit"]}


def same_files(stored: Snapshot, present: Snapshot) -> bool:
    """Whether the configuration and the tokenizer are the same. A cache may hold only some files of a commit."""
    if stored["commit"] == present["commit"]:
        return _agree(stored, present)
    return bool(stored.get("files")) and stored["files"] == present.get("files")


def stands(stored: Snapshot, present: Snapshot) -> bool:
    """Whether nothing at hand speaks against the stored version."""
    if present["commit"] in (None, stored["commit"]):
        return _agree(stored, present)
    if present["weight_files"]:
        return same_files(stored, present) and stored.get("weight_files") == present["weight_files"]
    return present["files"].items() <= (stored.get("files") or {}).items()


def _agree(first: Snapshot, second: Snapshot) -> bool:
    files, others = first.get("files") or {}, second.get("files") or {}
    return all(files[name] == others[name] for name in files.keys() & others.keys())


def _digest(file: Path) -> str:
    """The hub's cache names a large file by its SHA-256, so weights need not be read."""
    if file.is_symlink() and re.fullmatch("[0-9a-f]{64}", name := file.readlink().name):
        return name[:16]
    return _hashed(file, (status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _hashed(file: Path, *_status: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:16]
