"""Walks a YAML document in which every value stays text, and every mistake is named by its place."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple, NoReturn

import yaml

from asrlib.errors import UserError
from asrlib.stimuli.spacing import evenly_spaced

MAX_ENTRIES, MAX_CHARACTERS = 50_000, 1_000_000  # also where aliases multiply them
MAX_DEPTH = 20
_TOO_MANY = f"more than the limit of {MAX_ENTRIES:,} entries"
_QUOTE = "Put a word in quotes if it holds one of , : # [ ] { } or begins with one of * & ! | > % @ ' \"."
_COMMENT = re.compile(r"[\s,\[]*(#.*)")
_TEXT, _FLAG = "tag:yaml.org,2002:str", "flag"


class Entry(NamedTuple):
    node: yaml.Node
    document: str
    lines: Sequence[str]  # none for a dict
    visited: Counter[str]  # of the whole document
    path: str = ""

    @property
    def place(self) -> str:
        line = f", line {self.node.start_mark.line + 1}" if self.lines and self.path else ""
        return f"{self.document}{line}{f' ({self.path})' if self.path else ''}"

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_quoted(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and self.node.style in ("'", '"')

    @property
    def comment(self) -> str:
        """The one that directly follows this text, or the bracket that opens this list, with its #."""
        mark = self.node.start_mark if self.is_list else self.node.end_mark
        found = self.lines and mark.line < len(self.lines) and _COMMENT.match(self.lines[mark.line], mark.column)
        return found[1].rstrip() if found else ""

    def refuse(self, cause: str) -> NoReturn:
        raise UserError(f"In {self.place}: {cause}")

    def refuse_comment(self) -> NoReturn:
        self.refuse(
            f"{self.comment[:40]!r} would be dropped as a comment. If it is part of the text, put the text in quotes. "
            "If not, give it a line of its own."
        )

    def mapping(self, keys: Collection[str] = (), required: Collection[str] = ()) -> dict[str, Entry]:
        """By key. Where the `keys` are fixed, their letter case does not count."""
        if not self.is_mapping:
            self.refuse(f"expected lines of `key: value`{f', with the keys {listed(keys)}' if keys else ''}.")
        entries: dict[str, Entry] = {}
        by_look: dict[str, str] = {}
        for key_node, value in self.node.value:
            key_entry = self._child(key_node, self.path or "top level")
            key = key_entry.text().lower() if keys else key_entry.text()
            if key == "<<":
                key_entry.refuse("YAML's merge key << is not read. Write the keys out, or use an alias for a value.")
            if keys and key not in keys:
                key_entry.refuse(f"unknown key {key_entry.text()!r}. The keys here are {listed(keys)}.")
            if key in entries or not (look := look_of(key)):
                key_entry.refuse(f"the key {key!r} is repeated." if key in entries else "a key is empty.")
            if by_look.setdefault(look, key) != key:
                key_entry.refuse(other_form(key, by_look[look]))
            entries[key] = self._child(value, f"{self.path}.{key}".lstrip("."))
        if missing := [key for key in required if key not in entries]:
            self.refuse(f"the key {missing[0]} is missing.")
        return entries

    def items(self) -> list[Entry]:
        """A list's entries, or a single value as a list of one."""
        return [self._child(node, self.path) for node in self.node.value] if self.is_list else [self]

    def text(self) -> str:
        if self.node.tag == _FLAG:
            self.refuse(f"expected text or a number, not {self.node.value}.")
        if not isinstance(self.node, yaml.ScalarNode) or self.node.tag != _TEXT:
            self.refuse(f"expected text. {_QUOTE}")
        return self.node.value.strip()

    def choice(self, options: Collection[str]) -> str:
        if (value := self.text().lower()) not in options:
            self.refuse(f"{self.text()[:40]!r} is none of {listed(options)}.")
        return value

    def flag(self) -> bool:
        if self.node.tag == _FLAG:
            return self.node.value == "True"
        return self.choice(["true", "false", "yes", "no"]) in ("true", "yes")

    def number(self, least: int, most: int) -> int:
        text = self.text()
        if not (text.isdecimal() and len(text) < 12 and least <= int(text) <= most):
            self.refuse(f"expected a whole number from {least} to {most:,}, not {text[:40]!r}.")
        return int(text)

    def _child(self, node: yaml.Node, path: str) -> Entry:
        self.visited["entries"] += 1
        self.visited["characters"] += len(node.value)
        if self.visited["entries"] > MAX_ENTRIES or self.visited["characters"] > MAX_CHARACTERS:
            self.refuse(f"there are {_TOO_MANY}, or of {MAX_CHARACTERS:,} characters.")
        return Entry(node, self.document, self.lines, self.visited, path)


def listed(names: Collection[str]) -> str:
    return ", ".join(names)


def look_of(name: str) -> str:
    """The same for names that differ only in their Unicode form."""
    return evenly_spaced(unicodedata.normalize("NFKC", name))


def other_form(name: str, other: str) -> str:
    return f"{name!r} and {other!r} differ only in their Unicode form ({name!a} and {other!a}). Type them alike."


def parse(text: str, document: str) -> Entry:
    try:
        _check_extent(text, document)
        node = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to ".join(dict.fromkeys(str(mark.line + 1) for mark in marks))
        raise UserError(
            f"{document} is not valid YAML at line {lines}: {error.problem}. Indent with spaces, and begin a comment "
            f"with #. {_QUOTE}"
        ) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise UserError(f"{document} is not valid YAML: {' '.join(str(error).split())}") from error
    if node is None:
        raise UserError(f"{document} is empty.")
    return Entry(node, document, text.splitlines(), Counter())


def _check_extent(text: str, document: str) -> None:
    """Before a tree is built, which takes long for a large file, and overflows the stack for a deep one."""
    depth = entries = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        entries += isinstance(event, yaml.NodeEvent)
        if depth > MAX_DEPTH or entries > MAX_ENTRIES:
            excess = _TOO_MANY if entries > MAX_ENTRIES else f"more than {MAX_DEPTH} levels, one within another"
            line = event.start_mark and event.start_mark.line + 1
            raise UserError(f"In {document}, line {line}: there are {excess}.")


def from_values(values: Mapping[str, Any], document: str) -> Entry:
    """The same for a dict. Its texts count as quoted."""
    entries = count()

    def node(value: object, path: tuple[str, ...]) -> yaml.Node:
        if len(path) > MAX_DEPTH or next(entries) > MAX_ENTRIES:
            raise UserError(f"In {document}: there are {_TOO_MANY}, or more than {MAX_DEPTH} levels.")
        if isinstance(value, Mapping):
            return yaml.MappingNode(
                "", [(node(key, path), node(each, (*path, str(key)))) for key, each in value.items()]
            )
        if isinstance(value, list | tuple):
            return yaml.SequenceNode("", [node(each, (*path, "")) for each in value])
        if isinstance(value, bool):  # which is no word: it may have been "no", before another reader of YAML changed it
            return yaml.ScalarNode(_FLAG, str(value))
        if not isinstance(value, str | Integral):
            place = ".".join(filter(None, path))
            raise UserError(f"In {document} ({place}): expected text, a whole number, a list or a dict, not {value!r}.")
        return yaml.ScalarNode(_TEXT, str(value), style='"')

    return Entry(node(values, ()), document, (), Counter())
