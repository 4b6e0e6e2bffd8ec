"""A close look at single inputs: what each protocol feeds a model, and what the model predicts there."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from asrlib.errors import whole_number
from asrlib.experiments.priming import MAX_CYCLES
from asrlib.experiments.probes import TrigramBlock, as_strings, trigram_readout
from asrlib.experiments.strings import questions
from asrlib.stimuli.streams import MAX_SEED
from asrlib.stimuli.trigrams.design import Cycle, Design, draw_cycle
from asrlib.stimuli.vocabulary import drawable_ids, pause_id
from asrlib.subjects.checkpoint import PROTOCOLS, Checkpoint
from asrlib.subjects.rows import Reading

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

_FINAL_PUNCTUATION = (".", "!", "?", ";")


def first_cycles(subject: Subject, seed: int, cycles: int, design: Design) -> list[Cycle]:
    """The stimuli with which a run of random primes and probes begins."""
    seed, cycles = whole_number("seed", seed, 0, MAX_SEED), whole_number("cycles", cycles, 1, MAX_CYCLES)
    pause = pause_id(subject.tokenizer, design.pause)
    pool = drawable_ids(subject.tokenizer, design.vocabulary, pause=pause, embeddings=subject.embeddings)
    return [draw_cycle(design, pool, seed, number) for number in range(cycles)]


def example_cycle(subject: Subject, seed: int) -> Cycle:
    return first_cycles(subject, seed, 1, Design())[0]


def spelt(subject: Subject, ids: Sequence[int]) -> str:
    """The tokens as text, with one space between them."""
    return " ".join(subject.tokenizer.decode([index]).strip() for index in ids)


def token_speller(checkpoint: Checkpoint) -> Callable[[Iterable[int]], list[str]]:
    """Gives each token as text, with its spaces made visible. Only the tokenizer is loaded."""
    from asrlib.subjects.loading import load_tokenizer

    tokenizer = load_tokenizer(checkpoint)
    return lambda ids: [re.sub(r"\s", "␣", tokenizer.decode([index])) for index in ids]


def model_inputs(subject: Subject, seed: int) -> pd.DataFrame:
    """Each protocol's inputs for an ABA probe after one prime, ⟦marked⟧ where they are read."""
    cycle = example_cycle(subject, seed)
    block = cycle.primes["ABA"][:1], cycle.probes["ABA"][:1]
    rows = {}
    for protocol in reversed(PROTOCOLS):
        readings = _readings(subject, [block], protocol)
        for token, reading in zip(("second", "third"), readings, strict=False):
            words = [spelt(subject, [index]) for index in reading.ids]
            words[reading.position] = f"⟦{words[reading.position]}⟧"
            rows[protocol, token] = " ".join(words)
    return pd.Series(rows).rename_axis(["protocol", "token"]).to_frame("input")


def likeliest_next(subject: Subject, texts: Sequence[str]) -> pd.DataFrame:
    """For each text, the token that each protocol reads as most likely to follow, with its probability."""
    pause = pause_id(subject.tokenizer, ".")
    columns = {}
    for protocol in reversed(PROTOCOLS):
        contexts = (tuple(subject.tokenizer.encode(text, add_special_tokens=False)) for text in texts)
        readings = [subject.framing.frame(context, to_come=1, pause=pause, protocol=protocol) for context in contexts]
        columns[protocol] = [
            f"{subject.tokenizer.decode([row.argmax()])!r} ({row.max():.0%})"
            for row in _probabilities(subject, readings, range(subject.embeddings))
        ]
    return pd.DataFrame(columns, index=pd.Index(texts, name="text"))


def punctuation_mass(subject: Subject, cycles: int, seed: int) -> pd.DataFrame:
    """The probability of sentence-final punctuation at the four readings of one probe a random/random cycle."""
    drawn = first_cycles(subject, seed, whole_number("punctuation_cycles", cycles, 1, MAX_CYCLES), Design())
    blocks = [(cycle.primes["ABA"], cycle.probes["ABA"][:1]) for cycle in drawn]
    marks = [pause_id(subject.tokenizer, mark) for mark in _FINAL_PUNCTUATION]
    return pd.DataFrame(
        {
            protocol: _probabilities(subject, _readings(subject, blocks, protocol), marks).sum(axis=1)
            for protocol in PROTOCOLS
        }
    )


def _readings(subject: Subject, blocks: Sequence[TrigramBlock], protocol: str) -> list[Reading]:
    pause = pause_id(subject.tokenizer, ".")
    return questions(subject, [as_strings(block, pause) for block in blocks], trigram_readout(protocol, pause)).readings


def _probabilities(subject: Subject, readings: Sequence[Reading], tokens: Sequence[int]) -> np.ndarray:
    """[readings, tokens]"""
    each = [reading for reading in readings for _ in tokens]
    return np.exp2(subject.log2_probabilities(each, [*tokens] * len(readings))).reshape(len(readings), -1)
