"""Trains small networks on sameness and then on text, and tests the rule and the language as they learn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from asrlib.analysis.effects import OVERALL, RULE, cycle_effects_by_term
from asrlib.analysis.intervals import Interval, t_interval
from asrlib.analysis.normalization import normalize
from asrlib.errors import UserError, positive_number, whole_number
from asrlib.experiments.probes import score_trigrams
from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint
from asrlib.stimuli.trigrams.design import Cycle, Design, draw_cycle
from asrlib.stimuli.trigrams.patterns import PATTERNS
from asrlib.store.tables import kept_table
from asrlib.subjects.checkpoint import Checkpoint
from studies import pretraining
from studies.synthetic import draw_sequences, untested_pairs
from studies.training_text import WINDOW, TrainingText

if TYPE_CHECKING:
    from asrlib.subjects.network import NetworkSubject

FAMILIAR, NEW = "words of the sameness training", "new words"
_START = 0
_TESTED = Design(probe_tokens=2).with_primes("varied")


class Arm(NamedTuple):
    network: str  # transformer, detector or lstm
    first: str  # the sequences that come before the text: sameness, mixed, or none
    reads_text: bool = True


TEXT_ALONE, SAMENESS_FIRST, MIXED_FIRST, INNATE = "text alone", "sameness first", "mixed first", "built-in detector"
TAUGHT_DETECTOR, LSTM = "transformer with detector", "LSTM"
ARMS = {
    TEXT_ALONE: Arm("transformer", ""),
    SAMENESS_FIRST: Arm("transformer", "sameness"),
    MIXED_FIRST: Arm("transformer", "mixed"),
    INNATE: Arm("detector", ""),
    TAUGHT_DETECTOR: Arm("detector", "sameness", reads_text=False),
    LSTM: Arm("lstm", "sameness", reads_text=False),
}


@dataclass(frozen=True)
class Recipe(pretraining.Recipe):
    """Its `steps` are those on sameness."""

    text_steps: int
    tokens: int
    lstm_learning_rate: float

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("text_steps", self.text_steps, 1, 10**7)
        whole_number("tokens", self.tokens, 300, 8192)
        object.__setattr__(self, "lstm_learning_rate", positive_number("lstm_learning_rate", self.lstm_learning_rate))


class Transfer:
    def __init__(self, recipe: Recipe, corpus: str = "", config: str = "", device: str = "auto") -> None:
        self.recipe, self.text, self.device = recipe, TrainingText(corpus, config, recipe.tokens), device

    def curves(self, training_seeds: int) -> pd.DataFrame:
        seeds = range(whole_number("training_seeds", training_seeds, 1, 100))
        return pd.concat((self.curve(arm, seed) for arm in ARMS for seed in seeds), ignore_index=True)

    def curve(self, arm: str, seed: int) -> pd.DataFrame:
        """A row a `phase`, `step` and set of `words`, with the losses, and the effects as means over the cycles."""
        parameters = (
            asdict(self.recipe) | ARMS[arm]._asdict() | {"training_seed": seed, "corpus": self.text.fingerprint}
        )
        learn = partial(self._learn, arm, seed, f"transfer-{fingerprint(parameters)}")
        return kept_table("transfer", parameters, learn, self.device).assign(arm=arm, training_seed=seed)

    @cached_property
    def pools(self) -> dict[str, np.ndarray]:
        """The tokens that begin a word, split at random into halves."""
        vocabulary = self.text.tokenizer.get_vocab()
        ids = sorted(index for token, index in vocabulary.items() if token[0] == "Ġ" and token[1:].isalpha())
        if len(ids) < 100:
            raise UserError(f"The vocabulary has only {len(ids)} tokens that begin a word. Raise `tokens`.")
        halves = np.array_split(np.random.RandomState(self.recipe.seed).permutation(ids), 2)
        return dict(zip((FAMILIAR, NEW), halves, strict=True))

    @cached_property
    def tested(self) -> dict[str, list[Cycle]]:
        cycles = range(self.recipe.cycles)
        return {
            words: [draw_cycle(_TESTED, pool, self.recipe.seed, cycle) for cycle in cycles]
            for words, pool in self.pools.items()
        }

    def sequences(self, seed: int, *, ruled: bool) -> Callable[[], np.ndarray]:
        """Batches of tri-grams, with no new word in them and no tested pair of words."""
        pairs = untested_pairs(self.pools[FAMILIAR], self.tested[FAMILIAR])
        shape, marks = (self.recipe.batch, pretraining.TRIGRAMS), {"start": _START, "pause": self._pause}
        return partial(draw_sequences, np.random.RandomState(seed), pairs, shape, ruled=ruled, **marks)

    @cached_property
    def _pause(self) -> int:
        return self.text.tokenizer.get_vocab()["."]

    def _learn(self, name: str, seed: int, stem: str) -> pd.DataFrame:
        from asrlib.subjects.training import Progress, train

        recipe, arm, subject = self.recipe, ARMS[name], self._newborn(ARMS[name].network, seed)
        phases = {}
        if arm.first:
            phases["sameness"] = recipe.steps, self.sequences(seed, ruled=arm.first == "sameness")
        if arm.reads_text:
            phases["text"] = recipe.text_steps, partial(self.text.draw, np.random.RandomState(seed), recipe.batch)
        kept = {phase: Progress(paths.download_cache() / "trained" / f"{stem}-{phase}.progress") for phase in phases}
        for phase, (steps, batches) in phases.items():
            rate = recipe.lstm_learning_rate if arm.network == "lstm" else recipe.learning_rate
            schedule: dict[str, Any] = {"steps": steps, "learning_rate": rate, "tests": recipe.tests}
            label = f"{name} on {phase}, seed {seed}"
            for step, loss in train(subject.model, batches, label=label, progress=kept[phase], **schedule):
                row = {"phase": phase, "step": step, "loss": loss, "weights": subject.model.num_parameters()}
                if phase == "text":
                    row |= {"held_out": self.text.held_out_bits(subject.model), "read": step * recipe.batch * WINDOW}
                kept[phase].notes += [row | self._rule_test(subject, words) for words in self.tested]
        for progress in kept.values():
            progress.file.unlink()
        return pd.DataFrame([row for progress in kept.values() for row in progress.notes])

    def _newborn(self, kind: str, seed: int) -> NetworkSubject:
        from asrlib.subjects.causal import CausalSubject
        from asrlib.subjects.devices import choose_device
        from asrlib.subjects.training import seeded
        from studies.lstm import LSTMLanguageModel, as_subjects_tokenizer
        from studies.small_networks import WithDetector, transformer

        tokens, width, layers = self.text.tokenizer.get_vocab_size(), self.recipe.width, self.recipe.layers
        with seeded(seed):
            if kind == "lstm":  # with a state that gives it about as many weights as the transformer has
                network = LSTMLanguageModel(tokens, width, 1, state=round(width * ((3 * layers + 0.4) ** 0.5 - 0.6)))
            else:
                network = transformer(tokens, 4 * pretraining.TRIGRAMS, width, layers, pretraining.HEADS, _START)
        network = (WithDetector(network) if kind == "detector" else network).to(choose_device(self.device))
        return CausalSubject(network, as_subjects_tokenizer(self.text.tokenizer), Checkpoint(kind, origin="trained"))

    def _rule_test(self, subject: NetworkSubject, words: str) -> dict[str, Any]:
        cells = {
            (number, prime, probe): (cycle.primes[prime], cycle.probes[probe][:1])
            for number, cycle in enumerate(self.tested[words])
            for prime in PATTERNS
            for probe in PATTERNS
        }
        scores = normalize(score_trigrams(subject, cells.values(), "corrected", self._pause))
        effects = cycle_effects_by_term(scores.join(pd.DataFrame(list(cells), columns=["cycle", "prime", "probe"])))
        return {"words": words, "pool": len(self.pools[words])} | effects[[OVERALL, RULE]].mean().to_dict()


class Results(NamedTuple):
    curves: pd.DataFrame  # each `arm` and `training_seed`, as `Transfer.curve` gives it

    def at_end_of(self, phase: str) -> pd.DataFrame:
        """The last test of a phase, by `arm`, `words` and `training_seed`."""
        rows = self.curves[self.curves["phase"] == phase]
        return rows[rows["step"] == rows["step"].max()].set_index(["arm", "words", "training_seed"]).sort_index()

    def effect(self, phase: str, words: str) -> Interval:
        """Over seeds, of the networks that were taught sameness first, at the end of a phase."""
        return t_interval(self.at_end_of(phase)[OVERALL][SAMENESS_FIRST, words])

    def extra_loss(self, arm: str, baseline: str = TEXT_ALONE) -> Interval:
        """On held-out text at the end, seed by seed."""
        loss = self.at_end_of("text")["held_out"]
        return t_interval(loss[arm, NEW] - loss[baseline, NEW])


def results(
    corpus: str,
    corpus_config: str,
    sameness_steps: int,
    text_steps: int,
    batch: int,
    learning_rate: float,
    lstm_learning_rate: float,
    layers: int,
    width: int,
    tokens: int,
    training_seeds: int,
    tests: int,
    cycles: int,
    seed: int,
    device: str,
) -> Results:
    recipe = Recipe(
        sameness_steps, batch, learning_rate, layers, width, tests, cycles, seed, text_steps, tokens, lstm_learning_rate
    )
    return Results(Transfer(recipe, corpus, corpus_config, device).curves(training_seeds))
