"""The random numbers of one cycle."""

import numpy as np

MAX_SEED = 2**63 - 1


def cycle_streams(seed: int, cycle: int) -> list[np.random.RandomState]:
    """Three that are the cycle's own, so that it is the same however many cycles are asked for."""
    # RandomState, because NumPy keeps its streams the same in every release and does not promise that of Generator.
    streams = np.random.SeedSequence(seed, spawn_key=(cycle,)).spawn(3)
    return [np.random.RandomState(np.random.MT19937(stream)) for stream in streams]
