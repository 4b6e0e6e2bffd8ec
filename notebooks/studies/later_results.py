"""The main results of the later chapters, for the first page and the general discussion.

Each comes from the runs that its chapter declares, so it changes when that chapter's parameters do.
"""

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pandas as pd

import asrlib
from asrlib.analysis.effects import OVERALL, RULE
from asrlib.analysis.intervals import Interval, intervals_of, t_interval
from asrlib.build.plan import chapter_parameters
from asrlib.files import paths
from asrlib.publish.names import model_names
from asrlib.stimuli.grammars.grammar import draw_gaps
from asrlib.stimuli.grammars.reading import read_grammar
from studies import npi_controls, transfer

STRICTEST = "abbcd-abccd-wide-gaps"


def by_term(scores: pd.DataFrame, against: pd.DataFrame | None = None) -> dict[str, Interval]:
    effects = asrlib.effects(scores, against)
    return dict(zip(effects["term"], intervals_of(effects), strict=True))


def without_rhythm(scores: pd.DataFrame, seed: int) -> Interval:
    """The effect in the strictest design, but for the cycles whose last gap is the shortest or the longest there is."""
    design = read_grammar(STRICTEST)
    least, most = (design.gap.least, design.gap.most) if design.gap else (0, 0)
    last_gap = {cycle: draw_gaps(design, seed, cycle)[-1] for cycle in scores["cycle"].unique().tolist()}
    rows = scores[scores["cycle"].map(last_gap).between(least, most, inclusive="neither")]
    return by_term(rows)[OVERALL] if len(rows) else t_interval([])


@contextmanager
def _also_if_quick() -> Iterator[None]:
    """A quick build reads no stored run, and would score these at their full size."""
    only = os.environ.pop(paths.ONLY_STORE, None)
    try:
        yield
    finally:
        os.environ.update({paths.ONLY_STORE: only} if only else {})


@_also_if_quick()
def bert_large(device: str) -> dict[str, Interval]:
    """AAB against ABB, by the kind of primes."""
    given = chapter_parameters("bert-large")
    designs = {"thesis": "aab-abb-thesis", "varied": "three-patterns-one-probe"}
    run = partial(asrlib.run_grammar, given["model"], seed=given["seed"], from_position=2, device=device)
    return {primes: by_term(run(design, given[f"{primes}_cycles"]))[RULE] for primes, design in designs.items()}


@_also_if_quick()
def rivals(device: str) -> pd.DataFrame:
    """A column a model, with its effect on "AAB against ABB", "without the pause" and in the "strictest test"."""
    given = chapter_parameters("rivals")
    columns = {}
    for name, model in model_names(given["models"]).items():
        plain, unpaused, strict = (
            asrlib.run_grammar(model, design, given["cycles"], given["seed"], device=device)
            for design in ("aab-abb", "aab-abb-no-pause", STRICTEST)
        )
        columns[name] = {
            RULE: by_term(plain)[OVERALL],
            "without the pause": by_term(unpaused)[OVERALL],
            "strictest test": without_rhythm(strict, given["seed"]),
        }
    return pd.DataFrame(columns)


@_also_if_quick()
def sizes(device: str) -> dict[str, Interval]:
    """AAB against ABB, by model."""
    given = chapter_parameters("size")
    designs = {"causal": "three-patterns", "masked": "three-patterns-one-probe"}
    return {
        name: by_term(asrlib.run_grammar(model, design, given[f"{kind}_cycles"], given["seed"], device=device))[RULE]
        for kind, design in designs.items()
        if given[f"{kind}_models"]
        for name, model in model_names(given[f"{kind}_models"]).items()
    }


@_also_if_quick()
def teaching(device: str) -> dict[str, Interval]:
    """Over seeds: the effects after the sameness training and after the text, and each arm's extra loss."""
    given = chapter_parameters("transfer") | {"steps": chapter_parameters("transfer")["sameness_steps"]}
    recipe = transfer.Recipe(**{name: given[name] for name in inspect.signature(transfer.Recipe).parameters})
    curves = transfer.Transfer(recipe, given["corpus"], given["corpus_config"], device).curves(given["training_seeds"])
    taught, read = (transfer.at_end_of(curves, phase) for phase in ("sameness", "text"))
    loss = read["held_out"].xs(transfer.NEW, level="words")
    values = {
        "familiar words": taught[OVERALL][transfer.SAMENESS_FIRST, transfer.FAMILIAR],
        "new words": taught[OVERALL][transfer.SAMENESS_FIRST, transfer.NEW],
        "after the text": read[OVERALL][transfer.SAMENESS_FIRST, transfer.FAMILIAR],
        **{arm: loss[arm] - loss[transfer.TEXT_ALONE] for arm in (transfer.SAMENESS_FIRST, transfer.INNATE)},
    }
    return {name: t_interval(each) for name, each in values.items()}


@_also_if_quick()
def illusions(device: str) -> dict[str, list[Interval]]:
    """By embedded word, how far it lowers each model's surprisal at *ever*."""
    given = chapter_parameters("npi-human")
    gains = [
        npi_controls.lowering(npi_controls.scored_items(model, given["items"], device)) for model in given["models"]
    ]
    return {word: [t_interval(each[word]) for each in gains] for word in npi_controls.BASELINES}
