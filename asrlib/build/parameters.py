"""A notebook's `parameters` cell: what it declares, and the same cell with other values."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from asrlib.build.strict_yaml import TextLoader
from asrlib.errors import UserError, check_choice
from asrlib.files import paths

_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping such as {name: value}",
}
_CELL = re.compile(r'^# %% tags=\[[^\n]*"parameters".*?\n(.*?)(?=^# %%|\Z)', re.MULTILINE | re.DOTALL)


class Parameter(NamedTuple):
    value: Any
    meaning: str


def notebook_source(notebook: str, root: Path | None = None) -> Path:
    source = (root or paths.book_root()) / "notebooks" / f"{notebook}.py"
    if not source.is_file():
        raise UserError(f"The book needs {source}, which does not exist.")
    return source


def declared(notebook: str, root: Path | None = None) -> dict[str, Parameter]:
    """The notebook's parameters, each with the comment on its first line."""
    match = _CELL.search(notebook_source(notebook, root).read_text(encoding="utf-8"))
    cell = match[1] if match else ""
    lines = cell.splitlines()
    return {
        name: Parameter(_default(name, node), lines[node.lineno - 1].partition("  # ")[2])
        for name, node in _assignments(cell).items()
    }


def with_values(cell: str, values: Mapping[str, Any], typed: Mapping[str, str]) -> str:
    """`typed` holds values as a user types them, and comes before `values`."""
    assignments = _assignments(cell)
    for name in (*values, *typed):
        check_choice("parameter", name, assignments)
    lines = cell.encode().split(b"\n")  # the syntax tree counts columns in bytes
    for name, node in reversed(assignments.items()):
        if name in values or name in typed:
            default = _default(name, node)
            value = _parse(name, typed[name], default) if name in typed else of_declared_kind(values[name], default)
            _check_kind(name, value, type(default))
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            lines[first : last + 1] = [before + repr(value).encode() + after]
    return b"\n".join(lines).decode()


def guard(cell: str) -> str:
    """The cell that follows these parameters. papermill itself only warns of a name that they lack."""
    kinds = "".join(f"    {name}={_kind_of(node).__name__},\n" for name, node in _assignments(cell).items())
    return f"from asrlib.build.parameters import check_injected\n\ncheck_injected(\n    globals(),\n{kinds})"


def check_injected(values: Mapping[str, Any], /, **kinds: type) -> None:
    """Refuse an unknown name or a value of another kind, if the cell that ran last was injected by papermill."""
    cell = values["In"][-2]
    for name in _assignments(cell) if cell.startswith("# Parameters\n") else ():
        check_choice("parameter", name, kinds)
        _check_kind(name, values[name], kinds[name])


def of_declared_kind(value: Any, default: Any) -> Any:
    """A value from a YAML file, which gives 010 and 1e-3 as text, as a number where the default is one."""
    if isinstance(value, list) and isinstance(default, list) and default:
        return [of_declared_kind(entry, default[0]) for entry in value]
    if type(default) in (int, float) and isinstance(value, str) and re.fullmatch(r"[-+\d._eE]+", value):
        with suppress(ValueError):
            return type(default)(value)
        with suppress(ValueError):
            number = float(value)
            return int(number) if number.is_integer() else number
    return value


def _check_kind(name: str, value: object, kind: type) -> None:
    if kind in _KINDS and type(value) is not kind and (kind, type(value)) != (float, int):
        raise UserError(f"The parameter {name} must be {_KINDS[kind]}, not {value!r}.")


def _default(name: str, node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError as error:
        raise UserError(f"The parameter {name} must be a plain value, not {ast.unparse(node)}.") from error


def _kind_of(default: ast.expr) -> type:
    with suppress(ValueError):
        if (kind := type(ast.literal_eval(default))) in _KINDS:
            return kind
    return object


def _assignments(cell: str) -> dict[str, ast.expr]:
    return {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target): node.value
        for node in ast.parse(cell).body
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
    }


def _parse(name: str, text: str, default: Any) -> object:
    """The value of the default's own kind, or the text as it is."""
    if type(default) not in _KINDS:
        raise UserError(f"The parameter {name} cannot be typed. Give it in book/chapters.yml.")
    if isinstance(default, bool):
        return {"true": True, "false": False}.get(text.lower(), text)
    try:
        if isinstance(default, dict):
            return yaml.load(text, TextLoader)
        if isinstance(default, list):
            entries = yaml.load(text if text.lstrip().startswith("[") else f"[{text}]", TextLoader)
            return [_parse(name, entry, default[0] if default else "") for entry in entries]
        return type(default)(text) if (number := of_declared_kind(text, default)) is text else number
    except (ValueError, TypeError, yaml.YAMLError) as error:
        raise UserError(f"The parameter {name} must be {_KINDS[type(default)]}, not {text!r}.") from error
