"""From a jupytext source to an executed notebook, with its parameters checked on the way."""

import copy
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import jupytext
import nbformat
import papermill
from traitlets.config import Config

from asrlib.build import freshness, inputs
from asrlib.build.parameters import declared, notebook_source, with_values
from asrlib.build.plan import OVERRIDES, Chapter
from asrlib.errors import MissingInputError, UserError
from asrlib.files import paths
from asrlib.files.replacing import replacing
from asrlib.publish.page import notice_html

_USER_ERRORS = {"UnreachableError": MissingInputError, "MissingInputError": MissingInputError} | dict.fromkeys(
    ["UserError", "MisfitError", "DamagedError"], UserError
)
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_NOT_EXECUTED = "This chapter has not been executed yet, so its results are missing."


def title_of(chapter: Chapter) -> str:
    return generate(chapter).cells[0].source.splitlines()[0].removeprefix("# ")


def describe(chapter: Chapter) -> str:
    """The chapter's name and title, and a line for each parameter."""
    lines = [f"{chapter.name}: {title_of(chapter)}"]
    for name, (value, meaning) in declared(chapter.notebook).items():
        lines.append(f"  {f'{name} = {chapter.parameters.get(name, value)!r}':<40}  {meaning}".rstrip())
    return "\n".join(lines)


def generate(chapter: Chapter, typed: Mapping[str, str] | None = None) -> nbformat.NotebookNode:
    """The chapter as a notebook that is ready to run. `typed` overrides parameters with values as a user types them.

    The values go into the `parameters` cell itself. An injected cell would be dropped by the next papermill run, and
    the BERT chapter would quietly become GPT-2's.
    """
    notebook = jupytext.read(notebook_source(chapter.notebook))
    notebook.metadata.pop("jupytext", None)
    notebook.metadata.setdefault("kernelspec", _KERNEL)
    notebook.metadata.setdefault("language_info", {"name": "python", "pygments_lexer": "ipython3"})
    if not notebook.cells or notebook.cells[0].cell_type != "markdown":
        raise UserError(f"notebooks/{chapter.notebook}.py must begin with a Markdown cell that holds its title.")
    if chapter.title:
        notebook.cells[0].source = f"# {chapter.title}\n" + notebook.cells[0].source.partition("\n")[2]
    if chapter.notice:
        shown = f"from asrlib.publish.page import notice\n\nnotice({chapter.notice!r})"
        notebook.cells.insert(1, nbformat.v4.new_code_cell(shown, metadata={"tags": ["remove-input"]}))
    if not any("parameters" in cell.metadata.get("tags", []) for cell in notebook.cells):
        with_values("", chapter.parameters, typed or {})  # refuses any that were given
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "parameters" in tags:
            cell.source = with_values(cell.source, chapter.parameters, typed or {})
            cell.metadata["mystnb"] = {"code_prompt_show": "Show parameters", "code_prompt_hide": "Hide parameters"}
        if cell.cell_type == "code" and not tags:
            # A cell that only words a finding reads as prose. Other code is folded.
            cell.metadata["tags"] = ["remove-input" if cell.source.startswith("say(") else "hide-input"]
    return notebook


def write_missing_notebooks(chapters: Iterable[Chapter]) -> None:
    """Give each chapter that has not been executed a notebook of its present source, for papermill."""
    for chapter in chapters:
        if not is_executed(chapter):
            notebook = generate(chapter)
            # As an output, so that running the notebook takes it away.
            shown = nbformat.v4.new_output("display_data", {"text/html": notice_html(_NOT_EXECUTED)})
            for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][:1]:
                cell.outputs = [shown]
            _write(notebook, chapter.executed)


def is_executed(chapter: Chapter) -> bool:
    cells = nbformat.read(chapter.executed, 4).cells if chapter.executed.is_file() else []
    return any(cell.get("execution_count") for cell in cells)


def run_chapter(
    chapter: Chapter,
    typed: Mapping[str, str] | None = None,
    out: Path | None = None,
    *,
    overrides: Path | None = None,
    only_store: str = "",
) -> Path:
    """Execute the chapter. Its notebook is replaced only if every cell has run."""
    target = out or chapter.executed
    if target.suffix != ".ipynb":
        raise UserError(f"The executed notebook's name must end in .ipynb, not {target.name!r}.")
    source, began = generate(chapter, typed), time.time()
    target.parent.mkdir(parents=True, exist_ok=True)
    environment = {OVERRIDES: str(overrides.resolve()) if overrides else ""}
    try:
        executed, read = _execute(source, environment | ({paths.ONLY_STORE: only_store} if only_store else {}))
    except papermill.PapermillExecutionError as error:
        if kind := _USER_ERRORS.get(error.ename):
            raise kind(f"In the chapter {chapter.name}: {error.evalue}") from error
        raise UserError(f"The chapter {chapter.name} failed:{error}") from error
    executed.metadata.pop("papermill")  # it holds the whole source again
    _write(executed, target)
    if out is None and not only_store:
        freshness.record(chapter, source, read, began, overrides)
    return target


def _write(notebook: nbformat.NotebookNode, file: Path) -> None:
    file.parent.mkdir(exist_ok=True)
    with replacing(file) as unfinished:
        nbformat.write(notebook, unfinished)


def _execute(
    notebook: nbformat.NotebookNode, environment: Mapping[str, str]
) -> tuple[nbformat.NotebookNode, list[list[str]]]:
    """The executed notebook, and what it read."""
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "inputs"
        log.touch()
        for_kernel = {
            "JUPYTER_PREFER_ENV_PATH": "1",  # the kernel of this environment, not one that the user has installed
            "PYTHONWARNINGS": os.environ.get("PYTHONWARNINGS", "ignore:IProgress not found"),  # progress is text here
            inputs.LOG: str(log),
        }
        # Over TCP, other users of the machine could listen in, and the kernel warns of that.
        private = {"transport": "ipc", "ip": f"{scratch}/kernel"} if os.name == "posix" else {}
        with _environment(for_kernel | dict(environment)):
            executed = papermill.execute_notebook(
                copy.deepcopy(notebook),  # not a path, in which papermill would take {braces} for parameters
                None,
                progress_bar=False,
                stderr_file=sys.stderr,
                config=Config(KernelManager=private),
                extra_arguments=[
                    f"--IPKernelApp.extra_extensions={inputs.__name__}",
                    # Jupyter interrupts a kernel to shut it down, which the kernel sometimes logs as an error.
                    "--IPKernelApp.log_level=CRITICAL",
                ],
            )
        return executed, [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
