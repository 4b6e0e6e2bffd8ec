"""Names a model without loading it, so that its stored scores can be found without torch."""

import hashlib
import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Literal

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.utils import validate_repo_id

from asrlib.errors import UserError, check_choice

PROTOCOLS = ("corrected", "thesis")
DTYPES = ("float32", "bfloat16", "float16")

CHANGED = "+changed"  # ends the revision of a model that was altered after loading
_MODEL_FILES = {".safetensors", ".bin", ".json", ".txt", ".model"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """A model, with every option that changes its numbers."""

    model: str  # a hub name or a folder
    revision: str = "main"  # for a folder, a digest of its files
    dtype: str = "float32"
    padding: str = ""
    origin: Literal["pretrained", "untrained", "wired", "trained", "given"] = "pretrained"
    ablated: str = ""  # attention heads, as "LAYER.HEAD LAYER.HEAD ..."

    @property
    def is_folder(self) -> bool:
        return Path(self.model).is_absolute() or self.model.startswith("./")

    @property
    def can_be_loaded(self) -> bool:
        """Or else its weights existed only in the process that scored with them."""
        return self.origin in ("pretrained", "untrained") and not self.revision.endswith(CHANGED)

    @property
    def ablated_heads(self) -> list[tuple[int, int]]:
        return [(int(layer), int(head)) for layer, head in (name.split(".") for name in self.ablated.split())]

    def public(self) -> "Checkpoint":
        """As a store records it. A folder is known by its name and its digest, wherever it lies."""
        return replace(self, model=without_path(self.model))

    def folder(self) -> Path | None:
        """Where this machine has its files. For a hub name, that is the cache's folder of one commit."""
        if not self.can_be_loaded:
            return None
        if self.is_folder:
            return Path(self.model) if Path(self.model).is_dir() else None
        config = try_to_load_from_cache(self.model, "config.json", revision=self.revision)
        return Path(config).parent if isinstance(config, str) else None


def without_path(text: str) -> str:
    """An absolute path, of any system, as `./NAME`, because the rest may hold its owner's name."""
    absolute = (path for path in (PureWindowsPath(text), PurePosixPath(text)) if path.is_absolute() and path.name)
    return next((f"./{path.name}" for path in absolute), text)


def name_checkpoint(
    model: str | os.PathLike[str], *, revision: str = "main", dtype: str = "float32", padding: str = ""
) -> Checkpoint:
    check_choice("dtype", dtype, DTYPES)
    check_model_name(model)
    folder = Path(model).expanduser()
    if folder.is_dir():
        if revision != "main":
            log.warning(f"The revision {revision!r} is ignored, because {model} is a folder.")
        return Checkpoint(str(folder.resolve()), _folder_digest(folder), dtype, padding)
    return Checkpoint(str(model), revision, dtype, padding)


def check_model_name(model: object) -> None:
    """All that can be told without asking the hub."""
    if not isinstance(model, str | os.PathLike) or not str(model).strip():
        raise UserError(f"The model must be a hub name or a folder, not {model!r}.")
    if (folder := Path(model).expanduser()).is_dir():
        return
    if folder.is_absolute() or str(model).startswith("."):
        raise UserError(f"Unknown model {str(model)!r}: there is no such folder.")
    try:
        validate_repo_id(str(model))
    except ValueError as error:
        raise UserError(f"Cannot load the model {str(model)!r}, which is no folder and no hub name: {error}") from error


def _folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
