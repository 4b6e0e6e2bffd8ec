"""Other people's data files: pinned by commit and SHA-256, fetched on demand, never part of the project."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import quote

import pooch

from asrlib.errors import MissingInputError, UserError
from asrlib.files import paths

BASE_URL = "https://raw.githubusercontent.com/"
_RETRIES = 3  # after one, two and three seconds
_TIMEOUT_SECONDS = 30
_failures: ContextVar[list[str]] = ContextVar("failures")


class UnreachableError(MissingInputError):
    """A file is not at hand and could not be downloaded."""


def read_pins(file: Path) -> dict[str, str]:
    """The SHA-256 of each file by its OWNER/REPO/COMMIT/PATH, from lines as `sha256sum` writes them."""
    lines = file.read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in (line.split(maxsplit=1) for line in lines)}


@contextmanager
def waiting_once() -> Iterator[None]:
    """Within it, no download is tried after one has failed, as each may hang for a while."""
    token = _failures.set([])
    try:
        yield
    finally:
        _failures.reset(token)


def is_at_hand(name: str) -> bool:
    """Whether `fetch` would need no download."""
    return _mirrored(name) is not None or (paths.download_cache() / name).is_file()


def fetch(name: str, digest: str) -> Path:
    """The checked file, from the folder that ASRLIB_DATA names, from the cache, or from its source."""
    if mirrored := _mirrored(name):
        if pooch.file_hash(str(mirrored)) != digest:
            raise UserError(f"{mirrored} does not have its pinned checksum. Replace it, or unset ASRLIB_DATA.")
        return mirrored
    url, cache = BASE_URL + quote(name), paths.download_cache()
    if (failures := _failures.get([])) and not (cache / name).is_file():
        raise UnreachableError(failures[0])
    source = pooch.Pooch(cache, "", {name: f"sha256:{digest}"}, {name: url}, retry_if_failed=_RETRIES)
    try:
        return Path(source.fetch(name, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        failures.append(
            f"Cannot download {name} from {BASE_URL} ({status or error.strerror or type(error).__name__}). "
            "Try again, or set ASRLIB_DATA to a folder that holds that path."
        )
        raise UnreachableError(failures[0]) from error
    except ValueError as error:
        raise UserError(f"The download of {url} does not have its pinned checksum, and was discarded.") from error


def _mirrored(name: str) -> Path | None:
    folder = os.environ.get("ASRLIB_DATA")
    return path if folder and (path := Path(folder).expanduser() / name).is_file() else None
