"""From the characters of a target to its tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, NamedTuple

import regex

from asrlib.errors import UserError
from asrlib.stimuli.spacing import UNSPACED
from asrlib.stimuli.texts.targets import Target

if TYPE_CHECKING:
    from tokenizers import Encoding
    from transformers import PreTrainedTokenizerBase

_CHARACTERS_AT_ONCE = 100_000  # a tokenizer takes over a hundred times as much memory
_SPACE_MARKS = ("Ġ", "▁")
_SPACES = regex.compile(r"\s*")


class Pieces(NamedTuple):
    ids: tuple[int, ...]  # of the whole sentence
    spans: list[range]  # the target's tokens; each span is scored from left to right
    overhangs: bool = False  # whether a token holds characters both of the target and beside it
    is_whole: bool = False  # whether the target is a whole sentence

    def within(self, ids: tuple[int, ...], shift: int) -> Pieces:
        """In another stretch of its text, where its tokens stand `shift` places later."""
        return self._replace(ids=ids, spans=[range(span.start + shift, span.stop + shift) for span in self.spans])


class Splitting(NamedTuple):
    """How a target is cut into spans."""

    parts: bool  # whether the targets are the parts of their text, so that a token counts only for the one it ends in
    by_word: bool = False  # makes a span of each word of a whole sentence
    by_character: bool = False  # splits any target that is unspaced


class Tokenized:
    """A text's tokens, with the characters that each stands for."""

    def __init__(self, text: str, encoding: Encoding) -> None:
        self.text, self.ids, self.words = text, tuple(encoding.ids), encoding.word_ids
        self.spellings = encoding.tokens
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end in encoding.offsets:
            # A space goes with the word after it, also where it is a token of its own.
            start = _SPACES.match(text, start).end()
            self.starts.append(start)
            self.ends.append(start + max(1, len(text[start:end].rstrip())))

    def pieces(self, target: Target, splitting: Splitting) -> Pieces:
        first, last = target.bounds
        inside = range(bisect_right(self.ends, first), bisect_left(self.starts, last))
        if target.span is None:
            inside = range(len(self.ids))
        if not inside or first == last:
            return Pieces(self.ids, [])
        overhangs = target.span is not None and (self.starts[inside[0]] < first or self.ends[inside[-1]] > last)
        if splitting.parts:
            inside = range(inside.start, bisect_right(self.ends, last))
        by_word = splitting.by_word and target.is_whole

        def span_of(index: int) -> object:
            start, end = self.starts[index], self.ends[index]
            # Without spaces, a tokenizer's "word" may be the whole sentence.
            alone = (by_word or splitting.by_character) and UNSPACED.search(self.text, start, end)
            # The bytes of one character stay together.
            place = start, end, self.spellings[index] in _SPACE_MARKS
            return self.words[index] if by_word else None, place if alone else None

        spans = (list(indices) for _, indices in groupby(inside, span_of))
        return Pieces(self.ids, [range(each[0], each[-1] + 1) for each in spans], overhangs, target.is_whole)


def tokenized(tokenizer: PreTrainedTokenizerBase, texts: Sequence[str]) -> Iterator[Tokenized]:
    if not tokenizer.is_fast:
        raise UserError(f"The tokenizer of {tokenizer.name_or_path} cannot say which characters a token stands for.")
    # A typed "[MASK]" is text, and a long sentence is refused later, by its row.
    options = {"add_special_tokens": False, "split_special_tokens": True, "truncation": False, "verbose": False}
    starts = accumulate(map(len, texts), initial=0)
    for _, near in groupby(zip(starts, texts, strict=False), lambda pair: pair[0] // _CHARACTERS_AT_ONCE):
        batch = [text for _, text in near]
        yield from map(Tokenized, batch, tokenizer(batch, **options).encodings)


def split_targets(
    tokenizer: PreTrainedTokenizerBase, targets: Sequence[Target], splitting: Splitting
) -> Iterator[Pieces]:
    sentences = [list(alike) for _, alike in groupby(targets, lambda target: target.sentence)]
    for alike, tokens in zip(sentences, tokenized(tokenizer, [alike[0].sentence for alike in sentences]), strict=True):
        yield from (tokens.pieces(target, splitting) for target in alike)


def word_starts(tokenizer: PreTrainedTokenizerBase) -> set[int]:
    """The tokens that begin with a space. There are none where a tokenizer marks the continuations instead."""
    starts = {index for text, index in tokenizer.get_vocab().items() if text.startswith(_SPACE_MARKS)}
    return starts if len(starts) > len(tokenizer) // 20 else set()


def token_text(tokenizer: PreTrainedTokenizerBase, token: int) -> str:
    """With its space, which some tokenizers drop at the start of a text."""
    text = tokenizer.decode([token], clean_up_tokenization_spaces=False)
    spelling = tokenizer.convert_ids_to_tokens(token) or ""  # a model may have more embeddings than tokens
    return f" {text}" if spelling.startswith(_SPACE_MARKS) and not text.startswith(" ") else text
