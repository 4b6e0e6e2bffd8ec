"""What a hand-wired learner needs to be a subject. It bets on some tokens, and spreads the rest over all alike."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.framing import LeftToRight
from asrlib.subjects.protocol import Effort, TokenSet
from asrlib.subjects.rows import Reading, Tokens
from studies.syllables import START, TOKENS, syllable_tokenizer

# Some words are noticed more than others, so that cycles differ as they do for a real subject.
SALIENCE = np.linspace(0.5, 1, len(TOKENS))


class Wired(ABC):
    embeddings, max_length, device, chunk_tokens = len(TOKENS), math.inf, "cpu", 500_000

    def __init__(self, name: str) -> None:
        self.checkpoint, self.tokenizer = Checkpoint(name, origin="wired"), syllable_tokenizer()
        self.framing = LeftToRight(self.tokenizer, self.checkpoint)

    @abstractmethod
    def bets(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[rows, width] ids → [rows, bets] tokens that might come next, and the probability that it puts on each."""

    def identity(self) -> None:
        return None  # its scores are never stored, so that a change to its code shows at once

    def effort(self, readings: Sequence[Reading]) -> Effort:
        return Effort("wired", sum(len(reading.ids) for reading in readings))

    def log2_probabilities(
        self, readings: Sequence[Reading], tokens: Sequence[int], sets: Sequence[TokenSet] = ()
    ) -> np.ndarray:
        answers = zip(self._following(readings), tokens, strict=True)
        return np.array([_log2_of(probabilities, token, sets) for probabilities, token in answers])

    def likeliest(self, readings: Sequence[Reading], count: int) -> tuple[np.ndarray, np.ndarray]:
        probabilities = np.array(self._following(readings))
        tokens = np.argsort(-probabilities, kind="stable")[:, :count]
        return tokens, np.log2(np.take_along_axis(probabilities, tokens, axis=1))

    def _following(self, readings: Sequence[Reading]) -> list[np.ndarray]:
        """For each reading, every token's probability of coming next."""
        contexts = [ids[: position + 1] for ids, position in readings]
        found: dict[Tokens, np.ndarray] = {}
        for _, alike in groupby(sorted(set(contexts), key=len), len):
            rows = list(alike)
            tokens, rates = self.bets(np.array(rows))
            probabilities = np.repeat((1 - rates.sum(1, keepdims=True)) / len(TOKENS), len(TOKENS), axis=1)
            np.add.at(probabilities, (np.arange(len(rows))[:, None], tokens), rates)
            found.update(zip(rows, probabilities, strict=True))
        return [found[context] for context in contexts]


def _log2_of(probabilities: np.ndarray, token: int, sets: Sequence[TokenSet]) -> float:
    if token >= 0:
        return math.log2(probabilities[token])
    if (members := sets[token]) is None:
        return probabilities @ np.log2(probabilities)
    return math.log2(probabilities[list(members)].sum())


def recent(ids: np.ndarray, reach: int) -> np.ndarray:
    """[rows, width, reach]: each token and those before it, the nearest first."""
    padded = np.pad(ids, [(0, 0), (reach - 1, 0)], constant_values=START)
    return np.lib.stride_tricks.sliding_window_view(padded, reach, axis=1)[..., ::-1]


def since(happened: np.ndarray) -> np.ndarray:
    """[rows, width]: how many tokens ago it last happened, or the input began."""
    columns = np.arange(happened.shape[1])
    return columns - np.maximum.accumulate(columns * happened, axis=1)
