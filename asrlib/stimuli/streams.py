"""The random numbers of one cycle."""

from collections.abc import Iterator

import numpy as np

MAX_SEED = 2**63 - 1


def cycle_stream(seed: int, cycle: int, *purpose: int) -> np.random.RandomState:
    """One that is the cycle's own, so that the cycle is the same however many are asked for."""
    # RandomState, because NumPy keeps its streams the same in every release and does not promise that of Generator.
    return np.random.RandomState(np.random.MT19937(np.random.SeedSequence(seed, spawn_key=(cycle, *purpose))))


def shuffled_range(count: int, random: np.random.RandomState) -> Iterator[int]:
    """The numbers below `count` in a random order. It is a lazy Fisher–Yates shuffle, so `count` may be of any size."""
    moved: dict[int, int] = {}
    width = count.bit_length() // 8 + 16  # so many bytes that the remainder favours no number
    for taken in range(count):
        chosen = taken + int.from_bytes(random.bytes(width)) % (count - taken)
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.get(taken, taken)
