"""What `like` makes of another group's strings: foils, and the same structure in other words."""

from collections.abc import Iterator

import numpy as np

from asrlib.stimuli.grammars.grammar import Grammar, Group
from asrlib.stimuli.grammars.language import Language, Words
from asrlib.stimuli.streams import shuffled_range


def _replacements(string: Words, language: Language, random: np.random.RandomState) -> Iterator[Words]:
    for number in shuffled_range(len(string) * len(language.words), random):
        word, place = divmod(number, len(string))
        yield (*string[:place], language.words[word], *string[place + 1 :])


def _swaps(string: Words, _: Language, random: np.random.RandomState) -> Iterator[Words]:
    for place in shuffled_range(len(string) - 1, random):
        yield (*string[:place], string[place + 1], string[place], *string[place + 2 :])


VIOLATIONS = {"replace": _replacements, "swap": _swaps}


def foil(string: Words, violate: str, language: Language, random: np.random.RandomState) -> Words | None:
    """One of the changes that leave the language, each as likely as any other, if there is any."""
    changed = VIOLATIONS[violate](string, language, random)
    return next((each for each in changed if each != string and each not in language), None)


def renaming(grammar: Grammar, group: Group) -> dict[str, str]:
    """What each word of the first group in the chain of `like`s has become in this one."""
    first, *later = grammar.chain(group)
    names = {word: word for word in grammar.language(first).words}
    for step in later:
        if step.rename_at_random and any(each.rename_at_random for each in grammar.chain(step)[:-1]):
            grammar.refuse(step, f"{step.like} is renamed at random already, and a cycle has one such renaming.")
        new = _new_names(grammar, step, list(names.values()))
        names = {word: new.get(name, name) for word, name in names.items()}
    return names


def random_names(grammar: Grammar) -> dict[str, str]:
    """A stand-in for the new word of each that `rename: random` renames."""
    sources = (grammar.chain(group)[-2] for group in grammar.probes if group.rename_at_random)
    return {word: _stand_in(word) for source in sources for word in renaming(grammar, source).values()}


def _stand_in(word: str) -> str:
    return f"⟨new {word}⟩"


def _new_names(grammar: Grammar, group: Group, words: list[str]) -> dict[str, str]:
    if group.rename_at_random:
        return {word: _stand_in(word) for word in words}
    pairs: list[tuple[str, str]] = []
    for old, new in group.rename:
        if new in grammar.rule_symbols:
            grammar.refuse(group, f"it renames {old!r} as {new}, which is a rule and no word.")
        olds, news = grammar.words_of(old), grammar.words_of(new)
        if set(olds).isdisjoint(words):
            grammar.refuse(group, f"it renames {old!r}, which is no word of {group.like}.")
        if len(olds) != len(news):
            grammar.refuse(group, f"it renames the {len(olds)} words of {old} as the {len(news)} of {new}.")
        pairs += zip(olds, news, strict=True)
    names, owners = dict(pairs), dict[str, str]()
    for old, new in pairs:
        if names[old] != new:
            grammar.refuse(group, f"it renames {old!r} both as {new!r} and as {names[old]!r}.")
    for word in words:
        if (other := owners.setdefault(new := names.get(word, word), word)) != word:
            grammar.refuse(group, f"its renaming merges {other!r} and {word!r}, which would both be {new!r}.")
    return names
