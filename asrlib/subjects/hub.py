"""Loads from the cache without asking the hub, and gives up at once where the hub is needed but out of reach."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar
from unittest.mock import patch

import huggingface_hub
import transformers
from huggingface_hub.errors import HfHubHTTPError
from safetensors import SafetensorError

from asrlib.errors import UserError, first_line
from asrlib.subjects.checkpoint import Checkpoint

_PATIENCE_SECONDS = 5
# A load changes settings of the whole process, and two that overlap would put back each other's.
_one_at_a_time = threading.Lock()

Loaded = TypeVar("Loaded")


def from_checkpoint(load: Callable[..., Loaded], checkpoint: Checkpoint, first_file: str = "config.json") -> Loaded:
    """Call a `from_pretrained`. Remote code is never run, and a failure becomes one message.

    The cache is tried only if it knows of `first_file`, because transformers may make do with defaults without it.
    """
    options = {"trust_remote_code": False, "revision": "main" if checkpoint.is_folder else checkpoint.revision}
    with _one_at_a_time, _one_message(checkpoint):
        if not checkpoint.is_folder:
            if huggingface_hub.try_to_load_from_cache(checkpoint.model, first_file, revision=checkpoint.revision):
                # The other files may be missing, and each loader fails in its own way. Offline, because even a local
                # load would wait for the client's telemetry.
                with suppress(Exception), patch.object(huggingface_hub.constants, "HF_HUB_OFFLINE", True):
                    return load(checkpoint.model, local_files_only=True, **options)
            _ask_hub(checkpoint)
        return load(checkpoint.model, **options)


def _ask_hub(checkpoint: Checkpoint) -> None:
    """One short request. A download would retry for minutes."""
    url = huggingface_hub.hf_hub_url(checkpoint.model, "config.json", revision=checkpoint.revision)
    try:
        huggingface_hub.get_hf_file_metadata(url, timeout=_PATIENCE_SECONDS)
    except HfHubHTTPError as error:
        raise OSError(
            f"the hub does not give it at the revision {checkpoint.revision!r} (HTTP {error.response.status_code}). "
            "Check the spelling, and log in if the model is private or gated."
        ) from error
    except Exception as error:  # whatever the hub's HTTP client raises, which changes between its versions
        raise OSError(f"it is not in the cache, and the hub cannot be reached ({first_line(error)}).") from error


@contextmanager
def _one_message(checkpoint: Checkpoint) -> Iterator[None]:
    """Also silences the report on weights that a language model does not use."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        raise UserError(
            f"Cannot load the model {checkpoint.model!r}, which should be a hub name or a model's folder: "
            f"{first_line(error)}"
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
