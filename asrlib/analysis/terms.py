"""The one way from a table of primes and probes to intervals: a value for each cycle and term, and then its mean."""

import logging
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from asrlib.analysis import keys
from asrlib.analysis.intervals import interval_table, t_interval
from asrlib.errors import UserError

OVERALL = "overall"
_NEUTRAL = "ABC"  # in a table with a row a probe, a reference also where it is among the primes

log = logging.getLogger(__name__)


class Lead(NamedTuple):
    """How far the probes of one group lead those of another, after one group of primes."""

    prime: str
    first: str
    second: str


class Groups(NamedTuple):
    primes: list[str]
    probes: list[str]
    paired: list[str]  # those that are both, or none where there is one training language

    @classmethod
    def of(cls, scores: pd.DataFrame) -> "Groups":
        primes, probes = (scores[role].unique().tolist() for role in ("prime", "probe"))
        paired = [name for name in primes if name in probes]
        if keys.has_row_a_probe(scores):
            paired = sorted(set(paired) - {_NEUTRAL})
        if len(paired) == 1 or len(probes) < 2:
            raise UserError(
                "An effect needs at least two groups that occur both as primes and as probes, or else two groups of "
                f"probes that no primes are named after. The primes are {primes}, and the probes {probes}."
            )
        return cls(primes, probes, paired)

    def leads(self) -> dict[str | tuple[str, str], list[Lead]]:
        """By term, the leads whose mean it is. With one training language, a term is named with its primes."""
        if self.paired:
            return {f"{a} against {b}": [Lead(a, a, b), Lead(b, b, a)] for a, b in combinations(self.paired, 2)}
        pairs = list(combinations(self.probes, 2))
        return {(prime, f"{a} against {b}"): [Lead(prime, a, b)] for prime in self.primes for a, b in pairs}


Measure = Callable[[pd.DataFrame], Callable[[Lead], pd.Series]]  # of a numbered run: each lead's value by cycle


def by_cycle(run: pd.DataFrame, groups: Groups, measure: Measure) -> pd.DataFrame:
    """A row a cycle, and a column a term."""
    if not groups.paired:  # with namesakes, a probe is set against itself
        keys.check_positions(run)
    value = measure(run)
    terms = pd.DataFrame({term: sum(map(value, leads)) / len(leads) for term, leads in groups.leads().items()})
    if groups.paired:
        terms.insert(0, OVERALL, terms.dropna(axis=1, how="all").mean(axis=1, skipna=False))
    return terms


def term_table(
    scores: pd.DataFrame, against: pd.DataFrame | None, values: Sequence[str], measure: Measure, unit: str
) -> pd.DataFrame:
    """A row a model and term, with its mean over cycles in the column `unit`. `values` are what the measure reads."""
    scores = keys.labelled(scores, values)
    against = None if against is None else keys.labelled(against, values)
    order, tables = Groups.of(scores), {}
    for model, run in scores.groupby("model", sort=False) if "model" in scores else [(None, scores)]:
        own = Groups.of(run)
        groups = order if _alike(own, order) else own  # so that a term has one name for all models
        terms = by_cycle(keys.numbered(run, values[0]), groups, measure)
        if against is not None:
            if not _alike(others := Groups.of(baseline := _of_model(against, model)), groups):
                raise UserError(
                    f"The two runs must have the same groups, but have {groups.paired or groups.probes} and "
                    f"{others.paired or others.probes}."
                )
            terms = _less(terms, by_cycle(keys.numbered(baseline, values[0]), groups, measure))
        intervals = {term: t_interval(each) for term, each in terms.items()}
        tables[model] = interval_table(intervals, ["term"] if groups.paired else ["prime", "term"], unit)
    if "model" not in scores:
        return tables[None]
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def _alike(first: Groups, second: Groups) -> bool:
    if first.paired or second.paired:
        return set(first.paired) == set(second.paired)
    return (set(first.primes), set(first.probes)) == (set(second.primes), set(second.probes))


def _of_model(against: pd.DataFrame, model: object) -> pd.DataFrame:
    if "model" not in against or against["model"].nunique() == 1:
        return against
    if model is None:
        raise UserError("`against` has several models, so the scores need a column model to pair them by.")
    if not (rows := against["model"] == model).any():
        raise UserError(f"`against` has several models, and none of them is {model}.")
    return against[rows]


def _less(terms: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    if (shared := terms.index.intersection(baseline.index)).empty:
        raise UserError("The two runs have no cycle in common.")
    if len(shared) < max(len(terms), len(baseline)):
        log.warning(f"The runs have {len(terms):,} and {len(baseline):,} cycles. The {len(shared):,} in both are used.")
    return terms.loc[shared] - baseline.loc[shared]
