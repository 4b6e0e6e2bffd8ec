"""Scores strings of words after primes and without them. A tri-gram is a string of three words of one token each."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from asrlib.store.runs import MisfitError, Rescored
from asrlib.subjects.rows import Reading, Tokens

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

MAX_CYCLES = 100_000
EXTREME_BITS = -200
_CYCLES_RESCORED, _PROBES_RESCORED = 2, 3

Drawn = TypeVar("Drawn")

log = logging.getLogger(__name__)


class Block(NamedTuple):
    primes: Tokens  # the whole sequence, with its pauses
    probes: Sequence[Sequence[Tokens]]  # each as its words


class Readout(NamedTuple):
    protocol: str
    pause: int  # what a masked model is shown after the probe
    first_word: int = 0  # the words before it are not scored


class Questions(NamedTuple):
    readings: list[Reading]
    tokens: list[int]
    cells: list[int]  # where each answer is added, in a flat [words, 2] table


def questions(subject: Subject, blocks: Iterable[Block], readout: Readout) -> Questions:
    """For each probe, a reading for every piece of its scored words with the primes, and then without them."""
    asked, words_before = Questions([], [], []), 0
    for primes, probes in blocks:
        framed: dict[tuple[int, Tokens, int], Reading] = {}
        for probe in probes:
            pieces = tuple(chain.from_iterable(probe))
            owners = [number - readout.first_word for number, word in enumerate(probe) for _ in word]
            for column, context in enumerate((primes, ())):
                for known in range(owners.index(0), len(pieces)):
                    to_come = len(pieces) - known
                    if (key := (column, pieces[:known], to_come)) not in framed:
                        framed[key] = subject.framing.frame(
                            context + pieces[:known], to_come=to_come, pause=readout.pause, protocol=readout.protocol
                        )
                    asked.readings.append(framed[key])
                    asked.tokens.append(pieces[known])
                    asked.cells.append(2 * (words_before + owners[known]) + column)
            words_before += len(probe) - readout.first_word
    return asked


def score_strings(subject: Subject, blocks: Iterable[Block], readout: Readout) -> np.ndarray:
    """[words, 2]: the log2 probability of each scored word with the primes and without them."""
    readings, tokens, cells = questions(subject, blocks, readout)
    return np.bincount(cells, subject.log2_probabilities(readings, tokens)).reshape(-1, 2)


class CycleScorer(ABC, Generic[Drawn]):
    """Draws and scores any cycles of one run."""

    details: Mapping[str, Any] = {}
    value_columns: ClassVar[list[str]]

    def __init__(self, subject: Subject, readout: Readout) -> None:
        self.subject, self.readout = subject, readout
        readings = list(set(questions(subject, self.blocks(self.draw(0)), readout).readings))
        self.path, tokens = subject.effort(readings)
        self.cycles_at_once = max(1, subject.chunk_tokens // tokens)

    @abstractmethod
    def draw(self, cycle: int) -> Drawn: ...

    @abstractmethod
    def blocks(self, drawn: Drawn) -> list[Block]: ...

    @abstractmethod
    def stimuli(self, cycles: Mapping[int, Drawn]) -> pd.DataFrame:
        """The rows of these cycles without their values, in the order of their blocks."""

    def values(self, words: np.ndarray) -> np.ndarray:
        """[words, 2] → [rows, value columns]"""
        return words

    def rows_of(self, probe: Sequence[Tokens]) -> int:
        return len(probe) - self.readout.first_word

    def chunks(self, cycles: Sequence[int]) -> Iterator[Sequence[int]]:
        return (cycles[start : start + self.cycles_at_once] for start in range(0, len(cycles), self.cycles_at_once))

    def score(self, cycles: Sequence[int]) -> pd.DataFrame:
        """The rows of these cycles, as they are stored."""
        drawn = {number: self.draw(number) for number in cycles}
        blocks = [block for cycle in drawn.values() for block in self.blocks(cycle)]
        values = self.values(score_strings(self.subject, blocks, self.readout))
        return self.stimuli(drawn).join(pd.DataFrame(values, columns=self.value_columns, dtype="float32"))

    def rescore(self, scores: pd.DataFrame, random: np.random.Generator, scale: int) -> Rescored:
        blocks, kept = [], []
        for number in random.permutation(scores["cycle"].unique())[:_CYCLES_RESCORED].tolist():
            rows, drawn = scores[scores["cycle"] == number].reset_index(drop=True), self.draw(number)
            stimuli = self.stimuli({number: drawn})
            if not rows[stimuli.columns].equals(stimuli):
                raise MisfitError(f"The stimuli of cycle {number} are not those of its seed.")
            each = [Block(primes, [probe]) for primes, probes in self.blocks(drawn) for probe in probes]
            ends = np.cumsum([self.rows_of(block.probes[0]) for block in each])
            by_probe = np.split(rows[self.value_columns].to_numpy(), ends[:-1])
            for index in random.permutation(len(each))[: _PROBES_RESCORED * scale]:
                blocks.append(each[index])
                kept.append(by_probe[index])
        fresh = self.values(score_strings(self.subject, blocks, self.readout))
        return Rescored(fresh, np.concatenate(kept), "probabilities")


def check_cells(scores: pd.DataFrame, expected: Mapping[tuple[str, str], int]) -> None:
    """Every cycle must have the expected number of rows for each (prime, probe), and no others."""
    sizes = scores.groupby(["cycle", "prime", "probe"]).size().unstack(["prime", "probe"], fill_value=0)
    for prime, probe in sorted({*expected, *sizes.columns}) if len(scores) else []:
        wanted = expected.get((prime, probe), 0)
        if (prime, probe) not in sizes or (sizes[prime, probe] != wanted).any():
            raise MisfitError(f"a cycle should have {wanted} rows of {probe} probes after {prime} primes.")


def warn_of_extremes(scores: pd.DataFrame, columns: list[str], model: str) -> None:
    if (extreme := scores[columns].min(axis=1) < EXTREME_BITS).any():
        log.warning(
            f"In {scores['cycle'][extreme].nunique():,} of {scores['cycle'].nunique():,} cycles, {model} gives a "
            f"token a log-probability below {EXTREME_BITS} bits, which can drown any effect. Whole words "
            "(the vocabulary 'words') may give fewer such values."
        )
