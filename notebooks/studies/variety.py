"""The priming experiment with repeated primes and with varied ones."""

from functools import partial
from typing import NamedTuple

import pandas as pd

import asrlib


class Results(NamedTuple):
    """Each model's scores, by the design of the primes."""

    first: dict[str, pd.DataFrame]
    second: dict[str, pd.DataFrame]


def results(model: str, cycles: int, second_model: str, side_cycles: int, seed: int, device: str) -> Results:
    run = partial(asrlib.run_priming, seed=seed, device=device)
    return Results(
        {design: run(model, cycles=cycles, prime_design=design) for design in ("thesis", "marcus", "varied")},
        {design: run(second_model, cycles=side_cycles, prime_design=design) for design in ("thesis", "varied")},
    )
