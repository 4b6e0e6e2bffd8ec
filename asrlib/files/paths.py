"""Where the book's sources, its published scores and the user's own files are."""

import os
from pathlib import Path

import platformdirs

from asrlib.errors import UserError

ONLY_STORE = "ASRLIB_ONLY_STORE"  # a quick build sets it, so that its chapters read no score that they did not make

_INSTALLED = Path(__file__).resolve().parents[2]
_IN_WHEEL = _INSTALLED / "asrlib_book"


def installed_book() -> Path:
    """The book that came with this asrlib: its checkout, or the copy inside a wheel."""
    return _IN_WHEEL if _IN_WHEEL.is_dir() else _INSTALLED


def book_root() -> Path:
    """The copy of the book that holds the working directory, or else the installed one."""
    here = Path.cwd()
    copies = (folder for folder in (here, *here.parents) if (folder / "book" / "scores").is_dir())
    return next(copies, installed_book())


def editable_book() -> Path:
    if (root := book_root()) == _IN_WHEEL:
        raise UserError("There is no book here. Make one with `asrlib new DIR`, and run this inside it.")
    return root


def studies_folder() -> Path:
    return book_root() / "notebooks" / "studies"


def published_store() -> Path:
    return book_root() / "book" / "scores"


def stores_to_read(own: Path | None = None) -> list[Path]:
    """The published store, then the one that takes new scores."""
    if only := os.environ.get(ONLY_STORE):
        return [Path(only)]
    return list(dict.fromkeys([published_store().resolve(), (own or user_store()).resolve()]))


def user_store() -> Path:
    return Path(os.environ.get("ASRLIB_STORE") or platformdirs.user_data_path("asrlib") / "scores").expanduser()


def download_cache() -> Path:
    return platformdirs.user_cache_path("asrlib")
