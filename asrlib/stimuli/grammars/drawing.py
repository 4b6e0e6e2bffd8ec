"""The strings of one cycle. They are the same for every model, as random words are still stand-ins here."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from asrlib.stimuli.grammars.foils import foil, renaming
from asrlib.stimuli.grammars.grammar import Grammar, Group, spelt_out
from asrlib.stimuli.grammars.language import Words
from asrlib.stimuli.streams import cycle_stream, shuffled_range

# A stream for each purpose, so that other primes meet the same probes. Stored runs depend on these numbers.
GAPS, WORDS, ORDER, PRIMES, PROBES, ENDINGS = range(6)


class Chosen(NamedTuple):
    primes: dict[str, list[Words]]  # before they are repeated and put in order
    probes: dict[str, list[Words]]


def choose_strings(grammar: Grammar, seed: int, cycle: int) -> Chosen:
    drawn: dict[Group, list[Words]] = {}  # in the words of the first group of each chain
    for number, group in enumerate(grammar.primes):
        drawn[group] = _own_strings(grammar, group, (), (seed, cycle, PRIMES, number))
    primes = {group.name: drawn[group] for group in grammar.primes}
    seen = {string for strings in primes.values() for string in strings}

    probes: dict[str, list[Words]] = {}
    for number, group in sorted(enumerate(grammar.probes), key=lambda each: len(grammar.chain(each[1]))):
        stream = (seed, cycle, PROBES, number)
        if not group.like:
            probes[group.name] = drawn[group] = _own_strings(grammar, group, seen if group.unseen else (), stream)
            continue
        source = drawn[grammar.chain(group)[-2]]
        drawn[group] = list(_foils(grammar, group, source, cycle_stream(*stream))) if group.violate else source
        names = renaming(grammar, group)
        probes[group.name] = [tuple(names[word] for word in string) for string in drawn[group]]
    return Chosen(primes, {group.name: probes[group.name] for group in grammar.probes})


def _own_strings(grammar: Grammar, group: Group, seen: Collection[Words], stream: tuple[int, ...]) -> list[Words]:
    strings: Iterable[Words]
    if grammar.is_listed(group):
        strings = spelt_out(grammar, group, {symbol: grammar.words_of(symbol) for symbol in grammar.symbols([group])})
    elif not group.sample:
        strings = grammar.language(group)
    else:
        language = grammar.language(group)
        strings = (language[number] for number in shuffled_range(language.size, cycle_stream(*stream)))
    kept = list(islice((each for each in strings if each not in seen), group.sample or None))
    if len(kept) < (group.sample or 1):
        grammar.refuse(
            group,
            f"it needs {group.sample or 'some'} unseen strings, but a cycle's primes can leave {len(kept)}. Use "
            "smaller samples, or a larger language.",
        )
    return sorted(kept, key=lambda string: (len(string), string)) if group.sample else kept


def _foils(grammar: Grammar, group: Group, strings: list[Words], random: np.random.RandomState) -> Iterator[Words]:
    language = grammar.language(first := grammar.chain(group)[0])
    for string in strings:
        if not (changed := foil(string, group.violate, language, random)):
            grammar.refuse(
                group,
                f"{' '.join(string)!r} has no foil, as no `{group.violate}` takes it out of the strings of "
                f"{first.name}.",
            )
        yield changed


def in_order(group: Group, strings: list[Words], seed: int, cycle: int) -> list[Words]:
    """A group's primes as they are read."""
    strings = strings * group.repeats
    random = cycle_stream(seed, cycle, ORDER)  # the same for every group, so that groups of one size have one order
    if group.no_repeats:
        return list(_never_twice_in_a_row(Counter(strings), random))
    return [strings[index] for index in random.permutation(len(strings))] if group.shuffled else strings


def _never_twice_in_a_row(counts: Counter[Words], random: np.random.RandomState) -> Iterator[Words]:
    """Draws from what is left but the last string. One that is more than half of what is left cannot wait."""
    strings, left = list(counts), np.array(list(counts.values()))
    allowed = left.copy()
    for total in range(counts.total(), 0, -1):
        if 2 * left.max() > total:
            chosen = left.argmax()
        else:
            chosen = allowed.cumsum().searchsorted(random.randint(allowed.sum(), dtype=np.int64), side="right")
        yield strings[chosen]
        left[chosen] -= 1
        allowed = left.copy()
        allowed[chosen] = 0


def draw_fillers(grammar: Grammar, seed: int, cycle: int) -> list[Words]:
    """The gap after the first prime, after the second, ..."""
    primes = max(map(grammar.count, grammar.primes))
    if not (gap := grammar.gap):
        return [()] * primes
    random, distinct = cycle_stream(seed, cycle, GAPS), list(dict.fromkeys(grammar.words_of(gap.words)))
    fillers = (distinct[index] for index in random.permutation(len(distinct)))
    return [tuple(islice(fillers, size)) for size in random.randint(gap.least, gap.most + 1, primes)]


def draw_gaps(grammar: Grammar, seed: int, cycle: int) -> list[int]:
    """How many fillers follow each prime."""
    return list(map(len, draw_fillers(grammar, seed, cycle)))
