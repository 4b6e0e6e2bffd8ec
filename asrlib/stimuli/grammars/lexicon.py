"""A grammar's words as the tokens of one tokenizer."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

import numpy as np

from asrlib.errors import UserError
from asrlib.stimuli.grammars.grammar import Grammar, GrammarCycle, String, Word, draw_strings, random_tokens
from asrlib.stimuli.vocabulary import drawable_ids, pause_id, token_text, word_tokens

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

log = logging.getLogger(__name__)


class Lexicon:
    def __init__(self, grammar: Grammar, tokenizer: PreTrainedTokenizerBase, embeddings: int) -> None:
        self.grammar, self.tokenizer = grammar, tokenizer
        self.pause: String = (Word(grammar.pause, (pause_id(tokenizer, grammar.pause),)),) if grammar.pause else ()
        self.listed = {
            each.name: [self._word(text, f"words.{each.name}") for text in each.listed] for each in grammar.classes
        }
        for role, groups in [("primes", grammar.primes), ("probes", grammar.probes)]:
            for group in groups:
                self.listed |= {text: [self._word(text, f"{role}.{group.name}")] for text in grammar.literals([group])}

        by_pieces: dict[tuple[int, ...], str] = {}
        for text, pieces in dict.fromkeys(word for words in self.listed.values() for word in words):
            if (other := by_pieces.setdefault(pieces, text)) != text:
                log.warning(f"To this tokenizer, {other!r} and {text!r} are the same word.")
        self.pool = self._pool({piece for pieces in by_pieces for piece in pieces}, embeddings)

    def draw(self, seed: int, cycle: int) -> GrammarCycle:
        drawn = random_tokens(self.grammar, self.pool, seed, cycle)
        random = {
            name: [Word(token_text(self.tokenizer, token), (token,)) for token in each] for name, each in drawn.items()
        }
        return draw_strings(self.grammar, self.listed | random, seed, cycle)

    def longest_gap(self) -> int:
        """In tokens, with its pause."""
        if not (gap := self.grammar.gap) or not gap.most:
            return 0
        return gap.most * max((len(word.pieces) for word in self.listed[gap.words]), default=1) + len(self.pause)

    def _word(self, text: str, place: str) -> Word:
        # Alone and after a space, so that it is the same tokens wherever it stands.
        [pieces] = word_tokens(self.tokenizer, [text])
        if not pieces or self.tokenizer.unk_token_id in pieces:
            fate = "the unknown token" if pieces else "no token at all"
            raise UserError(f"In {self.grammar.title} ({place}): to this tokenizer, the word {text!r} is {fate}.")
        return Word(text, tuple(pieces))

    def _pool(self, taken: set[int], embeddings: int) -> np.ndarray:
        if not (needed := sum(each.random for each in self.grammar.classes)):
            return np.empty(0, dtype=np.int64)
        pause = pause_id(self.tokenizer, self.grammar.pause) if self.pause else -1
        pool = drawable_ids(self.tokenizer, self.grammar.vocabulary, pause=pause, embeddings=embeddings)
        if len(pool := pool[~np.isin(pool, list(taken))]) < needed:
            raise UserError(
                f"In {self.grammar.title} (words): the random classes need {needed:,} tokens, and the vocabulary "
                f"{self.grammar.vocabulary!r} offers {len(pool):,}."
            )
        return pool
