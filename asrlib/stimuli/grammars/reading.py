"""Reads a grammar from its YAML file, or from a dict of the same form."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.files.inputs import existing_file, read_text
from asrlib.stimuli.grammars.grammar import Gap, Grammar, Group, WordClass
from asrlib.stimuli.grammars.yaml_entries import Entry, from_values, listed, parse
from asrlib.stimuli.spacing import as_scored, evenly_spaced
from asrlib.stimuli.vocabulary import VOCABULARIES

MAX_BYTES = 1_000_000
MAX_STRINGS = 10_000  # of a cycle, primes and probes together
MAX_WORDS = 50_000  # of a cycle: in its primes, and again in its table
MAX_CLASSES = 1000

GrammarSource = str | os.PathLike[str] | Mapping[str, Any]


def shipped_grammars() -> dict[str, Path]:
    """By name: those of this copy of the book, and those that came with asrlib."""
    folders = (root / "book" / "grammars" for root in (paths.installed_book(), paths.book_root()))
    return dict(sorted({file.stem: file for folder in folders for file in folder.glob("*.yml")}.items()))


def grammar_path(design: str | os.PathLike[str]) -> Path:
    if Path(design).expanduser().is_file():
        return existing_file(design, MAX_BYTES)
    if (name := str(design).lower()) not in (shipped := shipped_grammars()):
        raise UserError(f"There is no file {str(design)!r}, and no grammar of that name: {listed(shipped)}.")
    return existing_file(shipped[name], MAX_BYTES)


def read_grammar(design: GrammarSource) -> Grammar:
    if isinstance(design, Mapping):
        document = from_values(design, "the design")
    elif isinstance(design, str | os.PathLike):
        path = grammar_path(design)
        document = parse(read_text(path).replace("\N{NO-BREAK SPACE}", " "), path.name)  # as copied from a page
    else:
        raise UserError(f"The design must be a file, the name of a grammar or a dict, not {type(design)}.")

    top = document.mapping(("title", "words", "vocabulary", "pause", "gap", "primes", "probes"), ("primes", "probes"))
    classes = top["words"].mapping() if "words" in top else {}
    if len(classes) > MAX_CLASSES:
        top["words"].refuse(f"there are more than the limit of {MAX_CLASSES:,} classes.")
    primes, probes = top["primes"].mapping(), top["probes"].mapping()
    grammar = Grammar(
        tuple(_word_class(name, entry) for name, entry in classes.items()),
        tuple(_group(name, entry, ("strings", "combine", "repeats", "order")) for name, entry in primes.items()),
        tuple(_group(name, entry, ("strings", "combine")) for name, entry in probes.items()),
        top["vocabulary"].choice(VOCABULARIES) if "vocabulary" in top else Grammar.vocabulary,
        top["pause"].text() if "pause" in top else Grammar.pause,
        _gap(top["gap"], classes) if "gap" in top else None,
        ("title" in top and top["title"].text()) or document.document,
    )
    if len(primes.keys() & probes.keys()) < 2:
        top["probes"].refuse(
            "at least two groups of probes need a group of primes with the same name. The primes are "
            f"{listed(primes) or 'none'}, and the probes {listed(probes) or 'none'}."
        )
    _check_groups(grammar, [*primes.values(), *probes.values()])
    _check_size(grammar, document, top.get("gap"))
    return grammar


def _tidy(text: str) -> str:
    return evenly_spaced(as_scored(text))


def _word_class(name: str, entry: Entry) -> WordClass:
    if len(name.split()) > 1:
        entry.refuse("the name of a class can hold no space.")
    if entry.is_mapping:
        return WordClass(_tidy(name), random=entry.mapping(["random"], ["random"])["random"].number(1, MAX_WORDS))
    if not entry.is_list or not (words := entry.items()):
        entry.refuse("a class is a list of words in brackets, such as [ga, ti], or {random: 4}.")
    for word in words:
        if len(_tidy(word.text()).split()) != 1:
            word.refuse(f"{word.text()[:40]!r} is not one word. Put commas between the words.")
    return WordClass(_tidy(name), tuple(_tidy(word.text()) for word in words))


def _group(name: str, entry: Entry, keys: tuple[str, ...]) -> Group:
    options = entry.mapping(keys, ["strings"]) if entry.is_mapping else {"strings": entry}
    templates = tuple(_tidy(each.text()) for each in options["strings"].items())
    if not templates or not all(templates):
        options["strings"].refuse("a string is empty.")
    return Group(
        name,
        templates,
        paired="combine" in options and options["combine"].choice(["crossed", "paired"]) == "paired",
        repeats=options["repeats"].number(1, MAX_STRINGS) if "repeats" in options else 1,
        shuffled="order" not in options or options["order"].choice(["shuffled", "given"]) == "shuffled",
    )


def _gap(entry: Entry, classes: Mapping[str, Entry]) -> Gap:
    options = entry.mapping(("words", "least", "most"), ("words", "most"))
    if (name := options["words"].text()) not in classes:
        options["words"].refuse(f"{name!r} is no class. The classes are {listed(classes) or 'none'}.")
    least = options["least"].number(0, MAX_WORDS) if "least" in options else 0
    return Gap(_tidy(name), least, options["most"].number(least, MAX_WORDS))


def _check_groups(grammar: Grammar, entries: list[Entry]) -> None:
    strings = 0
    for group, entry in zip((*grammar.primes, *grammar.probes), entries, strict=True):
        if len(group.templates) > MAX_STRINGS or (strings := strings + grammar.count(group)) > MAX_STRINGS:
            entry.refuse(
                f"this takes a cycle past the limit of {MAX_STRINGS:,} strings. Pair the classes, or cut them."
            )
        for classes in map(grammar.classes_in, group.templates if group.paired else ()):
            if len(set(map(len, classes))) > 1:
                sizes = listed([f"{each.name} has {len(each)}" for each in classes])
                entry.refuse(f"paired classes must have equally many words, but {sizes}.")


def _check_size(grammar: Grammar, document: Entry, gap: Entry | None) -> None:
    primed = sum(grammar.count(group, words=True) for group in grammar.primes)
    probed = len(grammar.primes) * sum(grammar.count(group, words=True) for group in grammar.probes)
    if max(primed, probed) > MAX_WORDS:
        document.refuse(
            f"a cycle has {primed:,} words of primes and {probed:,} probe words to score, and the limit for each is "
            f"{MAX_WORDS:,}."
        )
    if gap and grammar.gap:
        fillers = grammar.class_named(grammar.gap.words)
        needed = grammar.gap.most * max(map(grammar.count, grammar.primes))
        if (held := fillers.random or len(set(fillers.listed))) < needed:
            gap.refuse(f"no filler may occur twice, so {fillers.name} needs {needed:,} words. It has {held:,}.")
