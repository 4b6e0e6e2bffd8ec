"""Finds a target in its sentence: by its text, by its number, or by marks around it."""

from typing import NamedTuple

import regex

from asrlib.errors import UserError
from asrlib.stimuli.spacing import WORD_CHARACTER, Span, joined

_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"")
_WORD = regex.compile(r"\S+")


class Target(NamedTuple):
    sentence: str
    # In characters. None is the whole sentence, and an end of None is all that follows a context.
    span: tuple[int, int | None] | None

    @property
    def is_whole(self) -> bool:
        return self.span is None or self.span[1] is None

    @property
    def bounds(self) -> Span:
        start, stop = self.span or (0, None)
        return start, len(self.sentence) if stop is None else stop

    def shown(self) -> str:
        start, stop = self.bounds
        return f"{self.sentence[:start]}⟦{self.sentence[start:stop]}⟧{self.sentence[stop:]}"

    def after(self, context: str) -> "Target":
        if not context:
            return self
        text, (_, (shift, _)) = joined([context, self.sentence])
        start, stop = self.span or (0, None)
        return Target(text, (start + shift, None if stop is None else stop + shift))


def word_spans(sentence: str) -> list[Span]:
    """A word is what stands between spaces."""
    return [match.span() for match in _WORD.finditer(sentence)]


def by_text(sentence: str, text: str, occurrence: str) -> Span:
    plain, text = sentence.translate(_PLAIN_MARKS), text.translate(_PLAIN_MARKS)
    spans = _whole_words(plain, text) or _whole_words(_lower(plain), _lower(text))
    if not spans:
        kind = "number" if text.isdecimal() else "continuation"
        raise UserError(f"the target is not in the sentence as a whole word or words (see `--target-is {kind}`)")
    if occurrence in ("", "NA"):  # R writes NA into an empty cell
        if len(spans) > 1:
            raise UserError("the target occurs more than once, so the column occurrence must say which (1, 2, ...)")
        return spans[0]
    if (number := _counting_number(occurrence, "occurrence")) > len(spans):
        raise UserError("the target occurs less often than the occurrence says")
    return spans[number - 1]


def counts_otherwise_by_spaces(sentence: str, span: Span) -> bool:
    """Whether whoever counted the target's occurrences among the words between spaces may have meant another."""
    text = sentence[slice(*span)]
    earlier = [each for each in _whole_words(sentence, text) if each < span]
    return any(sentence[start - 1 : start].strip() or sentence[stop : stop + 1].strip() for start, stop in earlier)


def by_number(sentence: str, number: str) -> Span:
    if (place := _counting_number(number, "target's number")) > len(spans := word_spans(sentence)):
        raise UserError("the sentence has fewer words than the target's number says")
    return spans[place - 1]


def without_marks(sentence: str, marks: str) -> tuple[str, Span | None]:
    """The sentence itself, and the stretch between the marks if there is just one."""
    found = [character for character in sentence if character in marks]
    text, spans = joined(regex.split(f"[{regex.escape(marks)}]", sentence), cut_at_marks=True)
    return text, spans[1] if found == [marks[0], marks[-1]] else None


def _counting_number(text: str, what: str) -> int:
    if not (number := regex.fullmatch(r"0*([1-9][0-9]{0,5})(?:[.,]0{1,2})?", text)):
        raise UserError(f"the {what} is not a whole number from 1")
    return int(number[1])


def _whole_words(sentence: str, text: str) -> list[Span]:
    """In a script without spaces, a target may begin and end anywhere."""

    def inside_word(at: int) -> bool:
        return 0 < at < len(sentence) and all(map(WORD_CHARACTER.match, sentence[at - 1 : at + 1]))

    spans = []
    start = -1
    while (start := sentence.find(text, start + 1)) >= 0:
        if not inside_word(start) and not inside_word(start + len(text)):
            spans.append((start, start + len(text)))
    return spans


def _lower(text: str) -> str:
    """In lower case, and of the same length."""
    return "".join(character.lower()[0] for character in text)
