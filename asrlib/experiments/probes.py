"""The four probabilities of Equation 4.3, for given primes and probes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from asrlib.analysis.normalization import LOG_PROBABILITIES, normalize
from asrlib.errors import UserError, check_choice
from asrlib.experiments.strings import Block, Readout, score_strings
from asrlib.stimuli.trigrams.patterns import TOKEN_COLUMNS, Trigram
from asrlib.stimuli.vocabulary import pause_id
from asrlib.store.sources import AnySubject, source_of
from asrlib.subjects.checkpoint import PROTOCOLS
from asrlib.subjects.rows import Tokens

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

TrigramBlock = tuple[Sequence[Trigram], Sequence[Trigram]]  # one priming sequence, and the probes that follow it


def score_probes(
    subject: AnySubject,
    primes: Iterable[Sequence[int]],
    probes: Iterable[Sequence[int]],
    protocol: str = "corrected",
    *,
    pause: str = ".",
) -> pd.DataFrame:
    """Score each probe after the primes and without them.

    Args:
        subject: From `load_subject`, or a hub name or folder.
        primes: The priming sequence in order, as lists of three token ids.
        probes: Lists of three token ids.
        protocol: "corrected" to learn what the model predicts, "thesis" to compare with the published numbers.
        pause: The token that follows each prime.

    Returns:
        A row a probe, with `token1` to `token3`, the log2 probabilities of its second and third token with and
        without the primes, and `log2_ratio` (Equation 4.3).
    """
    check_choice("protocol", protocol, PROTOCOLS)
    block = _trigrams("prime", primes), _trigrams("probe", probes)
    if not block[1]:
        raise UserError("There is no probe to score.")
    loaded = source_of(subject, identify=False).load()
    scores = score_trigrams(loaded, [block], protocol, pause_id(loaded.tokenizer, pause))
    return normalize(pd.DataFrame(block[1], columns=TOKEN_COLUMNS).join(scores))


def score_trigrams(subject: Subject, blocks: Iterable[TrigramBlock], protocol: str, pause: int) -> pd.DataFrame:
    """The four log-probabilities, a row a probe, for many blocks in one go."""
    words = score_strings(subject, [as_strings(block, pause) for block in blocks], trigram_readout(protocol, pause))
    return pd.DataFrame(by_probe(words), columns=LOG_PROBABILITIES)


def trigram_readout(protocol: str, pause: int) -> Readout:
    return Readout(protocol, pause, first_word=1)  # the first token says nothing about a pattern


def as_strings(block: TrigramBlock, pause: int) -> Block:
    primes, probes = block
    return Block(with_pauses(primes, pause), as_words(probes))


def with_pauses(primes: Iterable[Trigram], pause: int) -> Tokens:
    return tuple(token for prime in primes for token in (*prime, pause))


def as_words(probes: Iterable[Trigram]) -> list[Sequence[Tokens]]:
    return [((first,), (second,), (third,)) for first, second, third in probes]


def by_probe(words: np.ndarray) -> np.ndarray:
    """[words, 2] → [probes, 4], in the order of `LOG_PROBABILITIES`."""
    return words.reshape(-1, 2, 2).transpose(0, 2, 1).reshape(-1, 4)


def _trigrams(role: str, given: Iterable[Sequence[int]]) -> list[Trigram]:
    trigrams = []
    for number, trigram in enumerate(given, 1):
        ids = trigram.tolist() if hasattr(trigram, "tolist") else trigram
        if not (
            isinstance(ids, Sequence)
            and len(ids) == 3
            and all(isinstance(index, Integral) and not isinstance(index, bool) for index in ids)
        ):
            raise UserError(f"Each {role} must be a list of three token ids, but {role} {number} is {trigram!r}.")
        trigrams.append((int(ids[0]), int(ids[1]), int(ids[2])))
    return trigrams
