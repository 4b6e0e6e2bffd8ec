"""The four probabilities of Equation 4.3, for given primes and probes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from asrlib.analysis.normalization import LOG_PROBABILITIES, normalize
from asrlib.errors import UserError, check_choice
from asrlib.stimuli.patterns import TOKEN_COLUMNS, Trigram
from asrlib.stimuli.vocabulary import pause_id
from asrlib.subjects.checkpoint import PROTOCOLS
from asrlib.subjects.rows import Reading

if TYPE_CHECKING:
    from asrlib.subjects.base import Subject

Block = tuple[Sequence[Trigram], Sequence[Trigram]]  # one priming sequence, and the probes that follow it


def score_probes(
    subject: Subject,
    primes: Iterable[Sequence[int]],
    probes: Iterable[Sequence[int]],
    protocol: str = "corrected",
    *,
    pause: str = ".",
) -> pd.DataFrame:
    """Score each probe after the primes and without them.

    Args:
        subject: From `load_subject`.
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
    scores = score_blocks(subject, [block], protocol, pause_id(subject.tokenizer, pause))
    return normalize(pd.DataFrame(block[1], columns=TOKEN_COLUMNS).join(scores))


def score_blocks(subject: Subject, blocks: Iterable[Block], protocol: str, pause: int) -> pd.DataFrame:
    """The four log-probabilities, a row a probe, for many blocks in one go."""
    values = subject.log2_probabilities(*questions(subject, blocks, protocol, pause))
    return pd.DataFrame(np.reshape(values, (-1, 4)), columns=LOG_PROBABILITIES)


def questions(subject: Subject, blocks: Iterable[Block], protocol: str, pause: int) -> tuple[list[Reading], list[int]]:
    """Four readings a probe, in the order of `LOG_PROBABILITIES`, and the token that each asks about."""
    readings, tokens = [], []
    for primes, probes in blocks:
        sequence = tuple(token for prime in primes for token in (*prime, pause))
        framed: dict[tuple[bool, tuple[int, ...]], Reading] = {}
        for probe in probes:
            for primed, known in [(True, 1), (True, 2), (False, 1), (False, 2)]:
                if (key := (primed, probe[:known])) not in framed:
                    context = (sequence if primed else ()) + probe[:known]
                    framed[key] = subject.frame(context, to_come=3 - known, pause=pause, protocol=protocol)
                readings.append(framed[key])
                tokens.append(probe[known])
    return readings, tokens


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
