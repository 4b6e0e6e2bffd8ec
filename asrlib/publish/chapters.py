"""From a jupytext source to an executed notebook, with its parameters checked on the way."""

import os
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jupytext
import nbformat
import papermill
import yaml
from traitlets.config import Config

from asrlib import paths
from asrlib.errors import MissingInputError, UserError, check_choice
from asrlib.outside import UnreachableError
from asrlib.publish.parameters import declared, notebook_source, with_values
from asrlib.table_files import existing_file, read_text

_USER_ERRORS = {kind.__name__: kind for kind in (UserError, MissingInputError, UnreachableError)}


@dataclass(frozen=True)
class Chapter:
    """A notebook with one choice of parameters. The same notebook may make several chapters."""

    name: str
    notebook: str
    title: str = ""  # in place of the notebook's own
    parameters: Mapping[str, Any] = field(default_factory=dict)
    banner: str = ""  # Markdown for a warning under the title

    @property
    def executed(self) -> Path:
        return paths.editable_book() / "chapters" / f"{self.name}.ipynb"


def all_chapters(*, quick: bool = False, overrides: Path | None = None) -> list[Chapter]:
    """The chapters of `book/chapters.yml`. `overrides` is a YAML file of further parameters, by chapter."""
    listing = paths.book_root() / "book" / "chapters.yml"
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


def _by_chapter(file: Path) -> dict[str, dict[str, Any]]:
    try:
        return {name: {**(entry or {})} for name, entry in yaml.safe_load(read_text(existing_file(file))).items()}
    except (yaml.YAMLError, TypeError, AttributeError) as error:
        raise UserError(f"{file} must name chapters, each with lines of `name: value` below it: {error}") from error


def describe(chapter: Chapter) -> str:
    """The chapter's name and title, and a line for each parameter."""
    lines = [f"{chapter.name}: {generate(chapter).cells[0].source.splitlines()[0].removeprefix('# ')}"]
    for name, (value, meaning) in declared(chapter.notebook).items():
        lines.append(f"  {f'{name} = {chapter.parameters.get(name, value)!r}':<40}  {meaning}".rstrip())
    return "\n".join(lines)


def find_chapter(name: str) -> Chapter:
    chapters = {chapter.name: chapter for chapter in all_chapters()}
    check_choice("chapter", name, chapters)
    return chapters[name]


def generate(chapter: Chapter, typed: Mapping[str, str] | None = None) -> nbformat.NotebookNode:
    """The chapter as a notebook that is ready to run. `typed` overrides parameters with values as a user types them.

    The values go into the `parameters` cell itself. An injected cell would be dropped by the next papermill run, and
    the BERT chapter would quietly become GPT-2's.
    """
    notebook = jupytext.read(notebook_source(chapter.notebook))
    notebook.metadata.pop("jupytext", None)
    title, _, opening = notebook.cells[0].source.partition("\n")
    banner = [f"\n```{{warning}}\n{chapter.banner}\n```"] if chapter.banner else []
    notebook.cells[0].source = "\n".join([f"# {chapter.title}" if chapter.title else title, *banner, opening])
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "parameters" in tags:
            cell.source = with_values(cell.source, chapter.parameters, typed or {})
            cell.metadata["mystnb"] = {"code_prompt_show": "Show parameters", "code_prompt_hide": "Hide parameters"}
        if cell.cell_type == "code" and not tags:
            # A cell that only words a finding reads as prose. Other code is folded.
            cell.metadata["tags"] = ["remove-input" if cell.source.startswith("say(") else "hide-input"]
    return notebook


def run_chapter(
    chapter: Chapter,
    typed: Mapping[str, str] | None = None,
    out: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Path:
    """Execute the chapter. Its notebook is replaced only if every cell has run."""
    notebook = generate(chapter, typed)
    out = out or chapter.executed
    if out.suffix != ".ipynb":
        raise UserError(f"The executed notebook's name must end in .ipynb, not {out.name!r}.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
        try:
            executed = _execute(notebook, environment or {})
        except papermill.PapermillExecutionError as error:
            if kind := _USER_ERRORS.get(error.ename):
                raise kind(f"In the chapter {chapter.name}: {error.evalue}") from error
            raise UserError(f"The chapter {chapter.name} failed:{error}") from error
        executed.metadata.pop("papermill")  # it holds the whole source again
        unfinished = Path(scratch) / out.name
        nbformat.write(executed, unfinished)
        unfinished.replace(out)
    return out


def _execute(notebook: nbformat.NotebookNode, environment: Mapping[str, str]) -> nbformat.NotebookNode:
    for_kernel = {
        "JUPYTER_PREFER_ENV_PATH": "1",  # the kernel of this environment, not one that the user has installed
        "PYTHONWARNINGS": os.environ.get("PYTHONWARNINGS", "ignore:IProgress not found"),  # progress is text here
    }
    with tempfile.TemporaryDirectory() as sockets, patch.dict(os.environ, for_kernel | dict(environment)):
        # Over TCP, other users of the machine could listen in, and the kernel warns of that.
        private = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
        return papermill.execute_notebook(
            notebook,  # not a path, in which papermill would take {braces} for parameters
            None,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=Config(KernelManager=private),
            # Jupyter interrupts a kernel to shut it down, which the kernel sometimes logs as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
