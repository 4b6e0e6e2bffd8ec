"""A stamp of the study code that a function reaches, so that what it made is not taken for what an edit would make.

Nothing is run or imported for it. Code in a file is followed by its names, through imports, to whole top-level
definitions. A notebook has no one file, so a cell's function is followed by the values that its names have.
"""

import ast
import linecache
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from functools import cache, cached_property, partial
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.files.definitions import Dotted, Source, alters, digest, parts_of, uses
from asrlib.files.fingerprints import fingerprint
from asrlib.files.study_modules import STUDIES, is_study, locate, parsed, source_of

_PLAIN = bool | int | float | complex | str | bytes | range | PurePath | None
_FOR_THE_RECORD = "device"  # where something is computed does not decide it
_computing = ContextVar("computing", default="")


class Code(NamedTuple):
    stamp: str
    studies: frozenset[str]  # a digest of each whole module of `studies` that it draws on


def code_of(*things: object) -> Code:
    """Of functions, classes, or objects that have some."""
    reach = _Reach()
    for thing in things:
        reach.follow(thing)
    outermost = reach.nodes - frozenset().union(*map(parts_of, reach.nodes))
    return Code(fingerprint(sorted(reach.marks.union(map(digest, outermost)))), frozenset(reach.studies))


def studies_now() -> list[str]:
    """As in `Code.studies`, for every module there is."""
    files = sorted(paths.studies_folder().rglob("*.py"))
    return sorted({_of_module(_read(file.stem, file)) for file in files if ".ipynb_checkpoints" not in file.parts})


@contextmanager
def computing(code: Code) -> Iterator[None]:
    token = _computing.set(code.stamp)
    try:
        yield
    finally:
        _computing.reset(token)


def training_stamp(network: object, next_batch: object) -> str:
    """Of their code, and of that of the kept table that the training is for."""
    return _computing.get() + code_of(network, next_batch).stamp


class _Scope(NamedTuple):
    source: Source
    module: str = ""
    inner: ast.AST | None = None  # the function from which it is seen
    namespace: Mapping[str, Any] | None = None  # of a notebook


class _Reach:
    def __init__(self) -> None:
        self.nodes: set[ast.AST] = set()
        self.marks: set[str] = set()  # all else that the stamp holds
        self.studies: set[str] = set()
        self.followed: dict[int, object] = {}  # the values stay alive, so that no id is used again
        self.imported: set[Dotted] = set()

    def follow(self, value: object) -> None:
        """To the code that a value has or holds."""
        if isinstance(value, _PLAIN) or id(value) in self.followed:
            return
        self.followed[id(value)] = value
        if isinstance(value, FunctionType):
            self._function(value)
        elif isinstance(value, type):
            self._class(value)
        elif isinstance(value, ModuleType):
            self._import(tuple(value.__name__.split(".")))
        else:
            for part in [*_held_by(value), type(value)]:
                self.follow(part)

    def _function(self, function: FunctionType) -> None:
        code, namespace = function.__code__, function.__globals__
        name, file, imports = namespace.get("__name__", ""), namespace.get("__file__"), {}
        if studied := is_study(name, file):
            in_file = file == code.co_filename and Path(code.co_filename).is_file()
            scope = self._scope(name, Path(code.co_filename)) if in_file else _cell(function)
            nodes, imports = scope.source.functions(code.co_name, code.co_firstlineno), scope.source.imports
            if not self.nodes:  # which of a class's methods it is, say
                self.marks.update(map(digest, nodes))
            for node in nodes:
                self._statement(node, scope._replace(inner=node))
            if not nodes:
                self._compiled(code, namespace)
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            value = _contents(cell)
            if (studied or callable(value)) and not (isinstance(value, ModuleType) and variable in imports):
                self.follow(value)
        for value in (function.__defaults__, function.__kwdefaults__, vars(function).get("__wrapped__")):
            self.follow(value)

    def _compiled(self, code: CodeType, namespace: Mapping[str, Any]) -> None:
        """For a function without source, as at Python's prompt. This part depends on Python's version."""
        constants = [_plain(each) for each in code.co_consts]
        self.marks.add(fingerprint([code.co_code.hex(), code.co_names, constants]))
        for name in code.co_names:
            self._global((name,), namespace, by_value=True)
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self._compiled(inner, namespace)

    def _class(self, cls: type) -> None:
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if not is_study(cls.__module__, file):
            return
        if file and file.endswith(".py"):
            self._name((cls.__qualname__.partition(".")[0],), self._scope(cls.__module__, Path(file)))
        else:
            for name, member in vars(cls).items():
                if not name.startswith("__") or _is_written_out(member):
                    self._value(name, member)
            self.marks.add(fingerprint([base.__name__ for base in cls.__mro__]))
        self.follow(cls.__bases__)

    def _statement(self, node: ast.AST, scope: _Scope) -> None:
        if node not in self.nodes:
            self.nodes.add(node)
            for dotted in sorted(uses(node)):
                self._name(dotted, scope)
                if scope.namespace is not None:
                    self._global(dotted, scope.namespace, by_value=dotted[0] not in alters(node))

    def _name(self, dotted: Dotted, scope: _Scope) -> None:
        name, imports = dotted[0], scope.source.imports
        if name == _FOR_THE_RECORD:
            return
        if name not in (scope.namespace or {}):
            for statement in _bindings(scope.source, scope.inner).get(name, []):
                self._statement(statement, scope)
        for target in imports.get(name, []):
            self._import((*target, *dotted[1:]))
            if target[-1] != name:
                self.marks.add(f"{name} is {target[-1]}")
        for *module, _ in imports.get("*", []):
            self._import((*module, *dotted))
        self._patched(name, scope)

    def _import(self, dotted: Dotted) -> None:
        if dotted in self.imported:
            return
        self.imported.add(dotted)
        name, file, rest = locate(dotted)
        if file:
            scope = self._scope(name, file)
            for each in [rest] if rest else [(bound,) for bound in _bindings(scope.source, None)]:
                self._name(each, scope)

    def _patched(self, name: str, scope: _Scope) -> None:
        """A function or a constant that a notebook has put in place of the module's own."""
        if (value := getattr(sys.modules.get(scope.module), "__dict__", {}).get(name)) is None:
            return
        match _bindings(scope.source, None).get(name):
            case [ast.Assign(value=ast.Constant(written))] if _plain(value) != _plain(written):
                self._value(name, value)
            case _ if isinstance(value, FunctionType) and "__file__" not in value.__globals__:
                self.follow(value)

    def _global(self, dotted: Dotted, namespace: Mapping[str, Any], *, by_value: bool) -> None:
        if (name := dotted[0]) not in namespace or name == _FOR_THE_RECORD:
            return
        if isinstance(value := namespace[name], ModuleType):
            self._import((*value.__name__.split("."), *dotted[1:]))
        elif by_value:
            self._value(name, value)
        else:
            self.follow(value)

    def _value(self, name: str, value: object) -> None:
        self.marks.add(fingerprint([name, _plain(value)]))
        self.follow(value)

    def _scope(self, name: str, file: Path) -> _Scope:
        source = _read(name, file)
        if name.partition(".")[0] == STUDIES:
            self.studies.add(_of_module(source))
        return _Scope(source, name)


_bindings = cache(Source.bindings)


def _read(name: str, file: Path) -> Source:
    try:
        return source_of(name, file)
    except SyntaxError as error:
        raise UserError(f"{file.name} is not valid Python, in line {error.lineno}: {error.msg}.") from error


def _of_module(source: Source) -> str:
    return digest(source.tree)[:8]


def _cell(function: FunctionType) -> _Scope:
    """With those of the notebook's values that no function around this one hides."""
    try:
        source = parsed("".join(linecache.getlines(function.__code__.co_filename)))
    except SyntaxError:
        source = parsed("")
    inner = source.functions(function.__code__.co_name, function.__code__.co_firstlineno)
    around = (each for each in source.tree.body if each in inner or not parts_of(each).isdisjoint(inner))
    names = {dotted[0] for statement in around for dotted in uses(statement)}
    return _Scope(source, namespace={name: value for name, value in function.__globals__.items() if name in names})


def _is_written_out(member: object) -> bool:
    """Not the methods that a dataclass generates, which differ between versions of Python."""
    if not isinstance(member, FunctionType):
        return False
    return (
        member.__code__.co_qualname == member.__qualname__ and member.__globals__.get("__name__") == member.__module__
    )


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return None


def _held_by(value: Any) -> list[Any]:
    match value:
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case classmethod() | staticmethod():
            return [value.__func__]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case dict():
            return list(value.values())
        case list() | tuple() | set() | frozenset():
            return list(value)
    return list(_attributes(value).values())


def _attributes(value: object) -> dict[str, Any]:
    """Of an object that may hold a study's code or settings. What it has computed since it was made is left out."""
    kind = type(value)
    own = is_study(kind.__module__, getattr(sys.modules.get(kind.__module__), "__file__", None))
    if not (own or callable(value) or is_dataclass(value) or kind is SimpleNamespace):
        return {}
    held = getattr(value, "__dict__", {})
    return {name: each for name, each in held.items() if not isinstance(getattr(kind, name, None), cached_property)}


def _plain(value: Any, depth: int = 8) -> object:
    """The data in a value, for a fingerprint."""
    if isinstance(value, _PLAIN):
        return ascii(value)
    inner = partial(_plain, depth=depth - 1)
    match value:
        case type() | FunctionType() | ModuleType():
            return value.__name__
        case _ if not depth:
            return None
        case dict():
            return list(map(inner, value.items()))
        case set() | frozenset():
            return sorted(fingerprint(inner(each)) for each in value)
        case list() | tuple() | partial():
            return list(map(inner, _held_by(value)))
    if type(value).__module__.startswith("pandas") and hasattr(value, "to_csv"):
        return value.to_csv(float_format="%.6g", lineterminator="\n")
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return ascii(value.tolist())
    return inner({name: each for name, each in _attributes(value).items() if not name.startswith("_")})
