"""What is allowed in a grammar, but may not be what its author meant, or limits what its effect shows."""

import string
from collections.abc import Iterator
from difflib import get_close_matches

from asrlib.stimuli.grammars.grammar import Grammar, symbols_of

_WORDS_NAMED = 8


def cautions(grammar: Grammar) -> list[str]:
    return [*_slips(grammar), *_limits(grammar)]


def _slips(grammar: Grammar) -> Iterator[str]:
    groups, names = (*grammar.primes, *grammar.probes), [each.name for each in grammar.classes]
    used = {*symbols_of(groups), grammar.gap and grammar.gap.words}
    yield from (f"The class {name} is not used." for name in names if name not in used)
    by_lower_case = {name.lower(): name for name in names}
    for literal in grammar.literals(groups):
        bare = literal.strip(string.punctuation)
        if close := get_close_matches(bare.lower(), by_lower_case, 1, 0.8):
            yield f"{literal!r} is read as a word, though it looks like the class {by_lower_case[close[0]]}."
        elif bare.isupper() and (len(bare) <= 2 or set(bare) <= set(names)):
            yield f"{literal!r} is read as a word, because no class has that name. Put spaces between classes."
    for group in groups:
        if len(group.templates) > 1 and set(group.templates) <= set(names):
            yield f"The strings of {group.name} are single words. One string is written {' '.join(group.templates)}."
    primes = {group.name.lower(): group.name for group in grammar.primes}
    for name in {group.name for group in grammar.probes} - {group.name for group in grammar.primes}:
        if name.lower() in primes:
            yield f"The probes {name} are neutral, as the primes are spelt {primes[name.lower()]}."
    if grammar.pause.lower() in ("none", "null", "no", "false", "~"):
        yield f'The pause is the word {grammar.pause!r}. For no pause, write pause: "".'


def _limits(grammar: Grammar) -> Iterator[str]:
    classes = {each.name: each.listed or (f"those of {each.name}",) for each in grammar.classes}
    primed, probed = (
        dict.fromkeys(word for symbol in symbols for word in classes.get(symbol, (symbol,)))
        for symbols in (
            symbols_of(grammar.primes) + ([grammar.gap.words] if grammar.gap else []),
            symbols_of(grammar.probes),
        )
    )
    if shared := [word for word in probed if word in primed]:
        named = ", ".join(shared[:_WORDS_NAMED]) + ", ..." * (len(shared) > _WORDS_NAMED)
        yield f"The probes share words with the primes ({named}), so copying can explain an effect."
    if not (grammar.gap or any(each.random for each in grammar.classes) or any(g.shuffled for g in grammar.primes)):
        yield "Nothing varies between cycles, so one is enough, and an interval over them means nothing."
