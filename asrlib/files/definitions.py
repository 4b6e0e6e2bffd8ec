"""Reads Python source without running it: what a statement means, which names it uses, and where those are bound."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from asrlib.files.fingerprints import fingerprint

Dotted = tuple[str, ...]  # a name, and the attributes that are taken of it

_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_COMPREHENSION = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_WITHOUT_EFFECT = {"annotation", "returns", "type_comment", "kind"}
_ALTERING = {"add", "append", "extend", "insert", "pop", "remove", "reverse", "seed", "setdefault", "sort", "update"}


@cache
def digest(node: ast.AST) -> str:
    """The same under every version of Python, and whatever the layout, comments, docstrings and annotations."""
    return fingerprint(_meaning(node))


def _meaning(node: object) -> object:
    match node:
        case list():
            return [_meaning(each) for each in node if not _is_inert(each)]
        case ast.JoinedStr(values):  # versions differ in the empty pieces that they leave, and in wrapping a lone one
            pieces = [_meaning(each) for each in values if getattr(each, "value", None) != ""]
            return pieces[0] if len(pieces) == 1 else pieces
        case ast.AST():  # later versions add fields, which are empty in code that earlier ones can read
            return {type(node).__name__: {name: _meaning(value) for name, value in _fields(node)}}
    return ascii(node)


def _is_inert(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _fields(node: ast.AST) -> Iterator[tuple[str, object]]:
    return (field for field in ast.iter_fields(node) if field[0] not in _WITHOUT_EFFECT and field[1] not in (None, []))


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for _, value in _fields(node):
        yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, ast.AST))


@cache
def uses(node: ast.AST) -> frozenset[Dotted]:
    """The names that it takes from outside, or imports."""
    if isinstance(node, ast.Name):
        return frozenset([(node.id,)] if isinstance(node.ctx, ast.Load) else [])
    if isinstance(node, ast.Attribute) and (dotted := _dotted(node)):
        return frozenset([dotted])
    used = frozenset().union(*map(uses, _children(node)))
    if isinstance(node, _FUNCTION):
        shared = {name for each in ast.walk(node) if isinstance(each, ast.Global | ast.Nonlocal) for name in each.names}
        own = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        own = own.union(*map(_assigned, _children(node))) - shared
        outside = [node.args, *getattr(node, "decorator_list", [])]
    elif isinstance(node, _COMPREHENSION):
        own, outside = set().union(*(_assigned(each.target) for each in node.generators)), [node.generators[0].iter]
    else:
        return used
    return frozenset(each for each in used if each[0] not in own).union(*map(uses, outside))


def _dotted(node: ast.AST) -> Dotted:
    if isinstance(node, ast.Attribute):
        return (*head, node.attr) if (head := _dotted(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()


def _assigned(node: ast.AST) -> set[str]:
    if isinstance(node, _DEFINITION):
        return {node.name}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    return set() if isinstance(node, ast.Lambda | _COMPREHENSION) else set().union(*map(_assigned, _children(node)))


@cache
def alters(node: ast.AST) -> frozenset[str]:
    """The outside names whose values it changes: by `global`, by assigning to a part, or by the likes of `append`."""
    holders, names = [], set()
    for each in ast.walk(node):
        match each:
            case ast.Global(declared):
                names.update(declared)
            case ast.Attribute(holder, _, ast.Store() | ast.Del()) | ast.Subscript(holder, _, ast.Store() | ast.Del()):
                holders.append(holder)
            case ast.Expr(ast.Call(ast.Attribute(holder, method))) if method in _ALTERING:
                holders.append(holder)
    for holder in holders:
        while isinstance(holder, ast.Attribute | ast.Subscript):
            holder = holder.value
        names.update(used[0] for used in uses(node) if used[:1] == _dotted(holder))
    return frozenset(names)


class Source:
    """A module, or a notebook's cell."""

    def __init__(self, text: str | bytes, package: str = "") -> None:
        self.tree = ast.parse(text)
        self.imports: dict[str, list[Dotted]] = defaultdict(list)  # by the name that is bound, anywhere in it
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    parts = tuple(alias.name.split("."))
                    self.imports[alias.asname or parts[0]].append(parts if alias.asname else parts[:1])
            elif isinstance(node, ast.ImportFrom):
                above = package.rsplit(".", node.level - 1)[0] if node.level else ""
                parts = tuple(filter(None, f"{above}.{node.module or ''}".split(".")))
                for alias in node.names:
                    self.imports[alias.asname or alias.name].append((*parts, alias.name))

    def functions(self, name: str, line: int) -> list[ast.AST]:
        """Those that a code object with this name and first line may come from."""
        return [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, _FUNCTION)
            and getattr(node, "name", "<lambda>") == name
            and [*getattr(node, "decorator_list", []), node][0].lineno == line
        ]

    def bindings(self, seen_from: ast.AST | None = None) -> dict[str, list[ast.AST]]:
        """By name, the statements that give it its value: those at the top, and those around an inner function.

        A loop around that function binds nothing, as its variable is one of the function's parameters in all but name.
        """
        statements, bound = list(_statements(self.tree, seen_from)), defaultdict(list)
        for statement in statements:
            for name in _assigned(statement) | alters(statement):
                bound[name].append(statement)
        helpers = {each.name: alters(each) for each in statements if isinstance(each, ast.FunctionDef)}
        for statement in statements:  # which may fill a registry by a helper, as its decorator or in a plain call
            called = getattr(statement, "decorator_list", [statement] if isinstance(statement, ast.Expr) else [])
            for name in {name for each in called for used in uses(each) for name in helpers.get(used[0], ())}:
                bound[name].append(statement)
        return bound


def _statements(parent: ast.AST, inner: ast.AST | None) -> Iterator[ast.AST]:
    for child in _children(parent):
        around = inner is not None and inner in parts_of(child)
        if isinstance(child, _DEFINITION) or (isinstance(child, ast.stmt) and not around):
            yield child
        if around:
            yield from _statements(child, inner)


@cache
def parts_of(node: ast.AST) -> frozenset[ast.AST]:
    return frozenset(ast.walk(node)) - {node}
