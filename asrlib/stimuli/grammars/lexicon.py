"""A grammar's words as the tokens of one tokenizer."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from asrlib.stimuli.grammars.drawing import ENDINGS, WORDS, choose_strings, draw_fillers, in_order
from asrlib.stimuli.grammars.foils import random_names
from asrlib.stimuli.grammars.grammar import Grammar, Word
from asrlib.stimuli.grammars.language import Words
from asrlib.stimuli.streams import cycle_stream
from asrlib.stimuli.vocabulary import drawable_ids, pause_id, token_text, word_tokens

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_SPARE = 10  # tokens on offer for each that a word of several pieces needs, as some will not join
_TRIES = 50  # endings for one beginning

String = tuple[Word, ...]

log = logging.getLogger(__name__)


class GrammarCycle(NamedTuple):
    primes: dict[str, list[String]]  # in the order in which they are read
    probes: dict[str, list[String]]
    gaps: list[String]  # the fillers after the first prime, the second, ...

    def sequence(self, group: str, pause: String) -> String:
        """All that the model reads before a probe."""
        parts = zip(self.primes[group], self.gaps, strict=False)
        return tuple(word for prime, gap in parts for word in (*prime, *pause, *gap, *(pause if gap else ())))


class Lexicon:
    def __init__(self, grammar: Grammar, tokenizer: PreTrainedTokenizerBase, embeddings: int) -> None:
        self.grammar, self.tokenizer = grammar, tokenizer
        self.pause: String = (Word(grammar.pause, (pause_id(tokenizer, grammar.pause),)),) if grammar.pause else ()
        self._text = cache(partial(token_text, tokenizer))
        self.listed = self._listed_words()
        self.random = _random_words(grammar)
        self.pool, self.endings = self._pools(embeddings)

    def draw(self, seed: int, cycle: int) -> GrammarCycle:
        tokens = iter(cycle_stream(seed, cycle, WORDS).permutation(self.pool))
        endings = iter(cycle_stream(seed, cycle, ENDINGS).permutation(self.endings))
        words = self.listed | {name: self._random_word(size, tokens, endings) for name, size in self.random.items()}

        def spelt(strings: list[Words]) -> list[String]:
            return [tuple(words[name] for name in string) for string in strings]

        primes, probes = choose_strings(self.grammar, seed, cycle)
        return GrammarCycle(
            {group.name: spelt(in_order(group, primes[group.name], seed, cycle)) for group in self.grammar.primes},
            {name: spelt(strings) for name, strings in probes.items()},
            spelt(draw_fillers(self.grammar, seed, cycle)),
        )

    def tokens_in(self, string: Words) -> int:
        return sum(self.random.get(name) or len(self.listed[name].pieces) for name in string)

    def longest_gap(self) -> int:
        """In tokens, with its pause."""
        if not (gap := self.grammar.gap) or not gap.most:
            return 0
        return gap.most * max(self.tokens_in((name,)) for name in self.grammar.words_of(gap.words)) + len(self.pause)

    def _listed_words(self) -> dict[str, Word]:
        grammar = self.grammar
        places = {text: f"words.{each.name}" for each in grammar.classes for text in each.listed}
        for group in grammar.groups:
            places = dict.fromkeys(grammar.literals([group]), grammar.place_of(group)) | places
        # Each alone, so that it is the same tokens wherever it stands.
        encoded = zip(places, word_tokens(self.tokenizer, list(places)), strict=True)
        words, by_pieces = {text: Word(text, tuple(pieces)) for text, pieces in encoded}, dict[tuple[int, ...], str]()
        for text, pieces in words.values():
            if not pieces or self.tokenizer.unk_token_id in pieces:
                fate = "the unknown token" if pieces else "no token at all"
                grammar.refuse(places[text], f"to this tokenizer, the word {text!r} is {fate}.")
            if (other := by_pieces.setdefault(pieces, text)) != text:
                sameness = f"this tokenizer, {other!r} and {text!r} are the same word"
                if any(group.like or group.unseen or group.sample or group.no_repeats for group in grammar.groups):
                    grammar.refuse(places[text], f"to {sameness}, so strings that must differ may not.")
                log.warning(f"To {sameness}.")
        return words

    def _pools(self, embeddings: int) -> tuple[np.ndarray, np.ndarray]:
        """The tokens that a random word may begin with, and those that may go on with it."""
        grammar, nothing = self.grammar, np.empty(0, dtype=np.int64)

        def free_tokens(vocabulary: str) -> np.ndarray:
            pause = self.pause[0].pieces[0] if self.pause else -1
            ids = drawable_ids(self.tokenizer, vocabulary, pause=pause, embeddings=embeddings)
            return ids[~np.isin(ids, [piece for word in self.listed.values() for piece in word.pieces])]

        pool = free_tokens(grammar.vocabulary) if self.random else nothing
        if len(pool) < len(self.random):
            grammar.refuse(
                "words",
                f"the random words need {len(self.random):,} tokens, and the vocabulary {grammar.vocabulary!r} offers "
                f"{len(pool):,}.",
            )
        if not (needed := sum(self.random.values()) - len(self.random)):
            return pool, nothing
        endings = self._endings(np.setdiff1d(free_tokens("unreserved"), pool), after=pool[0])
        if len(endings) < _SPARE * needed:
            grammar.refuse(
                "words",
                f"the words of several pieces need {needed:,} tokens that go on with a word, and this tokenizer has "
                f"enough for {len(endings) // _SPARE:,}.",
            )
        return pool, endings

    def _endings(self, ids: np.ndarray, after: int) -> np.ndarray:
        """Those of these tokens that add two or more small letters to a word, with no space."""
        start = len(self.tokenizer.decode([after]))
        added = (text[start:] for text in self.tokenizer.batch_decode([[after, token] for token in ids.tolist()]))
        return ids[[len(text) > 1 and text.isalpha() and text == text.lower() for text in added]]

    def _random_word(self, size: int, tokens: Iterator[int], endings: Iterator[int]) -> Word:
        """Its pieces are those that the tokenizer itself makes of its text."""
        for token in map(int, tokens):
            if size == 1:
                return Word(self._text(token), (token,))
            pieces = [token]
            for ending in map(int, islice(endings, _TRIES)):
                text = self.tokenizer.decode(longer := [*pieces, ending]).strip()
                if word_tokens(self.tokenizer, [text]) == [longer] and len(pieces := longer) == size:
                    return Word(text, tuple(pieces))
        self.grammar.refuse("words", "too few of this tokenizer's tokens join into words of several pieces.")


def _random_words(grammar: Grammar) -> dict[str, int]:
    """How many pieces each stand-in has. The probes' come first, so that other primes meet the same probes."""
    sizes = {word: each.pieces for each in grammar.classes if each.random for word in each.words}
    probed = set(grammar.symbols(each for group in grammar.probes for each in grammar.chain(group)))
    first = {
        word: each.pieces for each in grammar.classes if each.random and each.name in probed for word in each.words
    }
    return first | {new: sizes.get(old, 1) for old, new in random_names(grammar).items()} | sizes
