"""Reads a grammar from its YAML file, or from a dict of the same form."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.files.inputs import existing_file, read_text
from asrlib.stimuli.grammars.checks import MAX_STRINGS, MAX_WORDS, check
from asrlib.stimuli.grammars.foils import VIOLATIONS
from asrlib.stimuli.grammars.grammar import Gap, Grammar, GrammarError, Group, Rule, WordClass
from asrlib.stimuli.grammars.language import MAX_LENGTH
from asrlib.stimuli.grammars.phrases import check_spelling, items_of, pause, phrase, tidy, whole_text
from asrlib.stimuli.grammars.yaml_entries import Entry, from_values, listed, look_of, other_form, parse
from asrlib.stimuli.vocabulary import VOCABULARIES

MAX_BYTES = 1_000_000
MAX_NAMES = 1000  # of classes, of rules, and of the groups of each role
MAX_PIECES = 8

_SECTIONS = ("words", "rules", "primes", "probes")
_TOP_KEYS = ("title", *_SECTIONS, "vocabulary", "pause", "score_pause", "gap")
_PRIME_KEYS = ("strings", "combine", "length", "sample", "repeats", "order")
_PROBE_KEYS = ("strings", "combine", "length", "sample", "unseen", "like", "violate", "rename")
_LIKE_KEYS = ("like", "violate", "rename")

GrammarSource = str | os.PathLike[str] | Mapping[str, Any]


def shipped_grammars() -> dict[str, Path]:
    """By name: those of this copy of the book, and those that came with asrlib."""
    folders = (root / "book" / "grammars" for root in (paths.installed_book(), paths.book_root()))
    return dict(sorted({file.stem: file for folder in folders for file in folder.glob("*.yml")}.items()))


def grammar_path(design: str | os.PathLike[str]) -> Path:
    if os.path.isfile(os.path.expanduser(design)):  # noqa: PTH111, PTH113 (pathlib raises for what is no path)
        return existing_file(design, MAX_BYTES)
    if (name := str(design).lower()) not in (shipped := shipped_grammars()):
        raise UserError(f"There is no file {str(design)[:200]!r}, and no grammar of that name: {listed(shipped)}.")
    return existing_file(shipped[name], MAX_BYTES)


def read_grammar(design: GrammarSource) -> Grammar:
    if isinstance(design, Mapping):
        document = from_values(design, "the design")
    elif isinstance(design, str | os.PathLike):
        path = grammar_path(design)
        document = parse(read_text(path).replace("\N{NO-BREAK SPACE}", " "), path.name)  # as copied from a page
    else:
        raise UserError(f"The design must be a file, the name of a grammar or a dict, not {type(design)}.")

    top = document.mapping(_TOP_KEYS, ("primes", "probes"))
    classes, rules, primes, probes = sections = [_section(top[key]) if key in top else {} for key in _SECTIONS]
    strings: list[Entry] = []  # the templates and alternatives
    grammar = Grammar(
        classes=tuple(_word_class(name, entry) for name, entry in classes.items()),
        rules=tuple(_rule(name, entry, strings) for name, entry in rules.items()),
        primes=tuple(_group(name, entry, _PRIME_KEYS, strings) for name, entry in primes.items()),
        probes=tuple(_group(name, entry, _PROBE_KEYS, strings) for name, entry in probes.items()),
        vocabulary=top["vocabulary"].choice(VOCABULARIES) if "vocabulary" in top else Grammar.vocabulary,
        pause=pause(top["pause"]) if "pause" in top else Grammar.pause,
        score_pause="score_pause" in top and top["score_pause"].flag(),
        gap=_gap(top["gap"], classes) if "gap" in top else None,
        title=("title" in top and whole_text(top["title"])) or document.document,
    )
    if grammar.score_pause and not grammar.pause:
        top["score_pause"].refuse("there is no pause to score.")
    _check_names(classes, rules, may_be_same=False)
    _check_names(primes, probes, may_be_same=True)
    words = {*grammar.literals(grammar.groups), *(word for each in grammar.classes for word in each.listed)}
    check_spelling(strings, {*grammar.class_numbers, *grammar.rule_symbols}, words)
    try:
        check(grammar)
    except GrammarError as error:
        _, place, cause = error.args
        entries = {look_of(entry.path): entry for section in (top, *sections) for entry in section.values()}
        entries[look_of(place)].refuse(cause)
    return grammar


def _section(entry: Entry) -> dict[str, Entry]:
    if entry.is_mapping and len(entry.node.value) > MAX_NAMES:
        entry.refuse(f"there are more than the limit of {MAX_NAMES:,} names here.")
    return entry.mapping()


def _check_names(first: Mapping[str, Entry], second: Mapping[str, Entry], *, may_be_same: bool) -> None:
    by_look = {look_of(name): name for name in first}
    for name, entry in second.items():
        if (other := by_look.get(look_of(name), name)) != name:
            entry.refuse(other_form(name, other))
        if name in first and not may_be_same:
            entry.refuse(f"{name} is both a class and a rule.")


def _symbol(name: str, entry: Entry) -> str:
    if len(name.split()) > 1:
        entry.refuse("the name of a class or a rule can hold no space.")
    return tidy(name)


def _word_class(name: str, entry: Entry) -> WordClass:
    if entry.is_mapping:
        options = entry.mapping(["random", "pieces"], ["random"])
        pieces = options["pieces"].number(1, MAX_PIECES) if "pieces" in options else 1
        return WordClass(_symbol(name, entry), random=options["random"].number(1, MAX_WORDS), pieces=pieces)
    if not entry.is_list or not (items := items_of(entry)):
        entry.refuse("a class is a list of words in brackets, such as [ga, ti], or {random: 4}.")
    return WordClass(_symbol(name, entry), tuple(map(_word, items)))


def _word(entry: Entry) -> str:
    if len((word := phrase(entry)).split()) != 1:
        entry.refuse(f"{word[:40]!r} is not one word. Put commas between the words.")
    return word


def _rule(name: str, entry: Entry, strings: list[Entry]) -> Rule:
    if not (items := items_of(entry)):
        entry.refuse("a rule is a list of alternatives in brackets, such as [A S B, A B].")
    strings += items
    for item in items:
        if phrase(item) in ("", "ε") and not item.is_quoted:
            item.refuse('an alternative without words is written "".')
    return Rule(_symbol(name, entry), tuple(map(phrase, items)))


def _group(name: str, entry: Entry, keys: tuple[str, ...], strings: list[Entry]) -> Group:
    if not entry.is_mapping:
        options = {"strings": entry}
    elif "like" in (options := entry.mapping(keys)):
        return _like(name, entry, options)
    if "strings" not in options or options.keys() & _LIKE_KEYS:
        entry.refuse("`violate` and `rename` need `like`." if "strings" in options else "the key strings is missing.")
    strings += (items := items_of(options["strings"]))
    if len(items) > MAX_STRINGS:
        entry.refuse(f"there are more than the limit of {MAX_STRINGS:,} strings.")
    if not (templates := tuple(map(phrase, items))) or not all(templates):
        options["strings"].refuse("a string is empty.")
    order = options["order"].choice(["shuffled", "given", "no-repeats"]) if "order" in options else "shuffled"
    return Group(
        name,
        templates,
        paired="combine" in options and options["combine"].choice(["crossed", "paired"]) == "paired",
        repeats=options["repeats"].number(1, MAX_STRINGS) if "repeats" in options else 1,
        shuffled=order != "given",
        no_repeats=order == "no-repeats",
        length=_length(options["length"]) if "length" in options else None,
        sample=options["sample"].number(1, MAX_STRINGS) if "sample" in options else 0,
        unseen="unseen" in options and options["unseen"].flag(),
    )


def _length(entry: Entry) -> tuple[int, int]:
    options = entry.mapping(("least", "most"), ["most"]) if entry.is_mapping else {"least": entry, "most": entry}
    least = options["least"].number(1, MAX_LENGTH) if "least" in options else 1
    return least, options["most"].number(least, MAX_LENGTH)


def _like(name: str, entry: Entry, options: Mapping[str, Entry]) -> Group:
    if others := [key for key in options if key not in _LIKE_KEYS]:
        entry.refuse(
            f"a group that is `like` another has one string for each of that one's, so it takes no {others[0]}."
        )
    if not (like := options["like"].text()):
        entry.refuse("`like` names no group.")
    rename = options.get("rename")
    pairs = rename.mapping() if rename and rename.is_mapping else {}
    if rename and not pairs and (rename.is_mapping or rename.is_list or rename.text().lower() != "random"):
        rename.refuse("expected `random`, or old words with their new ones, such as {T: M, P: R}.")
    return Group(
        name,
        (),
        like=like,
        violate=options["violate"].choice(VIOLATIONS) if "violate" in options else "",
        rename=tuple((tidy(old), _word(new)) for old, new in pairs.items()),
        rename_at_random=bool(rename) and not pairs,
    )


def _gap(entry: Entry, classes: Mapping[str, Entry]) -> Gap:
    options = entry.mapping(("words", "least", "most"), ("words", "most"))
    if (name := tidy(options["words"].text())) not in map(tidy, classes):
        options["words"].refuse(f"{name!r} is no class. The classes are {listed(classes) or 'none'}.")
    least = options["least"].number(0, MAX_WORDS) if "least" in options else 0
    return Gap(name, least, options["most"].number(least, MAX_WORDS))
