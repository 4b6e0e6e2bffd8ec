"""An artificial grammar: its words, its rules, and which strings each group has."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple, NoReturn, TypeVar

from asrlib.errors import UserError
from asrlib.stimuli.grammars.language import Deriver, Language, Slot, TooLargeError, Words

MAX_LIKES = 10

# The names of stored runs hold these defaults. A new option is a plain default, and stays out of them.
_NAMED = {"always_named": True}

AnyWord = TypeVar("AnyWord")


class GrammarError(UserError):
    """Its arguments are the grammar's title, the keys that lead to the mistake, and the cause."""

    def __str__(self) -> str:
        return "In {} ({}): {}".format(*self.args)


@dataclass(frozen=True)
class WordClass:
    name: str
    listed: Words = field(default=(), metadata=_NAMED)
    random: int = field(default=0, metadata=_NAMED)  # or so many words, drawn anew each cycle
    pieces: int = 1  # the tokens of a random word

    def __len__(self) -> int:
        return self.random or len(self.listed)

    @cached_property
    def words(self) -> Words:
        """A random word has a stand-in until a tokenizer gives it a text. Its space tells it from any listed word."""
        return self.listed or tuple(f"⟨{self.name} {number}⟩" for number in range(1, self.random + 1))


@dataclass(frozen=True)
class Rule:
    name: str
    alternatives: tuple[str, ...]


@dataclass(frozen=True)
class Group:
    name: str
    templates: tuple[str, ...]  # none if it is `like` another
    paired: bool = field(default=False, metadata=_NAMED)
    repeats: int = field(default=1, metadata=_NAMED)
    shuffled: bool = field(default=True, metadata=_NAMED)
    no_repeats: bool = False
    length: tuple[int, int] | None = None  # the least and the most words
    sample: int = 0
    unseen: bool = False
    like: str = ""
    violate: str = ""
    rename: tuple[tuple[str, str], ...] = ()
    rename_at_random: bool = False

    @property
    def lengths(self) -> range | None:
        return range(self.length[0], self.length[1] + 1) if self.length else None

    @property
    def fitting_templates(self) -> list[str]:
        """Those of its `length`, where each symbol is one word."""
        return [each for each in self.templates if not self.lengths or len(each.split()) in self.lengths]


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
    rules: tuple[Rule, ...] = ()
    score_pause: bool = False

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Grammar:
        """The reverse of `dataclasses.asdict`."""
        kinds = {"classes": WordClass, "primes": Group, "probes": Group, "rules": Rule}
        parts = {key: tuple(kind(**_with_tuples(each)) for each in record.get(key, ())) for key, kind in kinds.items()}
        return cls(**{**record, **parts, "gap": record["gap"] and Gap(**record["gap"])})

    @property
    def groups(self) -> tuple[Group, ...]:
        return (*self.primes, *self.probes)

    @property
    def namesakes(self) -> list[str]:
        """The groups that are both primes and probes. A design of one training language has none."""
        probes = {group.name for group in self.probes}
        return [group.name for group in self.primes if group.name in probes]

    @property
    def strings_vary(self) -> bool:
        """Whether cycles differ in more than their random words, order and gaps."""
        return any(group.sample or group.violate for group in self.groups)

    def place_of(self, group: Group) -> str:
        return f"{'primes' if group in self.primes else 'probes'}.{group.name}"

    def refuse(self, place: Group | str, cause: str) -> NoReturn:
        raise GrammarError(self.title, place if isinstance(place, str) else self.place_of(place), cause)

    @cached_property
    def class_numbers(self) -> dict[str, int]:
        return {each.name: number for number, each in enumerate(self.classes)}

    @cached_property
    def rule_symbols(self) -> dict[str, list[str]]:
        return {rule.name: _symbols(rule.alternatives) for rule in self.rules}

    @cached_property
    def _groups_named(self) -> dict[str, list[Group]]:
        named: dict[str, list[Group]] = {}
        for group in (*self.probes, *self.primes):
            named.setdefault(group.name, []).append(group)
        return named

    def class_named(self, name: str) -> WordClass:
        return self.classes[self.class_numbers[name]]

    def classes_in(self, template: str) -> list[WordClass]:
        """In the order of their declaration, so that A B A and B A A go through their words alike."""
        names = self.class_numbers.keys() & set(template.split())
        return [self.class_named(name) for name in sorted(names, key=self.class_numbers.__getitem__)]

    def words_of(self, symbol: str) -> Words:
        """Those of a class, or a literal by itself."""
        return self.class_named(symbol).words if symbol in self.class_numbers else (symbol,)

    def symbols(self, groups: Iterable[Group]) -> list[str]:
        """The rules, classes and literals of these groups' templates and renamings, and those that the rules reach."""
        found = _symbols(text for group in groups for text in (*group.templates, *(new for _, new in group.rename)))
        seen = set(found)
        for rule in (symbol for symbol in found if symbol in self.rule_symbols):  # `found` grows meanwhile
            reached = [each for each in self.rule_symbols[rule] if each not in seen]
            found += reached
            seen.update(reached)
        return found

    def rules_of(self, group: Group) -> list[str]:
        return [symbol for symbol in self.symbols([group]) if symbol in self.rule_symbols] if self.rules else []

    def literals(self, groups: Iterable[Group]) -> list[str]:
        return [
            each for each in self.symbols(groups) if each not in self.class_numbers and each not in self.rule_symbols
        ]

    def chain(self, group: Group) -> list[Group]:
        """The groups that this one comes from by `like`, from the first down to itself."""
        chain = {group.name: group}
        while group.like:
            # A group cannot be like itself, so its own name means the primes of that name.
            others = [each for each in self._groups_named.get(group.like, ()) if each != group]
            if not others and group.like != group.name:
                self.refuse(group, f"there is no group {group.like!r} for it to be like.")
            if not others or (others[0].like and group.like in chain):
                self.refuse(group, f"`like` goes in a circle: {' → '.join([*chain, group.like])}.")
            if not (group := others[0]).like:
                return [group, *reversed(chain.values())]
            if len(chain) == MAX_LIKES:
                self.refuse(group, f"it is in a chain of more than the limit of {MAX_LIKES} `like`s.")
            chain[group.name] = group
        return [group]

    def is_listed(self, group: Group) -> bool:
        """Whether its strings are just its templates filled in, in their order, and twice where they say so."""
        return not (group.like or group.sample or self.rules_of(group))

    def language(self, group: Group) -> Language:
        """All the distinct strings of a group that is not listed, or that another is like."""
        return _languages(self)[group]

    def sizes(self, group: Group) -> Mapping[int, int]:
        """How many strings the group has of each length, before any are left out or repeated. None is spelt out."""
        if not self.is_listed(first := self.chain(group)[0]):
            return self.language(first).sizes
        sizes = Counter[int]()
        for template in first.fitting_templates:
            words = list(map(len, self.classes_in(template)))
            sizes[len(template.split())] += max(words, default=1) if first.paired else math.prod(words)
        return sizes

    def count(self, group: Group, *, words: bool = False) -> int:
        """The most strings that the group has in a cycle, or the most words in them."""
        sizes = self.sizes(group)
        left, total = self.chain(group)[0].sample or sum(sizes.values()), 0
        for length in sorted(sizes, reverse=True):
            taken = min(left, sizes[length])
            left, total = left - taken, total + taken * (length if words else 1)
        return total * group.repeats

    @property
    def shortest_probe(self) -> int:
        return min(min(self.sizes(group)) for group in self.probes)


def _symbols(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(symbol for text in texts for symbol in text.split()))


def _with_tuples(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_tuples(each) for key, each in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


class Word(NamedTuple):
    text: str
    pieces: tuple[int, ...]


def spelt_out(grammar: Grammar, group: Group, words: Mapping[str, Sequence[AnyWord]]) -> Iterator[tuple[AnyWord, ...]]:
    """The strings of a listed group. `words` has those of each class, and each literal by itself."""
    for template in group.fitting_templates:
        names = [each.name for each in grammar.classes_in(template)]
        for filled in _fillings({name: words[name] for name in names}, group.paired):
            yield tuple(filled.get(symbol) or words[symbol][0] for symbol in template.split())


def _fillings(classes: Mapping[str, Sequence[AnyWord]], paired: bool) -> Iterator[dict[str, AnyWord]]:
    """Each way to give these classes a word."""
    for chosen in zip(*classes.values(), strict=True) if paired and classes else product(*classes.values()):
        yield dict(zip(classes, chosen, strict=True))


@lru_cache(maxsize=4)
def _languages(grammar: Grammar) -> dict[Group, Language]:
    def slot(symbol: str) -> Slot:
        return symbol if symbol in grammar.rule_symbols else grammar.words_of(symbol)

    def forms(group: Group) -> Iterator[list[Slot]]:
        for symbols in map(str.split, group.templates):
            # A crossed class that comes once can stay a choice of words, so that its strings need not be gone through.
            bound = [name for name, uses in Counter(symbols).items() if group.paired or uses > 1]
            classes = {name: grammar.words_of(name) for name in bound if name in grammar.class_numbers}
            for filled in _fillings(classes, group.paired):
                yield [(filled[symbol],) if symbol in filled else slot(symbol) for symbol in symbols]

    deriver = Deriver(
        {rule.name: [list(map(slot, each.split())) for each in rule.alternatives] for rule in grammar.rules}
    )
    liked, languages = {group.like for group in grammar.probes}, {}
    for group in grammar.groups:
        if group.templates and (group.name in liked or not grammar.is_listed(group)):
            try:
                languages[group] = deriver.language(forms(group), grammar.rules_of(group)[::-1], group.lengths)
            except TooLargeError as error:
                grammar.refuse(group, str(error))
    return languages
