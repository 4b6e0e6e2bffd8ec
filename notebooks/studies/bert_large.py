"""BERT-large in many cheap cycles, with one probe a pattern."""

from functools import partial

import asrlib
from asrlib.analysis.intervals import Interval
from studies.grammar_effects import by_term


def results(
    model: str, thesis_cycles: int, varied_cycles: int, seed: int, device: str
) -> dict[str, dict[str, Interval]]:
    """The effects by term, with the "thesis" primes and with "varied" ones."""
    # The first word of a probe cancels from every effect.
    run = partial(asrlib.run_grammar, model, seed=seed, from_position=2, device=device)
    return {
        "thesis": by_term(run("aab-abb-thesis", thesis_cycles)),
        "varied": by_term(run("three-patterns-one-probe", varied_cycles)),
    }
