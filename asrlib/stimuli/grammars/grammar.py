"""An artificial grammar, and the primes and probes of one of its cycles."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from asrlib.stimuli.streams import cycle_streams

# The names of stored runs hold these defaults. A new option is a plain default, and stays out of them.
_NAMED = {"always_named": True}


@dataclass(frozen=True)
class WordClass:
    name: str
    listed: tuple[str, ...] = field(default=(), metadata=_NAMED)
    random: int = field(default=0, metadata=_NAMED)  # or so many words, drawn anew each cycle

    def __len__(self) -> int:
        return self.random or len(self.listed)


@dataclass(frozen=True)
class Group:
    name: str
    templates: tuple[str, ...]
    paired: bool = field(default=False, metadata=_NAMED)
    repeats: int = field(default=1, metadata=_NAMED)
    shuffled: bool = field(default=True, metadata=_NAMED)


@dataclass(frozen=True)
class Gap:
    words: str  # the class of the fillers
    least: int
    most: int


@dataclass(frozen=True)
class Grammar:
    classes: tuple[WordClass, ...]
    primes: tuple[Group, ...]
    probes: tuple[Group, ...]
    vocabulary: str = "words"
    pause: str = "."
    gap: Gap | None = None
    title: str = field(default="", compare=False)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Grammar:
        """The reverse of `dataclasses.asdict`."""
        classes = tuple(WordClass(**each | {"listed": tuple(each["listed"])}) for each in record["classes"])
        primes, probes = (
            tuple(Group(**each | {"templates": tuple(each["templates"])}) for each in record[role])
            for role in ("primes", "probes")
        )
        gap = record["gap"] and Gap(**record["gap"])
        return cls(**{**record, "classes": classes, "primes": primes, "probes": probes, "gap": gap})

    def classes_in(self, template: str) -> list[WordClass]:
        """In the order of their declaration, so that A B A and B A A go through their words alike."""
        symbols = set(template.split())
        return [each for each in self.classes if each.name in symbols]

    def class_named(self, name: str) -> WordClass:
        return next(each for each in self.classes if each.name == name)

    def literals(self, groups: Iterable[Group]) -> list[str]:
        names = {each.name for each in self.classes}
        return [symbol for symbol in symbols_of(groups) if symbol not in names]

    def count(self, group: Group, *, words: bool = False) -> int:
        """How many strings the group has, or how many words in them, without spelling them out."""
        total = 0
        for template in group.templates:
            sizes = list(map(len, self.classes_in(template)))
            total += (max(sizes, default=1) if group.paired else math.prod(sizes)) * (
                len(template.split()) if words else 1
            )
        return total * group.repeats

    @property
    def shortest_probe(self) -> int:
        return min(len(template.split()) for group in self.probes for template in group.templates)

    def cells(self, from_position: int = 1) -> dict[tuple[str, str], int]:
        """How many probe words a cycle has from this position on, by (prime, probe) group."""
        words = {
            each.name: self.count(each, words=True) - (from_position - 1) * self.count(each) for each in self.probes
        }
        return {(prime.name, probe): count for prime in self.primes for probe, count in words.items()}


def symbols_of(groups: Iterable[Group]) -> list[str]:
    return list(dict.fromkeys(symbol for group in groups for each in group.templates for symbol in each.split()))


class Word(NamedTuple):
    text: str
    pieces: tuple[int, ...]


String = tuple[Word, ...]


class GrammarCycle(NamedTuple):
    primes: dict[str, list[String]]  # in the order in which they are read
    probes: dict[str, list[String]]
    gaps: list[String]  # the fillers after the first prime, the second, ...

    def sequence(self, group: str, pause: String) -> String:
        """All that the model reads before a probe."""
        parts = zip(self.primes[group], self.gaps, strict=False)
        return tuple(word for prime, gap in parts for word in (*prime, *pause, *gap, *(pause if gap else ())))


def random_tokens(grammar: Grammar, pool: np.ndarray, seed: int, cycle: int) -> dict[str, list[int]]:
    """The tokens of each random class. The probes' are drawn first, so that other primes meet the same probes."""
    in_probes = set(symbols_of(grammar.probes))
    classes = sorted((each for each in grammar.classes if each.random), key=lambda each: each.name not in in_probes)
    tokens = iter(cycle_streams(seed, cycle)[1].permutation(pool)[: sum(map(len, classes))].tolist())
    return {each.name: [next(tokens) for _ in range(each.random)] for each in classes}


def draw_strings(grammar: Grammar, words: Mapping[str, Sequence[Word]], seed: int, cycle: int) -> GrammarCycle:
    """`words` has those of each class, and each literal by itself."""
    primes = {}
    for group in grammar.primes:
        strings = list(spelt_out(grammar, group, words)) * group.repeats
        # The same stream for every group, so that groups of one size have one order.
        order = cycle_streams(seed, cycle)[2].permutation(len(strings)) if group.shuffled else range(len(strings))
        primes[group.name] = [strings[index] for index in order]
    gaps: list[String] = [()] * max(map(len, primes.values()))
    if gap := grammar.gap:
        distinct = list(dict.fromkeys(words[gap.words]))
        chosen, sizes = _gap_draws(grammar, gap, seed, cycle)
        fillers = (distinct[index] for index in chosen)
        gaps = [tuple(islice(fillers, size)) for size in sizes]
    return GrammarCycle(primes, {group.name: list(spelt_out(grammar, group, words)) for group in grammar.probes}, gaps)


def draw_gaps(grammar: Grammar, seed: int, cycle: int) -> list[int]:
    """How many fillers follow each prime. That is the same for every model."""
    return _gap_draws(grammar, grammar.gap, seed, cycle)[1] if grammar.gap else []


def _gap_draws(grammar: Grammar, gap: Gap, seed: int, cycle: int) -> tuple[list[int], list[int]]:
    random, fillers = cycle_streams(seed, cycle)[0], grammar.class_named(gap.words)
    order = random.permutation(fillers.random or len(set(fillers.listed))).tolist()
    return order, random.randint(gap.least, gap.most + 1, max(map(grammar.count, grammar.primes))).tolist()


def spelt_out(grammar: Grammar, group: Group, words: Mapping[str, Sequence[Word]]) -> Iterator[String]:
    for template in group.templates:
        names = [each.name for each in grammar.classes_in(template)]
        members = [words[name] for name in names]
        for chosen in zip(*members, strict=True) if group.paired and names else product(*members):
            filled = dict(zip(names, chosen, strict=True))
            yield tuple(filled.get(symbol) or words[symbol][0] for symbol in template.split())
