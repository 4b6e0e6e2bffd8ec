"""The spaces of a text: those that nobody sees, and those that belong between its parts."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

Span = tuple[int, int]  # in characters

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
UNSPACED = regex.compile(f"[{_UNSPACED}]")  # a character of a script that puts no spaces between words
WORD_CHARACTER = regex.compile(rf"[\w--[{_UNSPACED}]]", regex.VERSION1)
# The two joiners are not among them, because they are part of the spelling in Persian and other scripts.
_INVISIBLE = dict.fromkeys(
    map(ord, "\N{NULL}\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}")
)
ENDS_IN_HYPHEN = regex.compile(r"\p{L}\p{M}*[-‐‑]$")
_AFTER_LOOSE_HYPHEN = regex.compile(r"(?:and|or|to|und|oder)(?: |$)", regex.IGNORECASE)  # pre- and post-war
_UNSPACED_EDGE = regex.compile(f"[{_UNSPACED}。、，！？：；]")
# Dots and quotation marks also begin words, as in .5, ’tis and »so«.
_CLINGS = regex.compile(r"[,;:!?\p{Pe}]|[.…\p{Pf}]++(?!\w)|(?:['’](?:s|d|m|re|ll|ve)|n['’]t)\b")
# In „so“ and »so«, the marks that open in English close.
_OPENS = regex.compile(r"(?:\p{Ps}|(?<=^|[\s\p{Ps}\p{Pi}：])\p{Pi})$")


def as_scored(text: str) -> str:
    """Without the differences that nobody sees but a tokenizer: a loose accent, or a no-break space."""
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ").strip())


def evenly_spaced(text: str) -> str:
    """With one plain space between words, and no character of zero width."""
    return " ".join(text.translate(_INVISIBLE).split())


def joined(parts: Sequence[str], *, cut_at_marks: bool = False) -> tuple[str, list[Span]]:
    """The parts as one text, and where each lies in it.

    Parts from separate cells get a space between them, except beside punctuation. Parts that were `cut_at_marks` keep
    the spaces that they had, and get one where two words would otherwise touch.
    """
    text, spans, space_due = "", [], False
    for part in parts:
        space_due |= part[:1].isspace()
        if bare := part.strip():
            if text and (space_due or _wants_space(text[-2:], bare, cut_at_marks)):
                text += " "
            text, space_due = text + bare, part[-1].isspace()
        spans.append((len(text) - len(bare), len(text)))
    return text, spans


def touching(rows: Sequence[str]) -> Iterator[int]:
    """Which of a text's rows follow the one before without a space: as in `joined`, and after a hyphen."""
    mostly_spaced = sum(map(bool, map(WORD_CHARACTER.search, rows))) > sum(map(bool, map(UNSPACED.search, rows)))
    in_speech = False
    for at, (before, row) in enumerate(pairwise(rows), 1):
        in_speech ^= bool(before.count('"') % 2)
        # A straight mark that stands by itself opens and closes in turn.
        if in_speech and '"' in (before, row.rstrip(".,;:!?")):
            yield at
        elif ENDS_IN_HYPHEN.search(before):
            if not _AFTER_LOOSE_HYPHEN.match(row):
                yield at
        elif mostly_spaced and bool(UNSPACED.match(before[-1])) != bool(UNSPACED.match(row)):  # a foreign word
            if _CLINGS.match(row) or _OPENS.search(before[-2:]):
                yield at
        elif not _wants_space(before[-2:], row, cut_at_marks=False):
            yield at


def _wants_space(ending: str, following: str, cut_at_marks: bool) -> bool:
    last = ending[-1]
    if cut_at_marks:
        return bool((WORD_CHARACTER.match(last) or last in ".,;:!?") and WORD_CHARACTER.match(following))
    unspaced = _UNSPACED_EDGE.match(last) or _UNSPACED_EDGE.match(following.lstrip("…”’"))
    return not (unspaced or _CLINGS.match(following) or _OPENS.search(ending))
