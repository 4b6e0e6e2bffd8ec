"""What is allowed in a grammar, but may not be what its author meant, or limits what its effect shows."""

import string
from collections.abc import Hashable, Iterator
from difflib import get_close_matches

from asrlib.stimuli.grammars.drawing import choose_strings
from asrlib.stimuli.grammars.grammar import Grammar

_WORDS_NAMED = 8


def cautions(grammar: Grammar) -> list[str]:
    return [*_slips(grammar), *_doubtful_words(grammar), *_twins(grammar), *_limits(grammar)]


def _slips(grammar: Grammar) -> Iterator[str]:
    used = {*grammar.symbols(grammar.groups), grammar.gap and grammar.gap.words}
    yield from (f"The class {name} is not used." for name in grammar.class_numbers if name not in used)
    yield from (f"The rule {name} is not used." for name in grammar.rule_symbols if name not in used)
    for group in grammar.groups:
        if len(group.templates) > 1 and set(group.templates) <= grammar.class_numbers.keys():
            yield f"The strings of {group.name} are single words. One string is written {' '.join(group.templates)}."
    primes, namesakes = {group.name.lower(): group.name for group in grammar.primes}, grammar.namesakes
    for name in (group.name for group in grammar.probes):
        if name.lower() in primes and name not in namesakes:
            yield f"The probes {name} are neutral, as the primes are spelt {primes[name.lower()]}."
    if grammar.pause.lower() in ("none", "null", "no", "false", "~"):
        yield f'The pause is the word {grammar.pause!r}. For no pause, write pause: "".'


def _doubtful_words(grammar: Grammar) -> Iterator[str]:
    # A rule A beside a word a is the usual notation.
    names = {name.lower(): f"rule {name}" for name in grammar.rule_symbols if len(name) > 1}
    names |= {name.lower(): f"class {name}" for name in grammar.class_numbers}
    new_words = {new for group in grammar.probes for _, new in group.rename}
    for literal in (each for each in grammar.literals(grammar.groups) if each not in new_words):
        bare = literal.strip(string.punctuation)
        if close := get_close_matches(bare.lower(), names, 1, 0.8):
            yield f"{literal!r} is read as a word, though it looks like the {names[close[0]]}."
        elif grammar.classes and bare.isupper() and (len(bare) <= 2 or set(bare) <= grammar.class_numbers.keys()):
            yield f"{literal!r} is read as a word, because no class has that name. Put spaces between classes."


def _twins(grammar: Grammar) -> Iterator[str]:
    drawn = choose_strings(grammar, seed=0, cycle=0)
    for role, groups, strings in [("primes", grammar.primes, drawn.primes), ("probes", grammar.probes, drawn.probes)]:
        first_with: dict[Hashable, str] = {}
        for group in (each for each in groups if not each.violate):
            sampled = (frozenset(grammar.language(group).by_length.values()), group.unseen) if group.sample else None
            if (other := first_with.setdefault(sampled or frozenset(strings[group.name]), group.name)) != group.name:
                yield f"The {role} {other} and {group.name} have the same strings. That is a slip, or a control."


def _limits(grammar: Grammar) -> Iterator[str]:
    if grammar.namesakes and (shared := _shared_words(grammar)):  # one training language is tested on its own words
        named = ", ".join([*shared[:_WORDS_NAMED], "..."] if len(shared) > _WORDS_NAMED else shared)
        yield f"The probes share words with the primes ({named}), so copying can explain an effect."
    words_vary = any(each.random for each in grammar.classes) or any(each.rename_at_random for each in grammar.probes)
    if not (words_vary or grammar.strings_vary or grammar.gap or any(each.shuffled for each in grammar.primes)):
        yield "Nothing varies between cycles, so one is enough, and an interval over them means nothing."


def _shared_words(grammar: Grammar) -> list[str]:
    primes, probes = choose_strings(grammar, seed=0, cycle=0)
    primed = {word for strings in primes.values() for each in strings for word in each}
    primed.update(grammar.words_of(grammar.gap.words) if grammar.gap else ())
    classes = {word: f"those of {each.name}" for each in grammar.classes if each.random for word in each.words}
    shared = (word for strings in probes.values() for each in strings for word in each if word in primed)
    return list(dict.fromkeys(classes.get(word, word) for word in shared))
