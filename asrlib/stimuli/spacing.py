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
# Dots and quotation marks also begin words, as in .5, ’tis and »so«, and so does the Dutch ’s of ’s morgens.
_CLINGS = regex.compile(
    r"[,;:!?\p{Pe}]|(?:[.…\p{Pf}]++|'')(?!\w)"
    r"|(?i:['’](?:s(?! (?:morgen|ochtend|avond|nacht|wereld|\w+dag)s\b)|d|m|re|ll|ve)(?!['’])|n['’]t)\b"
)
# In „so“ and »so«, the marks that open in English close.
_OPENS = regex.compile(r"(?:[\p{Ps}¿¡]|``|(?<=^|[\s\p{Ps}\p{Pi}：])\p{Pi})$")
# Pairs that belong together, here with a line break between them: 50%, $5, and the elisions of French and Italian.
_BOUND = regex.compile(
    r"\d\n[%‰]|(?<!\d ?)\p{Sc}\n\.?\d"
    r"|(?<![\w'‘’])(?i:(?:[cdjlmnst]|\w*qu|un|(?:da|de|ne|su)ll)['’]\n[aeiouyhàâéèêîôœ])"
)
_OPENS_SPEECH = regex.compile(r'(?:^"|"\w)[^"]*$')
_HEIGHT = regex.compile(r"\d'\d+\"")
_EDGE = 16  # characters on either side of a join, which decide it
# Rows that are written with and without spaces. The last are French, or a dialect's "the".
UNSURE = ("'", "/", "-", "--", "‐", "‑", "–", "—", "―", "t'", "t’")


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
            if text and (space_due or _wants_space(text[-_EDGE:], bare, cut_at_marks)):
                text += " "
            text, space_due = text + bare, part[-1].isspace()
        spans.append((len(text) - len(bare), len(text)))
    return text, spans


def touching(rows: Sequence[str]) -> Iterator[int]:
    """Which of a text's rows follow the one before without a space: as in `joined`, and after a hyphen."""
    mostly_spaced = sum(map(bool, map(WORD_CHARACTER.search, rows))) > sum(map(bool, map(UNSPACED.search, rows)))
    # Single marks that all follow an s cannot be told from those of possessives, as in "the boys' toys".
    has_possessives = all(before[-1] in "sS" for before, row in pairwise(["-", *rows]) if row == "'")
    in_speech = False
    for at, (before, row) in enumerate(pairwise(rows), 1):
        if '"' in before:
            in_speech = _in_speech_after(before, in_speech)
        if (in_speech and '"' in (before, row.rstrip(".,;:!?"))) or (has_possessives and row == "'"):
            yield at
        elif ENDS_IN_HYPHEN.search(before):
            if not _AFTER_LOOSE_HYPHEN.match(row):
                yield at
        elif mostly_spaced and bool(UNSPACED.match(before[-1])) != bool(UNSPACED.match(row)):  # a foreign word
            if _CLINGS.match(row) or _OPENS.search(before[-2:]):
                yield at
        elif not _wants_space(before[-_EDGE:], " ".join(rows[at : at + 2]), cut_at_marks=False):
            yield at


def _in_speech_after(row: str, in_speech: bool) -> bool:
    """A straight mark that stands by itself opens and closes in turn. One that touches a word shows which it does."""
    if not regex.search(r"\w", row):
        return in_speech ^ bool(row.count('"') % 2)
    return bool(_OPENS_SPEECH.search(row)) or (in_speech and bool(_HEIGHT.search(row)))


def _wants_space(ending: str, following: str, cut_at_marks: bool) -> bool:
    last = ending[-1]
    if cut_at_marks:
        return bool((WORD_CHARACTER.match(last) or last in ".,;:!?") and WORD_CHARACTER.match(following))
    unspaced = _UNSPACED_EDGE.match(last) or _UNSPACED_EDGE.match(following.lstrip("…”’"))
    is_bound = _BOUND.search(f"{ending}\n{following[:2]}")
    return not (unspaced or is_bound or _CLINGS.match(following) or _OPENS.search(ending))
