"""Trains the LSTM on a corpus. Its learning curve and scores are stored, and its weights are only cached."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from asrlib.errors import positive_number, whole_number
from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint
from asrlib.files.replacing import replacing
from asrlib.store.sources import Source
from asrlib.store.tables import edition, kept_table
from asrlib.subjects.checkpoint import Checkpoint
from studies.training_text import WINDOW, TrainingText

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject

_NAME = "lstm"
_TESTS = 10


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch: int
    learning_rate: float
    layers: int
    width: int
    tokens: int
    training_seed: int

    def __post_init__(self) -> None:
        for name, most in {"steps": 10**7, "batch": 4096, "layers": 8, "width": 8192}.items():
            whole_number(name, getattr(self, name), 1, most)
        whole_number("tokens", self.tokens, 300, 200_000)
        whole_number("training_seed", self.training_seed, 0, 2**32 - 1)
        object.__setattr__(self, "learning_rate", positive_number("learning_rate", self.learning_rate))


class TrainedLSTM:
    """The LSTM of a recipe and a corpus. It is trained only when something is asked for that is not stored."""

    def __init__(self, recipe: Recipe, corpus: str = "", config: str = "", device: str = "auto") -> None:
        self.recipe, self.device = recipe, device
        self.text = TrainingText(corpus, config, recipe.tokens)
        self.parameters = asdict(recipe) | {"corpus": self.text.fingerprint}
        revision = fingerprint(self.parameters) + edition(_NAME, self.parameters, self._curve)
        self.checkpoint = Checkpoint(_NAME, revision, origin="trained")
        self.source = Source(self.checkpoint, lambda: self._trained[0])

    def curve(self) -> pd.DataFrame:
        """By `step`, the bits a token on training and held-out text, and those of a unigram model."""
        return kept_table(_NAME, self.parameters, self._curve, self.device)

    def _curve(self) -> pd.DataFrame:
        return self._trained[1]

    @cached_property
    def _trained(self) -> tuple[Subject, pd.DataFrame]:
        import torch
        from tokenizers import Tokenizer

        from asrlib.subjects.causal import CausalSubject
        from asrlib.subjects.devices import choose_device
        from studies.lstm import LSTMLanguageModel, as_subjects_tokenizer

        file = paths.download_cache() / "trained" / f"{_NAME}-{self.checkpoint.revision}.pt"
        if not file.is_file():
            trained = self._train(file.with_suffix(".progress"))
            with replacing(file) as unfinished:
                torch.save(trained, unfinished)
            file.with_suffix(".progress").unlink()
        saved = torch.load(file, map_location="cpu", weights_only=True)
        tokenizer = as_subjects_tokenizer(Tokenizer.from_str(saved["tokenizer"]))
        network = LSTMLanguageModel(len(tokenizer), self.recipe.width, self.recipe.layers)
        network.load_state_dict(saved["weights"])
        network = network.to(choose_device(self.device)).eval()
        return CausalSubject(network, tokenizer, self.checkpoint), pd.DataFrame(saved["curve"])

    def _train(self, file: Path) -> dict[str, object]:
        from asrlib.subjects.devices import choose_device
        from asrlib.subjects.training import Progress, seeded, train
        from studies.lstm import LSTMLanguageModel

        recipe, text, progress = self.recipe, self.text, Progress(file)
        with seeded(recipe.training_seed):
            network = LSTMLanguageModel(text.tokenizer.get_vocab_size(), recipe.width, recipe.layers)
        fixed = {
            "weights": network.num_parameters(),
            "unigram": text.unigram_bits(),
            "tokens_held_out": text.tests[:, 1:].size,
            "corpus_tokens": len(text.training) + WINDOW,
        }
        for step, loss in train(
            network.to(choose_device(self.device)),
            partial(text.draw, np.random.RandomState(recipe.training_seed), recipe.batch),
            steps=recipe.steps,
            learning_rate=recipe.learning_rate,
            tests=_TESTS,
            label="the LSTM",
            progress=progress,
        ):
            losses = {"training": loss, "held_out": text.held_out_bits(network)}
            progress.notes.append({"step": step, "tokens_read": step * recipe.batch * WINDOW} | losses | fixed)
        return {"tokenizer": text.tokenizer.to_str(), "weights": network.state_dict(), "curve": progress.notes}
