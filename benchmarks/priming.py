"""Times a random/random cycle against the thesis's procedure and the machine's own limit. Run it on a quiet machine."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
import torch
import transformers
from measuring import record, timed
from original import original_procedure
from transformers.pytorch_utils import Conv1D

import asrlib
from asrlib.subjects.network import NetworkSubject
from asrlib.subjects.tuning import linear

MODELS = {"openai-community/gpt2": 32, "google-bert/bert-base-uncased": 2}  # each with the cycles of one timing
ROUNDS = 3
SIZE = 2048


@torch.inference_mode()
def product_rates() -> dict[str, float]:
    """Operations a second in large float32 products, by torch's usual call and by the one that asrlib uses."""
    a, b = torch.randn(SIZE, SIZE), torch.randn(SIZE, SIZE)
    calls = {"torch.mm": partial(torch.mm, a, b), "asrlib": partial(linear, a, b, None)}
    return {name: 2 * SIZE**3 / median(timed(call)[0] for _ in range(5)) for name, call in calls.items()}


def time_cycles(subject: NetworkSubject, protocol: str, cycles: int) -> tuple[dict[str, float], np.ndarray]:
    """One timing, between two measures of the machine. Only the linear layers' operations count as work."""
    operations, starts, ends = [], [], []

    def count(layer: torch.nn.Module, inputs: tuple[torch.Tensor], _: object) -> None:
        ends.append(perf_counter())
        operations.append(2 * inputs[0].shape[:-1].numel() * layer.weight.numel())

    before = product_rates()
    with ExitStack() as hooks:
        for layer in subject.model.modules():
            if isinstance(layer, torch.nn.Linear | Conv1D):
                hooks.enter_context(layer.register_forward_pre_hook(lambda *_: starts.append(perf_counter())))
                hooks.enter_context(layer.register_forward_hook(count))
        seconds, scores = timed(partial(asrlib.run_priming, subject, protocol=protocol, cycles=cycles, store=False))
    limits = {name: (before[name] + after) / 2 for name, after in product_rates().items()}
    rate = sum(operations) / seconds
    return {
        "seconds": seconds / cycles,
        "time in products": (sum(ends) - sum(starts)) / seconds,
        "GFLOPS": rate / 1e9,
        "share of torch.mm": rate / limits["torch.mm"],
        "share of fastest": rate / max(limits.values()),
    }, scores["log2_ratio"].to_numpy()


def one_round(model: str, subject: NetworkSubject, cycles: int) -> Iterator[dict[str, object]]:
    """Both protocols, with the original procedure between them, so that a drift in the machine's speed hits all."""
    corrected, _ = time_cycles(subject, "corrected", cycles)
    original, expected = original_procedure(subject)
    thesis, scores = time_cycles(subject, "thesis", cycles)
    np.testing.assert_allclose(scores[: len(expected)], expected, rtol=0, atol=0.002)
    for protocol, timing in {"corrected": corrected, "thesis": thesis}.items():
        speed = {"times as fast": original / timing["seconds"], "original seconds": original}
        yield {"model": model, "protocol": protocol} | speed | timing


def main() -> None:
    transformers.logging.set_verbosity_error()
    rows = []
    for model, cycles in MODELS.items():
        subject = asrlib.load_subject(model, "cpu")
        asrlib.run_priming(subject, cycles=1, store=False)  # reads the weights from disk
        rows += [row for _ in range(ROUNDS) for row in one_round(model, subject, cycles)]
    print(pd.DataFrame(rows).to_string(index=False))
    record(pd.DataFrame(rows).groupby(["model", "protocol"], sort=False, as_index=False).median().to_dict("records"))


if __name__ == "__main__":
    main()
