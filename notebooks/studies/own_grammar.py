"""What the chapter on a reader's own grammar needs to suit any design."""

import pandas as pd

from asrlib.experiments.preview import first_cycle
from asrlib.stimuli.grammars.grammar import Grammar
from asrlib.store.runs import without_defaults
from asrlib.subjects.checkpoint import name_checkpoint
from studies.model_tables import kept_for

_WORDS_SHOWN = 16


def first_stimuli(grammar: Grammar, model: str, seed: int) -> pd.DataFrame:
    """By `role` and `group`, how the first cycle's primes begin and its first two probes, as `words` and `pieces`."""

    def draw() -> pd.DataFrame:
        stimuli = first_cycle(grammar, name_checkpoint(model), seed).query("role != 'input'")
        return stimuli.groupby(["role", "group"], sort=False).head(2)

    stimuli = kept_for(model, "first-cycle", draw, seed=seed, grammar=without_defaults(grammar))
    return stimuli.set_index(["role", "group"]).map(_beginning)


def _beginning(text: str) -> str:
    words = text.split()
    return " ".join(words if len(words) <= _WORDS_SHOWN else [*words[:_WORDS_SHOWN], "…"])
