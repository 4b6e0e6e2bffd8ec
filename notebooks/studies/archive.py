"""Reads the thesis's raw results, which its author published as lmthoma/computation_ASRs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from asrlib.errors import UserError
from asrlib.stimuli.trigrams.archive import RESULTS, archived_cycles
from asrlib.stimuli.trigrams.design import Cycle
from asrlib.stimuli.trigrams.patterns import TOKEN_COLUMNS
from studies.outside_files import PINS, fetch

MODELS = {
    "bert": "google-bert/bert-large-uncased",
    "xlnet": "xlnet/xlnet-large-cased",
    "gpt2": "openai-community/gpt2",
}
_FOLDERS = {"random/random": 1, "seen/random": 2, "random/seen": 3, "seen/seen": 4, "random/same": 5, "seen/same": 6}

# The archive's names for the second and the third token of each probe, as (token, what precedes it).
_FACTORS = {
    "AAB": (("A", "A"), ("B", "A,A")),
    "ABA": (("B", "A"), ("A", "A,B")),
    "ABB": (("B", "A"), ("B", "A,B")),
    "ABC": (("B", "A"), ("C", "A,B")),
}


class ArchivedRun(NamedTuple):
    stem: str  # the name of its four files, up to where they differ

    @property
    def stimuli_file(self) -> str:
        return f"{self.stem}metainfo.txt"

    def scores_file(self, prime: str) -> str:
        return f"{self.stem}{prime}_prime.csv"


def archived_runs(model: str, setting: str) -> list[ArchivedRun]:
    """The complete runs of "bert", "xlnet" or "gpt2" in a setting: three, or none."""
    folder = f"{RESULTS}/{model}/{_FOLDERS[setting]}/"
    names = (name for name in PINS if name.startswith(folder) and name.endswith("metainfo.txt"))
    return [ArchivedRun(name.removesuffix("metainfo.txt")) for name in sorted(names)]


def read_cycles(run: ArchivedRun) -> Iterator[Cycle]:
    return archived_cycles(fetch(run.stimuli_file))


def read_scores(model: str, setting: str) -> pd.DataFrame:
    """All runs of a setting as one tidy table, their cycles numbered on from one run to the next.

    The log-probabilities and `log2_ratio` are the author's as they stand. With seen probes, an ABB row therefore
    holds the second-token probabilities of the ABA probe with the same `row`.
    """
    runs = archived_runs(model, setting)
    if not runs:
        raise UserError(f"The archive holds no complete run of {model} in {setting}.")
    parts, first_cycle = [], 0
    for run in runs:
        cycles = list(read_cycles(run))
        for prime in cycles[0].primes:
            sheet = pd.read_csv(fetch(run.scores_file(prime)))
            parts += [_tidy(sheet, cycles, prime, probe, first_cycle) for probe in cycles[0].probes]
        first_cycle += len(cycles)
    return pd.concat(parts).sort_values("cycle", kind="stable", ignore_index=True)


def _tidy(sheet: pd.DataFrame, cycles: list[Cycle], prime: str, probe: str, first_cycle: int) -> pd.DataFrame:
    rows = []
    for number, cycle in enumerate(cycles, first_cycle):
        primed_tokens = set().union(*cycle.primes[prime])
        rows += [
            (number, prime, probe, row, *trigram, not primed_tokens.isdisjoint(trigram))
            for row, trigram in enumerate(cycle.probes[probe])
        ]
    table = pd.DataFrame(rows, columns=["cycle", "prime", "probe", "row", *TOKEN_COLUMNS, "shares_token"])
    for position, (token, before) in enumerate(_FACTORS[probe], 2):
        table[f"log2_p{position}_primed"] = np.log2(sheet[f"P({token}|prime,{before})"].to_numpy())
        table[f"log2_p{position}_unprimed"] = np.log2(sheet[f"P({token}|{before})"].to_numpy())
    return table.assign(log2_ratio=np.log2(sheet[f"P({probe}|prime)"].to_numpy()))
