"""The distinct strings that rules derive, counted and numbered without being spelt out.

The strings of one length are a tree of words in which equal branches are one object: a minimal automaton. A string is
one path, however many ways the rules derive it, so an even choice of paths is an even sample.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

MAX_LENGTH = 200  # in words
MAX_STEPS = 300_000  # for all the languages of a grammar
_NODE_STEPS = 4

Words = tuple[str, ...]
Slot = str | Words  # the name of a rule, or the words that may stand in this place
Rules = Mapping[str, Sequence[Sequence[Slot]]]


class TooLargeError(Exception):
    """A language is past a limit."""


class _Node:
    """Strings of one length: each first word, in sorted order, with the strings that may follow it."""

    def __init__(self, edges: tuple[tuple[str, _Node], ...]) -> None:
        self.edges = edges
        self.size: int = sum(rest.size for _, rest in edges) or 1

    @cached_property
    def after(self) -> dict[str, _Node]:
        return dict(self.edges)

    @cached_property
    def strings_before(self) -> list[int]:
        return [0, *accumulate(rest.size for _, rest in self.edges)]


_END = _Node(())  # the one string of no words
_ByLength = dict[int, _Node]


@dataclass(frozen=True)
class Language:
    """Strings numbered from 0: the shorter first, and then in the order of their words."""

    by_length: _ByLength

    @cached_property
    def sizes(self) -> dict[int, int]:
        """How many strings it has of each length."""
        return {length: self.by_length[length].size for length in sorted(self.by_length)}

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @cached_property
    def words(self) -> list[str]:
        words, nodes = set[str](), set(self.by_length.values())
        while nodes:
            words.update(word for node in nodes for word, _ in node.edges)
            nodes = {rest for node in nodes for _, rest in node.edges}
        return sorted(words)

    def __contains__(self, string: Words) -> bool:
        node = self.by_length.get(len(string))
        for word in string:
            if node is None:
                break
            node = node.after.get(word)
        return node is _END

    def __getitem__(self, number: int) -> Words:
        for length, size in self.sizes.items():
            if number < size:
                return tuple(_path(self.by_length[length], number))
            number -= size
        raise IndexError

    def __iter__(self) -> Iterator[Words]:
        return (self[number] for number in range(self.size))


def _path(node: _Node, number: int) -> Iterator[str]:
    while node is not _END:
        branch = bisect_right(node.strings_before, number) - 1
        number -= node.strings_before[branch]
        word, node = node.edges[branch]
        yield word


class Deriver:
    """Makes the languages of one set of rules. They share their nodes, so equal languages compare equal."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.steps = rules, 0
        self._nodes: dict[tuple[tuple[str, _Node], ...], _Node] = {}
        self._chains: dict[tuple[_Node, _Node], _Node] = {}
        self._unions: dict[frozenset[_Node], _Node] = {}

    def language(self, forms: Iterable[Sequence[Slot]], rules: Sequence[str], lengths: range | None) -> Language:
        """The strings of any of these forms. `rules` names all that they reach, best with the innermost first."""
        most = lengths[-1] if lengths else None
        derived: dict[str, _ByLength] = {name: {} for name in rules}
        before = None
        while derived != before:  # each round takes a recurring rule deeper, until `most` stops it
            before = dict(derived)
            for name in rules:
                derived[name] = self._any_of(self.rules[name], derived, most)
        found = self._any_of(forms, derived, most)
        return Language({length: found[length] for length in lengths or found if length and length in found})

    def _any_of(self, forms: Iterable[Sequence[Slot]], derived: Mapping[str, _ByLength], most: int | None) -> _ByLength:
        found = defaultdict(set)
        for form in forms:
            strings = {0: _END}
            for slot in reversed(form):  # from the end, because a chain copies its first part alone
                strings = self._product(derived[slot] if isinstance(slot, str) else self._word(slot), strings, most)
            for length, node in strings.items():
                found[length].add(node)
        return {length: self._union(nodes) for length, nodes in found.items()}

    def _word(self, choices: Words) -> _ByLength:
        self._spend(len(choices))
        return {1: self._node([(word, _END) for word in sorted(set(choices))])}

    def _product(self, firsts: _ByLength, seconds: _ByLength, most: int | None) -> _ByLength:
        self._spend(1 + len(firsts) * len(seconds))
        found = defaultdict(set)
        for first_length, first in firsts.items():
            for second_length, second in seconds.items():
                if (length := first_length + second_length) <= (most or MAX_LENGTH):
                    found[length].add(self._chain(first, second))
                elif not most:
                    raise TooLargeError(f"a string is longer than the limit of {MAX_LENGTH} words.")
        return {length: self._union(nodes) for length, nodes in found.items()}

    def _chain(self, first: _Node, second: _Node) -> _Node:
        if first is _END:
            return second
        if (first, second) not in self._chains:
            self._chains[first, second] = self._node([(word, self._chain(rest, second)) for word, rest in first.edges])
        return self._chains[first, second]

    def _union(self, nodes: set[_Node]) -> _Node:
        if len(nodes) == 1:
            return next(iter(nodes))
        if (key := frozenset(nodes)) not in self._unions:
            self._spend(sum(len(node.edges) for node in nodes))
            after = defaultdict(set)
            for node in nodes:
                for word, rest in node.edges:
                    after[word].add(rest)
            self._unions[key] = self._node([(word, self._union(after[word])) for word in sorted(after)])
        return self._unions[key]

    def _node(self, edges: list[tuple[str, _Node]]) -> _Node:
        self._spend(_NODE_STEPS + len(edges))
        if (key := tuple(edges)) not in self._nodes:
            self._nodes[key] = _Node(key)
        return self._nodes[key]

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooLargeError(
                f"counting these strings takes more than the limit of {MAX_STEPS:,} steps. Shorten them, or use "
                "smaller classes."
            )
