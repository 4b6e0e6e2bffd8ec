"""From the characters of a target to its tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import regex

from asrlib.errors import UserError
from asrlib.stimuli.spacing import UNSPACED
from asrlib.stimuli.texts.targets import Target

if TYPE_CHECKING:
    from tokenizers import Encoding
    from transformers import PreTrainedTokenizerBase

_SENTENCES_AT_ONCE = 1024
_SPACE_MARKS = ("Ġ", "▁")
_SPACES = regex.compile(r"\s*")


class Pieces(NamedTuple):
    ids: tuple[int, ...]  # of the whole sentence
    spans: list[range]  # the target's tokens; each span is scored from left to right
    overhangs: bool  # whether one of them also holds characters beside the target
    is_whole: bool = False  # whether the target is a whole sentence


def split_targets(
    tokenizer: PreTrainedTokenizerBase, targets: Sequence[Target], *, by_word: bool, by_character: bool = False
) -> Iterator[Pieces]:
    """`by_word` makes a span of each word of a whole sentence. `by_character` splits any target that is unspaced."""
    if not tokenizer.is_fast:
        raise UserError(f"The tokenizer of {tokenizer.name_or_path} cannot say which characters a token stands for.")
    sentences = [list(alike) for _, alike in groupby(targets, lambda target: target.sentence)]
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        batch = sentences[start : start + _SENTENCES_AT_ONCE]
        # A typed "[MASK]" is text, and a long sentence is refused later, by its row.
        options = {"add_special_tokens": False, "split_special_tokens": True, "truncation": False, "verbose": False}
        encodings = tokenizer([alike[0].sentence for alike in batch], **options).encodings
        for alike, encoding in zip(batch, encodings, strict=True):
            tokens = _Tokens(alike[0].sentence, encoding)
            yield from (tokens.of(target, by_word and target.is_whole, by_character) for target in alike)


def word_starts(tokenizer: PreTrainedTokenizerBase) -> set[int]:
    """The tokens that begin with a space. There are none where a tokenizer marks the continuations instead."""
    starts = {index for text, index in tokenizer.get_vocab().items() if text.startswith(_SPACE_MARKS)}
    return starts if len(starts) > len(tokenizer) // 20 else set()


class _Tokens:
    def __init__(self, sentence: str, encoding: Encoding) -> None:
        self.sentence, self.ids, self.words = sentence, tuple(encoding.ids), encoding.word_ids
        self.texts = encoding.tokens
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end in encoding.offsets:
            # A space goes with the word after it, also where it is a token of its own.
            start = _SPACES.match(sentence, start).end()
            self.starts.append(start)
            self.ends.append(start + max(1, len(sentence[start:end].rstrip())))

    def of(self, target: Target, by_word: bool, by_character: bool) -> Pieces:
        first, last = target.bounds
        inside = range(bisect_right(self.ends, first), bisect_left(self.starts, last))
        if target.span is None:
            inside = range(len(self.ids))
        if not inside or first == last:
            return Pieces(self.ids, [], overhangs=False)

        def part(index: int) -> object:
            # Without spaces, a tokenizer's "word" may be the whole sentence.
            alone = (by_word or by_character) and UNSPACED.search(self.sentence, self.starts[index], self.ends[index])
            # The bytes of one character stay together.
            place = self.starts[index], self.ends[index], self.texts[index] in _SPACE_MARKS
            return self.words[index] if by_word else None, place if alone else None

        parts = (list(indices) for _, indices in groupby(inside, part))
        overhangs = target.span is not None and (self.starts[inside[0]] < first or self.ends[inside[-1]] > last)
        return Pieces(self.ids, [range(each[0], each[-1] + 1) for each in parts], overhangs, target.is_whole)
