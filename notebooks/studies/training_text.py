"""A corpus as a network learns from it: a tokenizer of its own, windows to train on, and windows held out."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from asrlib.errors import MissingInputError, UserError

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from transformers import PreTrainedModel

ELTEC = "d887898399398bbc"  # the fingerprint of the 99 novels of ELTeC-eng, on which the published networks trained
MAX_CHARACTERS = 200_000_000  # the rest of a larger corpus is not read
HELD_OUT = 0.02  # the share of lines, at the corpus's end
WINDOW = 64
_TEST_WINDOWS, _TESTED_AT_ONCE = 512, 16
_TOKENIZER_LINES = 50_000


class TrainingText:
    """Without a corpus it stands for ELTeC-eng: stored results can be found by it, and nothing can be trained."""

    def __init__(self, corpus: str, config: str, tokens: int) -> None:
        self.lines, self._tokens = read_corpus(corpus, config) if corpus else [], tokens
        self.fingerprint = corpus_fingerprint(self.lines) if corpus else ELTEC
        self._split = int(len(self.lines) * (1 - HELD_OUT))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        from studies.lstm import learn_tokenizer

        if not self.lines:
            raise MissingInputError(
                "These parameters need a network to be trained, and that needs a corpus from you. Give `corpus` a "
                "data set's name on the hub, or the path of text files."
            )
        return learn_tokenizer(self.lines[: self._split : max(1, self._split // _TOKENIZER_LINES)], self._tokens)

    @cached_property
    def training(self) -> np.ndarray:
        return _windows(self.tokenizer, self.lines[: self._split])

    @cached_property
    def tests(self) -> np.ndarray:
        apart = _windows(self.tokenizer, self.lines[self._split :])[::WINDOW]
        return apart[:: -(-len(apart) // _TEST_WINDOWS)]

    def draw(self, random: np.random.RandomState, windows: int) -> np.ndarray:
        return self.training[random.randint(len(self.training), size=windows)]

    def held_out_bits(self, network: PreTrainedModel) -> float:
        import torch

        from asrlib.subjects.training import loss_bits

        parts = np.split(self.tests.copy(), range(_TESTED_AT_ONCE, len(self.tests), _TESTED_AT_ONCE))
        with torch.inference_mode():
            return sum(loss_bits(network, part).item() * len(part) for part in parts) / len(self.tests)

    def unigram_bits(self) -> float:
        counts = 1 + np.bincount(self.training[:, 0], minlength=self.tokenizer.get_vocab_size())
        return float(-np.log2(counts / counts.sum())[self.tests[:, 1:]].mean())


def read_corpus(corpus: str, config: str = "") -> list[str]:
    from asrlib.stimuli.trigrams.corpus import line_batches

    lines: list[str] = []
    size = 0
    for batch in line_batches([corpus], config=config or None):
        lines += filter(None, map(str.strip, batch))
        if (size := size + sum(map(len, batch))) >= MAX_CHARACTERS:
            break
    if not lines:
        raise UserError(f"The corpus {corpus} holds no text.")
    return lines


def corpus_fingerprint(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _windows(tokenizer: Tokenizer, lines: Sequence[str]) -> np.ndarray:
    """[starts, window + 1]: a view of the lines as one stream, each after the start token (id 0)."""
    batches = (tokenizer.encode_batch_fast(lines[start : start + 4096]) for start in range(0, len(lines), 4096))
    parts = [np.array([0, *line.ids], dtype=np.int32) for batch in batches for line in batch]
    if sum(map(len, parts)) <= WINDOW:
        raise UserError(f"The corpus is too small: its last {HELD_OUT:.0%} of lines must hold over {WINDOW} tokens.")
    return np.lib.stride_tricks.sliding_window_view(np.concatenate(parts), WINDOW + 1)
