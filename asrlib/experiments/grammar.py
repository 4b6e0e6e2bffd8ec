"""Any artificial grammar, on a language model."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from asrlib.errors import whole_number
from asrlib.experiments.several import one_or_several
from asrlib.experiments.strings import MAX_CYCLES, Block, CycleScorer, Readout, warn_of_extremes
from asrlib.stimuli.grammars.cautions import cautions
from asrlib.stimuli.grammars.drawing import choose_strings
from asrlib.stimuli.grammars.grammar import Grammar
from asrlib.stimuli.grammars.lexicon import GrammarCycle, Lexicon, String
from asrlib.stimuli.grammars.reading import GrammarSource, read_grammar
from asrlib.stimuli.streams import MAX_SEED
from asrlib.stimuli.vocabulary import pause_id
from asrlib.store.finding import Store
from asrlib.store.folders import Manifest, Unit
from asrlib.store.runs import Description, MisfitError, ModelRun, Rescored, without_defaults
from asrlib.store.scoring import stored_or_scored
from asrlib.store.sources import AnySubject, source_of
from asrlib.subjects.checkpoint import Checkpoint

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

_COLUMNS = {"cycle": "int64", "prime": "str", "probe": "str", "string": "str", "position": "int64", "word": "str"}
_VALUES = ["log2_p_primed", "log2_p_unprimed"]

log = logging.getLogger(__name__)


@one_or_several
def run_grammar(
    subject: AnySubject,
    design: GrammarSource,
    cycles: int = 32,
    seed: int = 0,
    *,
    from_position: int = 1,
    store: Store = None,
    device: str = "auto",
    revision: str = "main",
    dtype: str = "float32",
    padding: str = "",
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Prime a model with each group of a grammar's primes, and score every probe after each.

    Args:
        subject: As in `run_priming`.
        design: A grammar file, the name of one in `book/grammars`, or a dict of the same form.
        cycles: How many times the stimuli are drawn. Cycle k is the same however many are asked for.
        seed: Chooses the random words, the samples and foils, the order of the primes and the gaps.
        from_position: The words of a probe before this one are read but not scored. Where all groups of probes begin
            with the same word, 2 gives the same effects, and spares a masked model a quarter of its work.
        store: As in `run_priming`.
        device: Likewise.
        revision: Likewise.
        dtype: Likewise.
        padding: Likewise.
        scheduler: Likewise.

    Returns:
        A row a probe word, with `cycle`, the groups `prime` and `probe`, `string`, `string_number` (from 1 within its
        group), `position` (from 1), `word`, `log2_p_primed`, `log2_p_unprimed` and their difference `log2_ratio`.
        A string's score is the sum of its words'. With `score_pause`, the pause is each probe's last word.
    """
    cycles, seed = whole_number("cycles", cycles, 1, MAX_CYCLES), whole_number("seed", seed, 0, MAX_SEED)
    grammar = read_grammar(design)
    from_position = whole_number("from_position", from_position, 1, grammar.shortest_probe)
    for caution in cautions(grammar):
        log.warning(caution)
    source = source_of(subject, device, revision=revision, dtype=dtype, padding=padding, identify=store is not False)
    run = GrammarRun(source.checkpoint, grammar, seed, from_position)
    scores, _ = stored_or_scored(run, source, cycles, partial(run.scorer, cycles=cycles), store, scheduler=scheduler)
    warn_of_extremes(scores, _VALUES, source.checkpoint.model)
    return run.table(scores)


@dataclass(frozen=True)
class GrammarRun(ModelRun):
    experiment: ClassVar[str] = "grammar"
    unit: ClassVar[Unit] = "cycle"
    method: ClassVar[int] = 1

    grammar: Grammar
    seed: int
    from_position: int = 1

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> GrammarRun:
        run = manifest["run"]
        return cls(
            **run | {"checkpoint": Checkpoint(**run["checkpoint"]), "grammar": Grammar.from_record(run["grammar"])}
        )

    @property
    def label(self) -> str:
        return self.experiment

    def identity(self) -> object:
        return [
            without_defaults(self.checkpoint),
            without_defaults(self.grammar) | {"title": ""} | self._options(),
            self.seed,
        ]

    def _options(self) -> dict[str, object]:
        return {
            name: value
            for name, value in without_defaults(self).items()
            if name not in ("checkpoint", "grammar", "seed")
        }

    def describe(self, manifest: Manifest) -> Description:
        title = self.grammar.title.replace("{", "{{").replace("}", "}}")  # the user's text is no format
        return self.described_as(manifest, title, self._options(), self.seed)

    def check_rows(self, scores: pd.DataFrame) -> None:
        @cache
        def rows_by_cell(cycle: int) -> dict[tuple[str, str], int]:
            primes, probes = choose_strings(self.grammar, self.seed, cycle)
            more = int(self.grammar.score_pause) - (self.from_position - 1)
            rows = {name: sum(len(string) + more for string in strings) for name, strings in probes.items()}
            return {(prime, probe): count for prime in primes for probe, count in rows.items()}

        found = scores.groupby(["cycle", "prime", "probe"]).size().to_dict()
        wanted = {
            (cycle, *cell): count
            for cycle in scores["cycle"].unique().tolist()
            for cell, count in rows_by_cell(cycle if self.grammar.strings_vary else 0).items()
        }
        if misfits := found.items() ^ wanted.items():
            cycle, prime, probe = cell = min(misfits)[0]
            raise MisfitError(
                f"cycle {cycle} should have {wanted.get(cell, 0)} rows of {probe} probes after {prime} primes."
            )

    def table(self, stored: pd.DataFrame) -> pd.DataFrame:
        """The stored rows, with the columns that follow from them."""
        scores = stored.astype(dict.fromkeys(_VALUES, "float64"))
        begins = scores["position"] == self.from_position
        numbers = begins.groupby([scores["cycle"], scores["prime"], scores["probe"]]).cumsum()
        scores.insert(list(scores.columns).index("string") + 1, "string_number", numbers)
        return scores.assign(log2_ratio=scores["log2_p_primed"] - scores["log2_p_unprimed"])

    def scorer(self, subject: Subject, cycles: int = 1) -> GrammarScorer:
        return GrammarScorer(self.grammar, self.seed, subject, self.from_position, cycles)

    def rescore(self, subject: Subject, scores: pd.DataFrame, random: np.random.Generator, scale: int) -> Rescored:
        return self.scorer(subject).rescore(scores, random, scale)


class GrammarScorer(CycleScorer[GrammarCycle]):
    value_columns = _VALUES

    def __init__(self, grammar: Grammar, seed: int, subject: Subject, from_position: int = 1, cycles: int = 1) -> None:
        """The first `cycles` are drawn and measured now, so that none of them can fail once scoring has begun."""
        self.seed, self.lexicon = seed, Lexicon(grammar, subject.tokenizer, subject.embeddings)
        self.ending: String = self.lexicon.pause if grammar.score_pause else ()
        closing = pause_id(subject.tokenizer, grammar.pause or ".") if subject.framing.sees_ahead else 0
        self._check_lengths(subject, closing, cycles if grammar.strings_vary else 1)
        super().__init__(subject, Readout("corrected", closing, from_position - 1))

    def draw(self, cycle: int) -> GrammarCycle:
        return self.lexicon.draw(self.seed, cycle)

    def blocks(self, drawn: GrammarCycle) -> list[Block]:
        probes = [[word.pieces for word in probe + self.ending] for group in drawn.probes.values() for probe in group]
        return [Block(pieces_of(drawn.sequence(name, self.lexicon.pause)), probes) for name in drawn.primes]

    def stimuli(self, cycles: Mapping[int, GrammarCycle]) -> pd.DataFrame:
        rows = [
            (number, prime, probe, text_of(string), position, word.text)
            for number, cycle in cycles.items()
            for prime in cycle.primes
            for probe, strings in cycle.probes.items()
            for string in strings
            for position, word in enumerate(string + self.ending, 1)
            if position > self.readout.first_word
        ]
        return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)

    def _check_lengths(self, subject: Subject, closing: int, cycles: int) -> None:
        """With every gap at its longest."""
        grammar, tokens_in = self.lexicon.grammar, self.lexicon.tokens_in
        after_each = len(self.lexicon.pause) + self.lexicon.longest_gap()
        around = len(subject.framing.frame((closing,), to_come=1, pause=closing, protocol="corrected").ids) - 2
        for cycle in range(cycles):
            primes, probes = choose_strings(grammar, self.seed, cycle)
            probe = max(tokens_in(string) for strings in probes.values() for string in strings) + len(self.ending)
            for group in grammar.primes:
                primed = group.repeats * sum(tokens_in(prime) + after_each for prime in primes[group.name])
                if (length := around + primed + probe) > subject.max_length:
                    grammar.refuse(
                        group,
                        f"the primes and a probe can take {length:,} tokens, but the context of "
                        f"{subject.checkpoint.model} holds {subject.max_length:,}.",
                    )


def pieces_of(string: String) -> tuple[int, ...]:
    return tuple(piece for word in string for piece in word.pieces)


def text_of(string: String) -> str:
    return " ".join(word.text for word in string)
