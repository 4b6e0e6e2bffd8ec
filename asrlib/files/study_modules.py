"""Finds the source of a study's modules without importing them, and as it was when they were imported."""

import sys
import sysconfig
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from asrlib.errors import UserError
from asrlib.files.definitions import Dotted, Source

STUDIES = "studies"
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")

_imported_at = dict.fromkeys(sys.modules, time.time())
_as_imported: dict[tuple[str, float], tuple[object, Source]] = {}  # with the loader, which is new at each import


class _ImportClock:
    """Finds nothing, and notes the time."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        _imported_at[name] = time.time()


def is_study(module: str, file: str | Path | None) -> bool:
    """Whether it is the user's code, and not asrlib's, Python's or that of an installed package."""
    if (package := module.partition(".")[0]) in ("asrlib", STUDIES):
        return package == STUDIES
    if package != "__main__":
        file = file or getattr(sys.modules.get(package), "__file__", None)
    if file is None:  # a notebook, or a module that is built in
        return package not in sys.stdlib_module_names
    installed = {"site-packages", "dist-packages"}.intersection(Path(file).parts)
    return not installed and not Path(file).is_relative_to(_STANDARD_LIBRARY)


def locate(dotted: Dotted) -> tuple[str, Path | None, Dotted]:
    """The study's module that the name begins with, its file (None for any other module), and the rest of the name."""
    loaded = sys.modules.get(dotted[0])
    if not (spec := getattr(loaded, "__spec__", None) if loaded else find_spec(dotted[0])):
        return dotted[0], None, dotted[1:]
    folders = [Path(folder) for folder in spec.submodule_search_locations or []]
    file, length = Path(spec.origin) if spec.has_location and spec.origin else None, 1
    if not is_study(dotted[0], file or next(iter(folders), None)):
        return dotted[0], None, dotted[1:]
    for part in dotted[1:]:
        inner = [folder / part for folder in folders if (folder / part).is_dir()]
        files = [*(folder / "__init__.py" for folder in inner), *(folder / f"{part}.py" for folder in folders)]
        if not (found := next(filter(Path.is_file, files), None)) and not inner:
            break
        file, folders, length = found, inner, length + 1
    return ".".join(dotted[:length]), file if file and file.suffix == ".py" else None, dotted[length:]


def source_of(name: str, file: Path) -> Source:
    """The code that would run in this process. After an edit to an imported module, that is not the file's."""
    module, imported = sys.modules.get(name), _imported_at.get(name, time.time())
    loader = getattr(module, "__loader__", None) if getattr(module, "__file__", None) == str(file) else None
    known = _as_imported.get((name, imported))
    if loader and imported < file.stat().st_mtime <= time.time():
        if not known:
            raise UserError(f"{file.name} was edited after it was imported. Restart Python or the notebook's kernel.")
        if known[0] is loader:
            return known[1]
    source = parsed(file.read_bytes(), name if file.name == "__init__.py" else name.rpartition(".")[0])
    if loader:
        _as_imported[name, imported] = loader, source
    return source


@cache
def parsed(text: str | bytes, package: str = "") -> Source:
    return Source(text, package)


sys.meta_path.insert(0, _ImportClock())
if _script := getattr(sys.modules["__main__"], "__file__", None):  # which may be edited while it runs
    with suppress(OSError, SyntaxError, ValueError):
        source_of("__main__", Path(_script))
