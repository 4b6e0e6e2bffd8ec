"""Reads the words and strings of a grammar file, and refuses those that YAML has read otherwise than they look."""

import re
from collections.abc import Collection, Iterable

from asrlib.stimuli.grammars.yaml_entries import Entry, look_of, other_form
from asrlib.stimuli.spacing import as_scored, evenly_spaced

_SEPARATOR = re.compile("[,，､、﹐﹑،；|]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def tidy(text: str) -> str:
    return evenly_spaced(as_scored(text))


def whole_text(entry: Entry) -> str:
    """A text of which no # has cut off a part. A comment has a space after its #, and then some words."""
    text = entry.text()
    if not entry.is_quoted:
        _check_comment(entry)
    if _SURROGATE.search(text):
        entry.refuse(f"{text[:40]!r} holds half a character.")
    return text


def _check_comment(entry: Entry) -> None:
    if (comment := entry.comment) and not comment.lstrip("#")[:1].isspace():
        entry.refuse_comment()


def phrase(entry: Entry) -> str:
    """One word, template or alternative of a rule."""
    text, node = whole_text(entry), entry.node
    if "\n" in text or (not entry.is_quoted and node.start_mark.line != node.end_mark.line):
        entry.refuse(
            "several lines would be read as one string. Begin each with a dash and a space, or put commas between "
            "them within brackets. One long string goes in quotes."
        )
    if not entry.is_quoted and (mark := _SEPARATOR.search(text)):
        entry.refuse(
            f"the {mark[0]!r} in {text[:40]!r} would be read as text. A list has brackets and plain commas, as in "
            "[ga, ti]. If the mark is meant, put the text in quotes."
        )
    return tidy(text)


def items_of(entry: Entry) -> list[Entry]:
    """Those of a list whose first one no # has cut off."""
    if entry.is_list:
        _check_comment(entry)
    return entry.items()


def pause(entry: Entry) -> str:
    text, typed = whole_text(entry), entry.node.value
    if not text and not entry.is_quoted and entry.comment:
        entry.refuse_comment()
    if typed != evenly_spaced(typed) or re.fullmatch(r"(\\[nrt])+", typed):
        entry.refuse(
            f"{typed!r} is not the token that it seems. Spell a space or a line break as the model's vocabulary does "
            '(in GPT-2\'s, a line break is Ċ). For no pause, write "".'
        )
    return text


def check_spelling(entries: Iterable[Entry], names: Collection[str], words: Collection[str]) -> None:
    """Templates and alternatives, once the `names` of the classes and rules, and all other `words`, are known."""
    by_look = {look_of(name): name for name in names}
    lookalikes = {word: by_look[look] for word in words if word not in names and (look := look_of(word)) in by_look}
    for entry in entries:
        for symbol in tidy(entry.text()).split():
            if symbol in lookalikes:
                entry.refuse(other_form(symbol, lookalikes[symbol]))
        rest = tidy(entry.comment).replace("#", " ").split()
        if rest and not entry.is_quoted and all(symbol in names or symbol in words for symbol in rest):
            entry.refuse_comment()
