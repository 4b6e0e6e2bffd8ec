"""Finds the heads whose output carries a pattern from one set of words to another, and tests them by ablation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from tqdm import tqdm

import asrlib
from asrlib.analysis.effects import cycle_effects_by_term
from asrlib.errors import whole_number
from asrlib.experiments.grammar import GrammarScorer
from asrlib.stimuli.grammars.reading import read_grammar
from asrlib.stimuli.streams import MAX_SEED
from asrlib.store.runs import without_defaults
from studies.mechanism import head_scores, matched_heads, written
from studies.model_tables import kept_for
from studies.npi_items import MATRIX_NO, own_sentences

if TYPE_CHECKING:
    from asrlib.subjects.heads import Head
    from asrlib.subjects.network import NetworkSubject

DESIGN = "three-patterns-one-probe"
WORDS_READ = {"ABA": 2, "AAB": 1}  # of the probe, when this pattern is set against ABB
TARGETS = ["start token", "primes: word 1", "primes: word 2", "primes: word 3", "primes: pause", "probe"]
_SENTENCES = 30
_INDUCTION_SEQUENCES = 16


class HeadStudy:
    """One model's tables. Its weights are loaded only for a table that is not stored."""

    def __init__(self, model: str, search_cycles: int, search_seed: int, device: str) -> None:
        self.model, self.device = model, device
        self.cycles = whole_number("search_cycles", search_cycles, 2, 10_000)
        self.seed = whole_number("search_seed", search_seed, 0, MAX_SEED)

    def patching(self) -> pd.DataFrame:
        """By `contrast`, `cycle`, `layer` and `head`: the `bits` that a patch moves, and the primes' `whole` effect."""
        return self._kept("patching", self._patch_all)

    def attention(self) -> pd.DataFrame:
        """For each `contrast` and `primes`, the `share` of a head's attention at the patched word, by `target`."""
        return self._kept("attention", self._attend)

    def repetition(self) -> pd.DataFrame:
        return self._kept("repetition", lambda: head_scores(self._subject, _INDUCTION_SEQUENCES, self.seed))

    def ablations(self, heads: Sequence[Head], random_sets: int, cycles: int, seed: int) -> pd.DataFrame:
        """By `set` ("intact", "chosen", "random N") and `cycle`, each effect, and the `surprisal` of ordinary text."""
        count = whole_number("random_sets", random_sets, 1, 1000)
        per_layer = self.patching()["head"].nunique()
        sets = {"intact": [], "chosen": heads}
        sets |= {f"random {draw}": matched_heads(heads, heads, per_layer, draw) for draw in range(1, count + 1)}
        more = {"heads": written(heads), "random_sets": count, "test_cycles": cycles, "test_seed": seed}
        return self._kept("ablations", lambda: self._ablate_each(sets, cycles, seed), **more)

    def _kept(self, table: str, compute: Callable[[], pd.DataFrame], **more: Any) -> pd.DataFrame:
        parameters = {"table": table, "cycles": self.cycles, "seed": self.seed, "design": _design_record(), **more}
        return kept_for(self.model, "heads", compute, self.device, **parameters)

    @cached_property
    def _subject(self) -> NetworkSubject:
        return asrlib.load_subject(self.model, self.device)

    @cached_property
    def _stimuli(self) -> GrammarScorer:
        return GrammarScorer(read_grammar(DESIGN), self.seed, self._subject)

    def _inputs(self, cycle: int, words_read: int) -> tuple[dict[str, tuple[int, ...]], list[int]]:
        """By the pattern of the primes, the input up to that word of the probe; and the probe's two words."""
        drawn = self._stimuli.draw(cycle)
        words = [word.pieces[0] for word in drawn.probes["ABB"][0][:2]]
        inputs = {
            pattern: self._subject.framing.frame(
                (*block.primes, *words[:words_read]), to_come=1, pause=0, protocol="corrected"
            ).ids
            for pattern, block in zip(drawn.primes, self._stimuli.blocks(drawn), strict=True)
        }
        return inputs, words

    def _patch_all(self) -> pd.DataFrame:
        return pd.concat(
            self._patch(cycle, pattern).assign(contrast=f"{pattern} against ABB", cycle=cycle)
            for cycle in tqdm(range(self.cycles), desc="Patching", unit="cycle")
            for pattern in WORDS_READ
        ).reset_index(drop=True)

    def _patch(self, cycle: int, pattern: str) -> pd.DataFrame:
        import torch

        from asrlib.subjects.rows import Reading
        from studies.patched_heads import last_outputs, patched_log2

        subject, pair = self._subject, (pattern, "ABB")
        inputs, words = self._inputs(2 * cycle, WORDS_READ[pattern])
        other_words, _ = self._inputs(2 * cycle + 1, WORDS_READ[pattern])
        # How far a prediction leans towards the pattern: the first word against the second, or the first word again.
        leaning = np.array([1, -1] if pattern == "ABA" else [1, 0])
        sources = torch.stack([last_outputs(subject, other_words[each]) for each in pair])
        patched = [patched_log2(subject, inputs[each], sources, words) @ leaning for each in pair]
        moved = np.mean([by_source[0] - by_source[1] for by_source in patched], axis=0)
        own = [
            subject.log2_probabilities([Reading(inputs[each], len(inputs[each]) - 1)] * 2, words) @ leaning
            for each in pair
        ]
        rows = [(layer, head, bits, own[0] - own[1]) for (layer, head), bits in np.ndenumerate(moved)]
        return pd.DataFrame(rows, columns=["layer", "head", "bits", "whole"]).astype({"bits": "float32"})

    def _attend(self) -> pd.DataFrame:
        from studies.patched_heads import attention_maps

        rows = []
        for pattern, words_read in WORDS_READ.items():
            inputs = [self._inputs(2 * cycle, words_read)[0] for cycle in range(min(self.cycles, 8))]
            for primes in (pattern, "ABB"):
                shares = attention_maps(self._subject.model, [each[primes] for each in inputs])[:, :, -1]
                places = np.arange(shares.shape[-1])
                kinds = np.select([places == 0, places >= len(places) - words_read], [0, 5], 1 + (places - 1) % 4)
                rows += [
                    (f"{pattern} against ABB", primes, layer, head, target, share)
                    for kind, target in enumerate(TARGETS)
                    for (layer, head), share in np.ndenumerate(shares[..., kinds == kind].sum(-1))
                ]
        return pd.DataFrame(rows, columns=["contrast", "primes", "layer", "head", "target", "share"])

    def _ablate_each(self, sets: dict[str, Sequence[Head]], cycles: int, seed: int) -> pd.DataFrame:
        from asrlib.subjects.heads import held, mean_outputs

        subject, tables = self._subject, []
        means, sentences = mean_outputs(subject.model), own_sentences(_SENTENCES)
        sentences = sentences[sentences["condition"] == MATRIX_NO]
        for name, heads in tqdm(sets.items(), desc="Ablating", unit="set"):
            with held(subject.model, heads, means):
                effects = cycle_effects_by_term(asrlib.run_grammar(subject, DESIGN, cycles, seed, store=False))
                surprisal = asrlib.score_words(subject, sentences, store=False)["surprisal_bits"].mean()
            tables.append(effects.reset_index().assign(set=name, heads=written(heads), surprisal=surprisal))
        return pd.concat(tables, ignore_index=True)


def shares_moved(patching: pd.DataFrame) -> pd.DataFrame:
    """A row a `contrast`, `layer` and `head`, with the `share` of the primes' own effect that its patch moves."""
    means = patching.groupby(["contrast", "layer", "head"], sort=False)[["bits", "whole"]].mean()
    return (means["bits"] / means["whole"]).rename("share").reset_index()


def strongest(shares: pd.DataFrame, count: int) -> list[Head]:
    """The `count` strongest heads of each contrast, together."""
    top = shares.sort_values("share", ascending=False).groupby("contrast").head(whole_number("heads", count, 1, 16))
    return sorted(set(zip(top["layer"].tolist(), top["head"].tolist(), strict=True)))


def _design_record() -> dict[str, object]:
    """What the kept tables are named by. An option that the design does not use stays out."""
    design = read_grammar(DESIGN)
    return {"vocabulary": design.vocabulary, "pause": design.pause, "gap": None} | without_defaults(design)
