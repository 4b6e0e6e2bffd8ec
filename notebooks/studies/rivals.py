"""The designs that tell a rule from simpler habits."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

import asrlib
from asrlib.analysis.effects import OVERALL
from asrlib.analysis.intervals import Interval, t_interval
from asrlib.publish.names import model_names
from asrlib.stimuli.grammars.drawing import draw_gaps
from asrlib.stimuli.grammars.reading import read_grammar
from asrlib.store.sources import AnySubject
from studies.grammar_effects import by_term

STRICTEST = "abbcd-abccd-wide-gaps"
DESIGNS = [
    "aba-abb",
    "aab-abb",
    "aab-abb-gaps",
    "aab-abb-no-pause",
    "abbc-abcc",
    "abca-abcb",
    "abbcd-abccd",
    "abbcd-abccd-gaps",
    STRICTEST,
]


class Results(NamedTuple):
    effect: dict[tuple[str, str], Interval]  # by subject and design
    strict: dict[str, Interval]  # by subject, in the strictest test


def results(models: list[str], cycles: int, seed: int, device: str) -> Results:
    return in_every_design(model_names(models), cycles, seed, device)


def in_every_design(subjects: Mapping[str, AnySubject], cycles: int, seed: int, device: str = "auto") -> Results:
    runs = {
        (name, design): asrlib.run_grammar(subject, design, cycles, seed, device=device)
        for name, subject in subjects.items()
        for design in DESIGNS
    }
    return Results(
        {key: by_term(scores)[OVERALL] for key, scores in runs.items()},
        {name: _without_rhythm(runs[name, STRICTEST], seed) for name in subjects},
    )


def _without_rhythm(scores: pd.DataFrame, seed: int) -> Interval:
    """The effect in the strictest design, but for the cycles whose last gap is the shortest or the longest there is."""
    design = read_grammar(STRICTEST)
    least, most = (design.gap.least, design.gap.most) if design.gap else (0, 0)
    last_gap = {cycle: draw_gaps(design, seed, cycle)[-1] for cycle in scores["cycle"].unique().tolist()}
    rows = scores[scores["cycle"].map(last_gap).between(least, most, inclusive="neither")]
    return by_term(rows)[OVERALL] if len(rows) else t_interval([])
