"""Has all of a model's files on this machine before transformers sees one, and words a failure as one message.

Left to itself, transformers takes a file that it cannot get for one that the model does not have, and uses defaults.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from huggingface_hub import get_cached_repo_tree, hf_hub_download, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import CachedRepoTreeNotFoundError, RemoteEntryNotFoundError

from asrlib.errors import UserError, first_line
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.model_files import CONFIGURATION, check_file, first_weights, needed_files, settings

MERGE_THE_ADAPTER = (
    "Merge an adapter into its model with peft's `merge_and_unload` and save that in a new folder, or hand the adapted "
    "model to `load_subject` from memory."
)

# A load changes settings of the whole process, and two that overlap would put back each other's.
_one_at_a_time = threading.Lock()

Loaded = TypeVar("Loaded")


class UnavailableError(UserError):
    """A file of the model is not in the cache, and the hub does not give it."""


def from_checkpoint(load: Callable[..., Loaded], checkpoint: Checkpoint, *, weights: bool = True) -> Loaded:
    """Call a `from_pretrained` on the model's folder. Remote code is never run."""
    with _one_at_a_time, _one_message(checkpoint):
        return load(_whole_folder(checkpoint, weights), trust_remote_code=False, local_files_only=True)


def _whole_folder(checkpoint: Checkpoint, weights: bool) -> Path:
    if checkpoint.is_folder:
        folder = Path(checkpoint.model)
        listed = _names_in(folder)
    else:
        # A half-filled cache is completed at its own commit, so that the files of two versions are never mixed.
        cached = try_to_load_from_cache(checkpoint.model, CONFIGURATION, revision=checkpoint.revision)
        folder = Path(cached if isinstance(cached, str) else _fetch(checkpoint, CONFIGURATION)).parent
        listed = _listing(checkpoint, folder, weights)
    for name in needed_files(folder, listed, weights=weights):
        if not (checkpoint.is_folder or (folder / name).exists()):
            _fetch(checkpoint, name, commit=folder.name)
        check_file(folder / name)
    return folder


def _names_in(folder: Path) -> list[str]:
    return [path.name for path in folder.iterdir() if not path.is_dir()]


def _listing(checkpoint: Checkpoint, snapshot: Path, weights: bool) -> list[str]:
    """The files of the snapshot's commit. The hub's client keeps their list, so the hub is asked once at most."""
    model, commit = checkpoint.model, snapshot.name
    with suppress(CachedRepoTreeNotFoundError):
        return [file.path for file in get_cached_repo_tree(model, revision=commit)]
    held = _names_in(snapshot)
    if _has_whole_tokenizer(model, snapshot) and (not weights or first_weights(snapshot, held)):
        return held
    with _asking_for("list of files", checkpoint):
        snapshot_download(model, revision=commit, allow_patterns=CONFIGURATION)
        return [file.path for file in get_cached_repo_tree(model, revision=commit)]


def _has_whole_tokenizer(model: str, snapshot: Path) -> bool:
    """For a cache that transformers filled. It keeps no list of files, but a record of each that the hub lacked."""
    if not all((snapshot / name).exists() for name in ("tokenizer.json", "tokenizer_config.json")):
        return False
    if {"added_tokens_decoder", "backend"} & settings(snapshot / "tokenizer_config.json").keys():
        return True  # it names the special tokens itself, where an older one leaves that to a further file
    return try_to_load_from_cache(model, "special_tokens_map.json", revision=snapshot.name) is not None


def _fetch(checkpoint: Checkpoint, name: str, commit: str | None = None) -> str:
    with _asking_for(name, checkpoint):
        return hf_hub_download(checkpoint.model, name, revision=commit or checkpoint.revision)


@contextmanager
def _asking_for(what: str, checkpoint: Checkpoint) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client has tried again by now, and lets the errors of its transport through
        answers = (getattr(each, "response", None) for each in (error, error.__cause__))
        status = next((answer.status_code for answer in answers if answer is not None), None)
        if isinstance(error, RemoteEntryNotFoundError) and what == CONFIGURATION:
            cause = f"it has no {what}, so it may be an adapter. {MERGE_THE_ADAPTER}"
        elif status in (401, 403, 404):
            cause = (
                f"the hub does not give its {what} at the revision {checkpoint.revision!r} (HTTP {status}). Check the "
                "spelling, and log in if the model is private or gated."
            )
        else:
            reason = f"HTTP {status}" if status else first_line(error.__cause__ or error)
            if isinstance(error, CachedRepoTreeNotFoundError):
                reason = "without the list, a file might be missing unnoticed"
            cause = f"its {what} is not in the cache, and the hub cannot be reached ({reason}). Try again later."
        raise UnavailableError(_cannot_load(checkpoint, cause)) from error


def _is_not_about_unused_weights(record: logging.LogRecord) -> bool:
    return "LOAD REPORT" not in record.getMessage()  # missing weights are refused, with a message of ours


@contextmanager
def _one_message(checkpoint: Checkpoint) -> Iterator[None]:
    loader_log = logging.getLogger("transformers.modeling_utils")
    loader_log.addFilter(_is_not_about_unused_weights)
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the readers of a model's files share no base class
        from asrlib.subjects.memory import is_out_of_memory  # it imports torch, which a stored run does not need

        if is_out_of_memory(error):
            raise
        raise UserError(_cannot_load(checkpoint, first_line(error))) from error
    finally:
        loader_log.removeFilter(_is_not_about_unused_weights)


def _cannot_load(checkpoint: Checkpoint, cause: str) -> str:
    return f"Cannot load the model {checkpoint.model!r}, which should be a hub name or a model's folder: {cause}"
