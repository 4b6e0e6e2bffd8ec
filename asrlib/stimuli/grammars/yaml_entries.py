"""Walks a YAML document in which every value stays text, and every mistake is named by its place."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NoReturn

import yaml

from asrlib.errors import UserError

MAX_ENTRIES = 200_000  # also where aliases multiply them
_QUOTE = "Put a word in quotes if it holds one of , : # [ ] { } or begins with one of * & ! | > % @ ' \"."


@dataclass(frozen=True)
class Entry:
    node: yaml.Node
    document: str
    has_lines: bool
    path: str = ""
    visits: Iterator[int] = field(default_factory=count)

    @property
    def place(self) -> str:
        line = f", line {self.node.start_mark.line + 1}" if self.has_lines and self.path else ""
        return f"{self.document}{line}{f' ({self.path})' if self.path else ''}"

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def refuse(self, cause: str) -> NoReturn:
        raise UserError(f"In {self.place}: {cause}")

    def mapping(self, keys: Collection[str] = (), required: Collection[str] = ()) -> dict[str, Entry]:
        """By key. Where the `keys` are fixed, their letter case does not count."""
        if not self.is_mapping:
            self.refuse(f"expected lines of `key: value`{f', with the keys {listed(keys)}' if keys else ''}.")
        entries: dict[str, Entry] = {}
        for key_node, value in self.node.value:
            key_entry = self._child(key_node, self.path or "top level")
            key = key_entry.text().lower() if keys else key_entry.text()
            if keys and key not in keys:
                key_entry.refuse(f"unknown key {key_entry.text()!r}. The keys here are {listed(keys)}.")
            if key in entries or not key:
                key_entry.refuse(f"the key {key!r} is repeated." if key else "a key is empty.")
            entries[key] = self._child(value, f"{self.path}.{key}".lstrip("."))
        if missing := [key for key in required if key not in entries]:
            self.refuse(f"the key {missing[0]} is missing.")
        return entries

    def items(self) -> list[Entry]:
        """A list's entries, or a single value as a list of one."""
        return [self._child(node, self.path) for node in self.node.value] if self.is_list else [self]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode) or not self.node.tag.endswith(":str"):
            self.refuse(f"expected text. {_QUOTE}")
        return self.node.value.strip()

    def choice(self, options: Collection[str]) -> str:
        if (value := self.text().lower()) not in options:
            self.refuse(f"{self.text()!r} is none of {listed(options)}.")
        return value

    def number(self, least: int, most: int) -> int:
        text = self.text()
        if not (text.isdecimal() and len(text) < 12 and least <= int(text) <= most):
            self.refuse(f"expected a whole number from {least} to {most:,}, not {text[:40]!r}.")
        return int(text)

    def _child(self, node: yaml.Node, path: str) -> Entry:
        if next(self.visits) > MAX_ENTRIES:
            self.refuse(f"there are more than the limit of {MAX_ENTRIES:,} entries.")
        return replace(self, node=node, path=path)


def listed(names: Collection[str]) -> str:
    return ", ".join(names)


def parse(text: str, document: str, *, has_lines: bool = True) -> Entry:
    try:
        node = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to ".join(dict.fromkeys(str(mark.line + 1) for mark in marks))
        raise UserError(
            f"{document} is not valid YAML at line {lines}: {error.problem}. Indent with spaces, and begin a comment "
            f"with #. {_QUOTE}"
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{document} is not valid YAML: {' '.join(str(error).split())}") from error
    if node is None:
        raise UserError(f"{document} is empty.")
    return Entry(node, document, has_lines)


def from_values(values: Mapping[str, Any], document: str) -> Entry:
    """The same for a dict."""

    def as_text(value: object, path: str) -> object:
        if isinstance(value, Mapping):
            return {as_text(key, path): as_text(each, f"{path}.{key}".lstrip(".")) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [as_text(each, path) for each in value]
        if isinstance(value, bool) or not (isinstance(value, str) or hasattr(value, "__index__")):
            raise UserError(f"In {document} ({path}): expected text, a whole number, a list or a dict, not {value!r}.")
        return str(value)

    return parse(yaml.safe_dump(as_text(values, ""), sort_keys=False), document, has_lines=False)
