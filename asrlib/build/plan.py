"""What the book declares: its chapters, and the parameters of each."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from asrlib.build import inputs
from asrlib.build.parameters import declared, of_declared_kind
from asrlib.errors import UserError, check_choice
from asrlib.files import older_copies, paths
from asrlib.files.inputs import existing_file, read_text

OVERRIDES = "ASRLIB_PARAMETERS"  # tells a chapter the file that `asrlib book --parameters` was given
_DEPARTURE = (
    "This page was executed with other parameters than the published ones. Its numbers, figures and verdicts follow "
    "the data. The surrounding discussion was written for the defaults."
)


@dataclass(frozen=True)
class Chapter:
    """A notebook with one choice of parameters. The same notebook may make several chapters."""

    name: str
    notebook: str
    title: str = ""  # in place of the notebook's own
    parameters: Mapping[str, Any] = field(default_factory=dict)
    notice: str = ""  # shown under the opening

    @property
    def executed(self) -> Path:
        return paths.editable_book() / "chapters" / f"{self.name}.ipynb"


def all_chapters(*, quick: bool = False, overrides: Path | None = None, root: Path | None = None) -> list[Chapter]:
    """The chapters of `book/chapters.yml`. `overrides` is a YAML file of further parameters, by chapter."""
    older_copies.refuse(root := root or paths.book_root())
    listing = root / "book" / "chapters.yml"
    entries, further = _by_chapter(listing), _by_chapter(overrides) if overrides else {}
    for name in further:
        check_choice("chapter", name, entries)
    chapters = []
    for name, entry in entries.items():
        for key in entry:
            check_choice(f"key of {name} in {listing.name}:", key, ("notebook", "title", "parameters", "quick"))
        values = [entry.get("parameters") or {}, (entry.get("quick") or {}) if quick else {}, further.get(name, {})]
        if not all(isinstance(each, dict) for each in values):
            raise UserError(f"In {listing.name}, the parameters of {name} must be lines of `name: value`.")
        parameters = {key: value for each in values for key, value in each.items()}
        chapters.append(Chapter(name, entry.get("notebook", name), entry.get("title", ""), parameters))
    return chapters


def find_chapter(name: str) -> Chapter:
    chapters = {chapter.name: chapter for chapter in all_chapters()}
    check_choice("chapter", name, chapters)
    return chapters[name]


def chapter_parameters(name: str, *, published: bool = False) -> dict[str, Any]:
    """The values with which a chapter runs in this build, for another chapter that draws on its runs.

    `published` leaves out the file that the build was given. A chapter that this copy lacks is taken from asrlib's own.
    """
    overrides = None if published else os.environ.get(OVERRIDES)
    with inputs.standing_for("published" if published else "chapter", name):
        return _parameters(name, Path(overrides) if overrides else None)


def departure(notebook: str, values: Mapping[str, object]) -> str:
    """A sentence for `notice`, if the notebook's `globals()` hold the parameters of none of its chapters."""
    with inputs.standing_for("notebook", notebook):
        choices = _choices_of(notebook)
    same = (all(values.get(name) == value for name, value in each.items() if name != "device") for each in choices)
    return departure_if(bool(choices) and not any(same))


def departure_if(changed: bool) -> str:
    return _DEPARTURE if changed and paths.ONLY_STORE not in os.environ else ""  # a quick build has its own notice


def declared_value(kind: str, name: str, overrides: Path | None) -> object:
    """What the two functions above have read, for telling whether it has changed since."""
    return _choices_of(name) if kind == "notebook" else _parameters(name, overrides if kind == "chapter" else None)


def _parameters(name: str, overrides: Path | None) -> dict[str, Any]:
    for root, file in [(paths.book_root(), overrides), (paths.installed_book(), None)]:
        for chapter in all_chapters(overrides=file, root=root):
            if chapter.name == name:
                return _values(chapter, root)
    raise UserError(f"The book has no chapter {name!r}.")


def _choices_of(notebook: str) -> list[dict[str, Any]]:
    return [_values(chapter, paths.book_root()) for chapter in all_chapters() if chapter.notebook == notebook]


def _values(chapter: Chapter, root: Path) -> dict[str, Any]:
    defaults = {name: parameter.value for name, parameter in declared(chapter.notebook, root).items()}
    return {name: of_declared_kind(chapter.parameters.get(name, value), value) for name, value in defaults.items()}


def _by_chapter(file: Path) -> dict[str, dict[str, Any]]:
    try:
        return {name: {**(entry or {})} for name, entry in yaml.safe_load(read_text(existing_file(file))).items()}
    except (yaml.YAMLError, TypeError, AttributeError) as error:
        raise UserError(f"{file} must name chapters, each with lines of `name: value` below it: {error}") from error
