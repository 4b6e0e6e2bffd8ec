"""Makes `import studies` find `notebooks/studies/` of the copy that one is in, or else of the installed book."""

import pkgutil
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path

from asrlib.files import older_copies, paths

_NAME = "studies"


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def import_all() -> None:
    """So that the kinds of run and the sentences that they define are known. Those of an older copy cannot be."""
    if older_copies.release_of(paths.book_root()):
        return
    folder = paths.studies_folder()
    if str(folder) in getattr(import_module(_NAME), "__path__", []):
        for module in pkgutil.iter_modules([str(folder)]):
            import_module(f"{_NAME}.{module.name}")


class _Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != _NAME:
            return None
        usual, ours = PathFinder.find_spec(name), paths.studies_folder() / "__init__.py"
        if usual and usual.origin and Path(usual.origin) != ours:  # a module of the user's own
            return None
        older_copies.refuse(paths.book_root())
        if not ours.is_file():
            return None
        # A plain folder that happens to be named so hides nothing, and loses nothing.
        folders = list(dict.fromkeys([*((usual and usual.submodule_search_locations) or []), str(ours.parent)]))
        return spec_from_file_location(name, ours, submodule_search_locations=folders)
