"""What a priming run is, and how its cycles become rows of a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from asrlib.analysis.normalization import LOG_PROBABILITIES
from asrlib.errors import UserError
from asrlib.experiments.probes import as_words, by_probe, trigram_readout, with_pauses
from asrlib.experiments.strings import Block, CycleScorer, check_cells
from asrlib.stimuli.trigrams.design import Cycle, Design, Trigrams, draw_cycle
from asrlib.stimuli.trigrams.patterns import TOKEN_COLUMNS, Trigram
from asrlib.stimuli.trigrams.ranking import THESIS, Ranking, thesis_ranking
from asrlib.stimuli.vocabulary import drawable_ids, pause_id, token_text
from asrlib.store.folders import Manifest, Unit
from asrlib.store.runs import Description, ModelRun, Rescored, without_defaults
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.protocol import check_length
from asrlib.subjects.rows import Tokens

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from asrlib.subjects.protocol import Subject

_COLUMNS = {
    "cycle": "int64",
    "prime": "str",
    "probe": "str",
    "primes": "str",
    **dict.fromkeys(TOKEN_COLUMNS, "Int64"),
    "prime_places": "str",
    "probe_place": "Int64",
    "shares_token": "bool",
}


@dataclass(frozen=True)
class PrimingRun(ModelRun):
    experiment: ClassVar[str] = "priming"
    unit: ClassVar[Unit] = "cycle"
    method: ClassVar[int] = 1

    protocol: str
    design: Design
    seed: int
    ranking: str | None  # "thesis", the fingerprint of a mined ranking, or None where no tri-gram is seen

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> PrimingRun:
        run = manifest["run"]
        return cls(**run | {"checkpoint": Checkpoint(**run["checkpoint"]), "design": Design(**run["design"])})

    @property
    def label(self) -> str:
        return f"{self.design.setting} {self.protocol}"

    def identity(self) -> object:
        named = without_defaults(self)
        checkpoint, design, *rest = map(named.pop, ["checkpoint", "design", "protocol", "seed", "ranking"])
        return [checkpoint | design | named, *rest]

    def describe(self, manifest: Manifest) -> Description:
        options = {name: value for name, value in without_defaults(self.design).items() if name != "setting"}
        return self.described_as(manifest, self.label, options, self.seed)

    def check_rows(self, scores: pd.DataFrame) -> None:
        check_cells(scores, self.design.cells)

    def scorer(self, mined: Ranking | None, subject: Subject) -> PrimingScorer:
        if not self.design.needs_ranking:
            return PrimingScorer(subject, self, None)
        ranking = mined or thesis_ranking(subject.tokenizer)
        return PrimingScorer(subject, self, ranking.fitted_to(subject.tokenizer, self.design.pause))

    def rescore(self, subject: Subject, scores: pd.DataFrame, random: np.random.Generator, scale: int) -> Rescored:
        if self.ranking not in (None, THESIS):
            raise UserError("It rests on a mined ranking, which the store does not hold.")
        return self.scorer(None, subject).rescore(scores, random, scale)


class PrimingScorer(CycleScorer[Cycle]):
    value_columns = LOG_PROBABILITIES

    def __init__(self, subject: Subject, run: PrimingRun, ranking: Ranking | None) -> None:
        self.run, self.ranking = run, ranking.trigrams if ranking else None
        self.details = {"ranking_fingerprint": ranking.fingerprint if ranking else None}
        self.pause = pause_id(subject.tokenizer, run.design.pause)
        self.pool = drawable_ids(
            subject.tokenizer, run.design.vocabulary, pause=self.pause, embeddings=subject.embeddings
        )
        longest = (self.pause,) * (4 * run.design.prime_count + 2)
        check_length(
            subject, len(subject.framing.frame(longest, to_come=1, pause=self.pause, protocol=run.protocol).ids)
        )
        super().__init__(subject, trigram_readout(run.protocol, self.pause))

    def draw(self, cycle: int) -> Cycle:
        return draw_cycle(self.run.design, self.pool, self.run.seed, cycle, self.ranking)

    def blocks(self, drawn: Cycle) -> list[Block]:
        probes = as_words(chain.from_iterable(drawn.probes.values()))
        return [Block(with_pauses(primes, self.pause), probes) for primes in drawn.primes.values()]

    def values(self, words: np.ndarray) -> np.ndarray:
        return by_probe(words)

    def rows_of(self, probe: Sequence[Tokens]) -> int:
        return 1

    def stimuli(self, cycles: Mapping[int, Cycle]) -> pd.DataFrame:
        """A row a probe. A seen tri-gram is named by its place in the ranking, never by its ids."""
        places = {trigram: place for top in (self.ranking or {}).values() for place, trigram in enumerate(top)}
        sequences, probes, shares = [], [], []
        for number, cycle in cycles.items():
            asked = [(pattern, trigram) for pattern, trigrams in cycle.probes.items() for trigram in trigrams]
            for pattern, trigram in asked:
                ids = (None, None, None) if trigram in places else trigram
                probes.append((number, pattern, *ids, places.get(trigram)))
            for pattern, primes in cycle.primes.items():
                seen = " ".join(str(places[trigram]) for trigram in primes) if primes[0] in places else None
                sequences.append((number, pattern, None if seen else write_primes(primes), seen))
                primed_tokens = set().union(*primes)
                shares += [not primed_tokens.isdisjoint(trigram) for _, trigram in asked]
        crossed = _typed(sequences, ["cycle", "prime", "primes", "prime_places"]).merge(
            _typed(probes, ["cycle", "probe", *TOKEN_COLUMNS, "probe_place"]), on="cycle"
        )
        return crossed.assign(shares_token=shares)[list(_COLUMNS)]


def _typed(rows: Sequence[tuple[object, ...]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns).astype({name: _COLUMNS[name] for name in columns})


def write_primes(primes: Sequence[Trigram]) -> str:
    return " ".join(str(token) for trigram in primes for token in trigram)


def with_seen_ids(scores: pd.DataFrame, ranking: Trigrams) -> pd.DataFrame:
    """The table with the token ids of its seen tri-grams filled in from their places."""
    scores = scores.copy()
    if scores["prime_places"].notna().all():
        sequences = list(zip(scores["prime"], scores["prime_places"], strict=True))
        written = {
            (pattern, places): write_primes([ranking[pattern][int(place)] for place in places.split()])
            for pattern, places in set(sequences)
        }
        scores["primes"] = [written[sequence] for sequence in sequences]
    if scores["probe_place"].notna().all():
        probes = [ranking[name][place] for name, place in zip(scores["probe"], scores["probe_place"], strict=True)]
        scores[TOKEN_COLUMNS] = pd.DataFrame(probes, index=scores.index, dtype="Int64")
    return scores


def with_text(scores: pd.DataFrame, tokenizer: PreTrainedTokenizerBase, pause: str) -> pd.DataFrame:
    """The table with its stimuli spelt out, a space between tokens. Where the ids are missing, so is the text."""
    spell = cache(partial(token_text, tokenizer))

    def primes(written: str) -> str:
        return " ".join(
            f"{' '.join(map(spell, ids))} {pause}" for ids in np.array(written.split(), int).reshape(-1, 3).tolist()
        )

    first, *others = (
        scores[column].astype(object).map(spell, na_action="ignore").astype("str") for column in TOKEN_COLUMNS
    )
    sequences = {written: primes(written) for written in scores["primes"].dropna().unique()}
    return scores.assign(
        primes_text=scores["primes"].map(sequences).astype("str"), probe_text=first.str.cat(others, " ")
    )
