"""A close look at single inputs: what each protocol feeds a model, and what the model predicts there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import asrlib
from asrlib.errors import whole_number
from asrlib.experiments.priming import MAX_CYCLES
from asrlib.experiments.probes import TrigramBlock, as_strings, trigram_readout
from asrlib.experiments.strings import questions
from asrlib.stimuli.streams import MAX_SEED
from asrlib.stimuli.trigrams.design import Cycle, Design, draw_cycle
from asrlib.stimuli.vocabulary import drawable_ids, pause_id
from asrlib.subjects.checkpoint import PROTOCOLS
from asrlib.subjects.rows import Reading
from studies.model_tables import kept_for, outline

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

_NAME = "readout"
_FINAL_PUNCTUATION = (".", "!", "?", ";")


def first_cycles(subject: Subject, seed: int, cycles: int, design: Design) -> list[Cycle]:
    """The stimuli with which a run of random primes and probes begins."""
    seed, cycles = whole_number("seed", seed, 0, MAX_SEED), whole_number("cycles", cycles, 1, MAX_CYCLES)
    pause = pause_id(subject.tokenizer, design.pause)
    pool = drawable_ids(subject.tokenizer, design.vocabulary, pause=pause, embeddings=subject.embeddings)
    return [draw_cycle(design, pool, seed, number) for number in range(cycles)]


def example_cycle(subject: Subject, seed: int) -> Cycle:
    return first_cycles(subject, seed, 1, Design())[0]


def example_stimuli(model: str, seed: int) -> pd.DataFrame:
    """By pattern, a cycle's distinct primes and its first probe, as text."""

    def draw() -> pd.DataFrame:
        subject = outline(model)
        cycle = example_cycle(subject, seed)
        primes = {name: [_spelt(subject, each) for each in dict.fromkeys(all_)] for name, all_ in cycle.primes.items()}
        rows = [
            (name, " . ".join(primes.get(name, [])) or None, _spelt(subject, probes[0]))
            for name, probes in cycle.probes.items()
        ]
        return pd.DataFrame(rows, columns=["pattern", "primes", "first probe"])

    return kept_for(model, _NAME, draw, table="example cycle", seed=seed).set_index("pattern").rename_axis(None)


def model_inputs(model: str, seed: int) -> pd.DataFrame:
    """Each protocol's inputs for an ABA probe after one prime, ⟦marked⟧ where they are read."""

    def frame() -> pd.DataFrame:
        subject, rows = outline(model), []
        cycle = example_cycle(subject, seed)
        block = cycle.primes["ABA"][:1], cycle.probes["ABA"][:1]
        for protocol in reversed(PROTOCOLS):
            for token, reading in zip(("second", "third"), _readings(subject, [block], protocol), strict=False):
                words = [_spelt(subject, [index]) for index in reading.ids]
                words[reading.position] = f"⟦{words[reading.position]}⟧"
                rows.append((protocol, token, " ".join(words)))
        return pd.DataFrame(rows, columns=["protocol", "token", "input"])

    return kept_for(model, _NAME, frame, table="inputs", seed=seed).set_index(["protocol", "token"])


def probe_scores(model: str, primes: list[list[int]], probes: list[list[int]], device: str) -> dict[str, pd.DataFrame]:
    """By protocol, what `score_probes` gives, with each probe's `first` and `last` token as text."""

    def score() -> pd.DataFrame:
        subject = asrlib.load_subject(model, device)
        scores = pd.concat(
            asrlib.score_probes(subject, primes, probes, protocol).assign(protocol=protocol)
            for protocol in reversed(PROTOCOLS)
        )
        ends = {"first": scores["token1"], "last": scores["token3"]}
        return scores.assign(**{end: [_spelt(subject, [index]) for index in ids] for end, ids in ends.items()})

    scores = kept_for(model, _NAME, score, device, table="worked example", stimuli={"primes": primes, "probes": probes})
    return {protocol: rows.reset_index(drop=True) for protocol, rows in scores.groupby("protocol", sort=False)}


def likeliest_next(model: str, texts: Sequence[str], device: str) -> pd.DataFrame:
    """For each text, the token that each protocol reads as most likely to follow, with its probability."""

    def predict() -> pd.DataFrame:
        subject, columns = asrlib.load_subject(model, device), {"text": list(texts)}
        pause = pause_id(subject.tokenizer, ".")
        for protocol in reversed(PROTOCOLS):
            contexts = (tuple(subject.tokenizer.encode(text, add_special_tokens=False)) for text in texts)
            readings = [subject.framing.frame(each, to_come=1, pause=pause, protocol=protocol) for each in contexts]
            columns[protocol] = [
                f"{subject.tokenizer.decode([row.argmax()])!r} ({row.max():.0%})"
                for row in _probabilities(subject, readings, range(subject.embeddings))
            ]
        return pd.DataFrame(columns)

    return kept_for(model, _NAME, predict, device, table="likeliest continuations", texts=texts).set_index("text")


def punctuation_mass(model: str, cycles: int, seed: int, device: str) -> pd.DataFrame:
    """The probability of sentence-final punctuation at the four readings of one probe a random/random cycle."""
    cycles = whole_number("punctuation_cycles", cycles, 1, MAX_CYCLES)

    def measure() -> pd.DataFrame:
        subject = asrlib.load_subject(model, device)
        drawn = first_cycles(subject, seed, cycles, Design())
        blocks = [(cycle.primes["ABA"], cycle.probes["ABA"][:1]) for cycle in drawn]
        marks = [pause_id(subject.tokenizer, mark) for mark in _FINAL_PUNCTUATION]
        readings = {protocol: _readings(subject, blocks, protocol) for protocol in PROTOCOLS}
        return pd.DataFrame({name: _probabilities(subject, each, marks).sum(axis=1) for name, each in readings.items()})

    return kept_for(model, _NAME, measure, device, table="punctuation", cycles=cycles, seed=seed)


def _spelt(subject: Subject, ids: Sequence[int]) -> str:
    """The tokens as text, with one space between them."""
    return " ".join(subject.tokenizer.decode([index]).strip() for index in ids)


def _readings(subject: Subject, blocks: Sequence[TrigramBlock], protocol: str) -> list[Reading]:
    pause = pause_id(subject.tokenizer, ".")
    return questions(subject, [as_strings(block, pause) for block in blocks], trigram_readout(protocol, pause)).readings


def _probabilities(subject: Subject, readings: Sequence[Reading], tokens: Sequence[int]) -> np.ndarray:
    """[readings, tokens]"""
    each = [reading for reading in readings for _ in tokens]
    return np.exp2(subject.log2_probabilities(each, [*tokens] * len(readings))).reshape(len(readings), -1)
