"""The seen tri-grams: the top of a PMI ranking, either the thesis's own or a mined one."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from asrlib.errors import UserError
from asrlib.files import outside
from asrlib.files.fingerprints import fingerprint
from asrlib.files.inputs import FilePath
from asrlib.files.tables import read_table
from asrlib.stimuli.trigrams.archive import RESULTS, archived_cycles
from asrlib.stimuli.trigrams.design import RANKING_SIZE, Trigrams
from asrlib.stimuli.trigrams.patterns import PATTERNS, TOKEN_COLUMNS, Trigram, pattern_of
from asrlib.stimuli.vocabulary import pause_id, special_ids, tokenizer_fingerprint

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

THESIS = "thesis"
_MINE_ONE = "Make a ranking with `asrlib mine CORPUS --model MODEL --out ranking.csv` and give that file as `ranking`."

log = logging.getLogger(__name__)


class Pin(NamedTuple):
    tokenizer: str
    ranking: str
    file: str  # any list of the stimuli of seen/seen holds the whole top 32
    sha256: str


# The archive holds only half of XLNet's top 32.
THESIS_RANKINGS = {
    "bert": Pin(
        tokenizer="a33b8fa556d0eec5",
        ranking="c121ff59f8f38fed",
        file=f"{RESULTS}/bert/4/2021-08-11 13_07_42.042663_metainfo.txt",
        sha256="702a265c784c55748f5fd73a041fe9ce96ec5d5298cb0dcf58659e9349bd5d1b",
    ),
    "gpt2": Pin(
        tokenizer="4a98122974d5f225",
        ranking="25685b8836e4eb4c",
        file=f"{RESULTS}/gpt2/4/2021-08-12 10_48_57.961107_metainfo.txt",
        sha256="c5f1b20facdb3c9c2c1b2b7bd6dcff3e30ca6e3f5dc992486aa3ce0ab05f8ea7",
    ),
}


class NoThesisRankingError(UserError):
    """The thesis has no ranking for this tokenizer, or its archive is out of reach."""


@dataclass(frozen=True)
class Ranking:
    trigrams: Trigrams  # each pattern's top 32, sorted by token ids: a tri-gram's index there is its "place"
    tokenizer: str | None  # as `tokenizer_label` gives it

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.trigrams)

    def fitted_to(self, tokenizer: PreTrainedTokenizerBase, pause: str) -> Ranking:
        """The ranking itself, once it is shown to suit the tokenizer and the pause."""
        tokens = set(np.ravel(list(self.trigrams.values())).tolist())
        if self.tokenizer is None:
            log.warning("The ranking has no `tokenizer` column, so its ids are taken to be this model's.")
        elif self.tokenizer.rpartition("@")[2].lower() != tokenizer_fingerprint(tokenizer):
            raise UserError(f"The ranking was made for another tokenizer ({self.tokenizer}). {_MINE_ONE}")
        if max(tokens) >= len(tokenizer) or tokens & special_ids(tokenizer):
            raise UserError(f"The ranking holds ids that are no ordinary tokens of this tokenizer. {_MINE_ONE}")
        if pause_id(tokenizer, pause) in tokens:
            raise UserError(f"The ranking holds the pause {pause!r}. Use another pause, or mine with `--pause`.")
        return self


def tokenizer_label(tokenizer: PreTrainedTokenizerBase) -> str:
    return f"{Path(tokenizer.name_or_path).name}@{tokenizer_fingerprint(tokenizer)}"


def thesis_ranking(tokenizer: PreTrainedTokenizerBase) -> Ranking:
    own = tokenizer_fingerprint(tokenizer)
    model = next((model for model, pin in THESIS_RANKINGS.items() if pin.tokenizer == own), None)
    if model is None:
        raise NoThesisRankingError(
            f"The thesis's seen tri-grams are known only for the tokenizers of uncased BERT and GPT-2. {_MINE_ONE}"
        )
    try:
        return archived_ranking(model)
    except outside.UnreachableError as error:
        raise NoThesisRankingError(f"The thesis's seen tri-grams come from its archive. {error}") from error


def thesis_ranking_at_hand(ranking_fingerprint: str | None) -> Ranking | None:
    """The thesis's ranking with this fingerprint, if reading it needs no download."""
    for model, pin in THESIS_RANKINGS.items():
        if pin.ranking == ranking_fingerprint and outside.is_at_hand(pin.file):
            return archived_ranking(model)
    return None


def archived_ranking(model: str) -> Ranking:
    pin = THESIS_RANKINGS[model]
    cycle = next(archived_cycles(outside.fetch(pin.file, pin.sha256)))
    top = {pattern: sorted([*cycle.primes[pattern], *cycle.probes[pattern]]) for pattern in PATTERNS}
    return Ranking(top, pin.tokenizer)


def read_ranking(file: FilePath) -> Ranking:
    """The top 32 a pattern of a file written by `asrlib mine`, in whatever order its rows now are."""
    table = read_table(file, required=["pattern", *TOKEN_COLUMNS, "pmi"], optional=["tokenizer"])
    name = Path(file).name
    pmi = pd.to_numeric(table["pmi"].str.replace(",", ".").str.replace("−", "-"), errors="coerce")
    _refuse_rows(table, ~np.isfinite(pmi), "pmi", "a number", name)
    for column in TOKEN_COLUMNS:
        table[column] = table[column].str.replace(r"[.,]0$", "", regex=True)  # as pandas saves a column of floats
        _refuse_rows(table, ~table[column].str.fullmatch(r"[0-9]{1,9}"), column, "a token id in plain digits", name)
    trigrams = [(a, b, c) for a, b, c in table[TOKEN_COLUMNS].astype("int64").to_numpy().tolist()]
    patterns = table["pattern"].str.upper()
    wrong = ~patterns.isin(PATTERNS) | (patterns != [pattern_of(trigram) for trigram in trigrams])
    _refuse_rows(table, wrong, "pattern", "the AAB, ABA or ABB pattern of its tokens", name)

    ranked: dict[str, list[Trigram]] = {pattern: [] for pattern in PATTERNS}
    for trigram in dict.fromkeys(trigram for _, trigram in sorted(zip(-pmi, trigrams, strict=True))):
        ranked[pattern_of(trigram)].append(trigram)
    for pattern, found in ranked.items():
        if len(found) < RANKING_SIZE:
            raise UserError(
                f"{name} has {len(found)} {pattern} tri-grams, and {RANKING_SIZE} are needed. Mine again with a lower "
                "`--min-count` or a larger corpus."
            )
    tokenizers = set(table.get("tokenizer", [])) - {""}
    if len(tokenizers) > 1:
        raise UserError(f"{name} mixes the rankings of several tokenizers: {', '.join(sorted(tokenizers))}.")
    top = {pattern: sorted(found[:RANKING_SIZE]) for pattern, found in ranked.items()}
    return Ranking(top, next(iter(tokenizers), None))


def _refuse_rows(table: pd.DataFrame, wrong: pd.Series, column: str, expected: str, name: str) -> None:
    if wrong.any():
        row = wrong.idxmax()
        raise UserError(f"Row {row} of {name}: {column} is {table.at[row, column]!r}, which is not {expected}.")
