"""All that an experiment asks of a subject. A network meets it, and so can a learner of a few lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from asrlib.errors import UserError
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.framing import Framing
from asrlib.subjects.rows import Reading, Tokens

if TYPE_CHECKING:
    import numpy as np
    from transformers import PreTrainedTokenizerBase

TokenSet = Tokens | None  # tokens whose probabilities are added, or None for the expected log-probability of any token


class Effort(NamedTuple):
    path: str  # the name of the method that scores some readings, for the record
    tokens: int  # how many it runs for them


class Subject(Protocol):
    checkpoint: Checkpoint
    tokenizer: PreTrainedTokenizerBase
    framing: Framing
    chunk_tokens: int  # scored between two writes to the store

    @property
    def embeddings(self) -> int:
        """How many token ids it knows."""

    @property
    def max_length(self) -> float: ...

    @property
    def device(self) -> str: ...

    def identity(self) -> tuple[Checkpoint, str] | None:
        """The name and fingerprint under which its scores belong now, or None if they must not be stored."""

    def effort(self, readings: Sequence[Reading]) -> Effort: ...

    def log2_probabilities(
        self, readings: Sequence[Reading], tokens: Sequence[int], sets: Sequence[TokenSet] = ()
    ) -> np.ndarray:
        """The log2 probability of each token at its reading. A negative token is an index into `sets`."""

    def likeliest(self, readings: Sequence[Reading], count: int) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest tokens at each reading, best first, and their log2 probabilities: [readings, count] each."""


def check_length(subject: Subject, length: int) -> None:
    if length > subject.max_length:
        raise UserError(
            f"The input is {length:,} tokens long, but the context of {subject.checkpoint.model} holds "
            f"{subject.max_length:,}. Use a shorter priming sequence."
        )
