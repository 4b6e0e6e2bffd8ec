"""Scores strings of words after primes and without them. A tri-gram is a string of three words of one token each."""

from __future__ import annotations

import gc
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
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


class _Steps(NamedTuple):
    """What some probes ask, whichever primes they follow."""

    inputs: list[tuple[bool, Tokens, int]]  # whether primed, the pieces that are known, and how many are to come
    asked: list[int]  # for each question, its input
    tokens: list[int]
    cells: list[int]


def questions(subject: Subject, blocks: Iterable[Block], readout: Readout) -> Questions:
    """For each probe, a reading for every piece of its scored words with the primes, and then without them."""
    framing = copy(subject.framing)
    framing.special = cache(framing.special)  # type: ignore[method-assign]  # a tokenizer is slow to name its tokens
    frame = partial(framing.frame, pause=readout.pause, protocol=readout.protocol)
    asked = Questions([], [], [])
    for probes, alike in groupby(blocks, attrgetter("probes")):
        steps = _steps(probes, readout.first_word)
        unprimed = [None if primed else frame(known, to_come=to_come) for primed, known, to_come in steps.inputs]
        for primes, _ in alike:
            framed = [
                reading or frame(primes + known, to_come=to_come)
                for reading, (_, known, to_come) in zip(unprimed, steps.inputs, strict=True)
            ]
            before = asked.cells[-1] + 1 if asked.cells else 0
            asked.readings.extend([framed[number] for number in steps.asked])
            asked.tokens.extend(steps.tokens)
            asked.cells.extend([before + cell for cell in steps.cells])
    return asked


def _steps(probes: Sequence[Sequence[Tokens]], first_word: int) -> _Steps:
    inputs: dict[tuple[bool, Tokens, int], int] = {}
    asked, tokens, cells, before = [], [], [], -first_word
    for probe in probes:
        pieces = sum(probe, ())
        owners = [before + number for number, word in enumerate(probe) for _ in word]
        for primed in (True, False):
            for known in range(owners.index(before + first_word), len(pieces)):
                asked.append(inputs.setdefault((primed, pieces[:known], len(pieces) - known), len(inputs)))
                tokens.append(pieces[known])
                cells.append(2 * owners[known] + (not primed))
        before += len(probe) - first_word
    return _Steps(list(inputs), asked, tokens, cells)


def score_strings(subject: Subject, blocks: Iterable[Block], readout: Readout) -> np.ndarray:
    """[words, 2]: the log2 probability of each scored word with the primes and without them."""
    readings, tokens, cells = questions(subject, blocks, readout)
    return np.bincount(cells, subject.log2_probabilities(readings, tokens)).reshape(-1, 2)


@contextmanager
def _without_collections() -> Iterator[None]:
    """So many small tuples would have Python search all of torch for circular references, for a fifth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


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

    @_without_collections()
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
