"""Training sequences of tri-grams, with a rule or without one."""

from collections.abc import Iterable

import numpy as np

from asrlib.stimuli.trigrams.design import Cycle

_SPELLINGS = np.array([[0, 0, 1], [0, 1, 0], [0, 1, 1]])  # AAB, ABA and ABB, as indices into (A, B)


def untested_pairs(pool: np.ndarray, tested: Iterable[Cycle]) -> np.ndarray:
    """[pairs, 2]: every two tokens of the pool that stand together in no tested prime or probe, in either order."""
    free = np.zeros((pool.max() + 1,) * 2, dtype=bool)
    free[np.ix_(pool, pool)] = True
    np.fill_diagonal(free, val=False)
    for cycle in tested:
        for trigrams in (*cycle.primes.values(), *cycle.probes.values()):
            for trigram in trigrams:
                free[np.ix_(trigram, trigram)] = False
    return np.argwhere(free)


def draw_sequences(
    random: np.random.RandomState, pairs: np.ndarray, shape: tuple[int, int], *, ruled: bool, start: int, pause: int
) -> np.ndarray:
    """[sequences, 1 + 4 × tri-grams] ids. With a rule a sequence keeps one pattern; without, each tri-gram has any."""
    sequences, trigrams = shape
    patterns = np.broadcast_to(random.randint(3, size=(sequences, 1 if ruled else trigrams)), shape)
    tokens = np.take_along_axis(pairs[random.randint(len(pairs), size=shape)], _SPELLINGS[patterns], axis=-1)
    paused = np.pad(tokens, [(0, 0), (0, 0), (0, 1)], constant_values=pause).reshape(sequences, -1)
    return np.pad(paused, [(0, 0), (1, 0)], constant_values=start)
