"""The one training loop, for any network that predicts the next token."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm
from transformers import PreTrainedModel, get_cosine_schedule_with_warmup

from asrlib.errors import UserError
from asrlib.files.replacing import replacing
from asrlib.files.study_code import training_stamp
from asrlib.subjects.devices import upload


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds the weights that are made inside, on the CPU, and leaves the caller's random state as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)  # the CPU's alone, as torch.manual_seed would reset every GPU's
        yield


def loss_bits(network: PreTrainedModel, ids: np.ndarray) -> torch.Tensor:
    """The mean surprisal of [rows, width] ids, each row's first token apart."""
    tokens = upload(ids, network.device)
    logits = network(input_ids=tokens[:, :-1], use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten()) / math.log(2)


class Progress:
    """Where a training is saved at each pause, along with whatever its caller has added to `notes`."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.notes: list[dict[str, Any]] = []
        self.code = ""  # a digest of the code that trains

    def save(self, step: int, parts: list[Any]) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        states = [part.state_dict() for part in parts]
        with replacing(self.file) as unfinished:
            torch.save({"step": step, "notes": self.notes, "code": self.code, "parts": states}, unfinished)

    def restore(self, parts: list[Any]) -> int:
        """The step that had been reached, unless by other code."""
        if not self.file.is_file():
            return 0
        saved = torch.load(self.file, map_location="cpu", weights_only=True)
        if saved.get("code", self.code) != self.code:
            return 0
        for part, state in zip(parts, saved["parts"], strict=True):
            part.load_state_dict(state)
        self.notes = saved["notes"]
        return saved["step"]


def train(
    network: PreTrainedModel,
    next_batch: Callable[[], np.ndarray],
    *,
    steps: int,
    learning_rate: float,
    tests: int,
    label: str,
    progress: Progress | None = None,
) -> Iterator[tuple[int, float]]:
    """Pauses at the start and `tests` times after it, giving the step and the mean loss since the last pause.

    With `progress`, an interrupted training goes on after its last pause. A network without dropout then ends the same.
    """
    optimizer = torch.optim.AdamW(network.parameters(), learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = get_cosine_schedule_with_warmup(optimizer, steps // 20, steps)
    pauses = {math.ceil(steps * number / tests) for number in range(1, tests + 1)}
    if progress:
        progress.code = training_stamp(network, next_batch)
    done = progress.restore([network, optimizer, schedule]) if progress else 0
    for _ in range(done):
        next_batch()
    network.eval()
    if not done:
        yield 0, math.nan
    losses = []
    for step in tqdm(range(done + 1, steps + 1), f"Training {label}", steps, initial=done, unit="step"):
        loss = loss_bits(network.train(), next_batch())
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.detach())
        if step in pauses:
            if not math.isfinite(mean := torch.stack(losses).mean().item()):
                raise UserError(f"The training of {label} diverged by step {step}. Lower the learning_rate.")
            network.eval()
            yield step, mean
            losses = []
            if progress:
                progress.save(step, [network, optimizer, schedule])
