"""The three patterns in whole words, for models of many sizes."""

from typing import NamedTuple

import pandas as pd

import asrlib
from asrlib.analysis.intervals import Interval
from asrlib.publish.names import model_names
from studies.grammar_effects import by_term
from studies.model_tables import kept_for, outline


class Results(NamedTuple):
    """Each by the model's short name."""

    runs: dict[str, pd.DataFrame]
    effects: dict[str, dict[str, Interval]]  # then by term


def results(
    causal_models: list[str], masked_models: list[str], causal_cycles: int, masked_cycles: int, seed: int, device: str
) -> Results:
    plan = dict.fromkeys(causal_models, ("three-patterns", causal_cycles))
    plan |= dict.fromkeys(masked_models, ("three-patterns-one-probe", masked_cycles))
    runs = {
        name: asrlib.run_grammar(model, *plan[model], seed, device=device)
        for name, model in model_names(causal_models + masked_models).items()
    }
    return Results(runs, {name: by_term(scores) for name, scores in runs.items()})


def weight_count(model: str) -> int:
    counted = kept_for(model, "weights", lambda: pd.DataFrame({"weights": [outline(model).model.num_parameters()]}))
    return counted["weights"].item()
