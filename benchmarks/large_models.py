"""Large models on a CPU: their rate against the machine's fastest matrix product, their memory, and what bfloat16 does.

Run it on a quiet machine. Other models can be named as arguments.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median
from time import perf_counter, sleep

import numpy as np
import pandas as pd
import torch
from measuring import peak_gigabytes, record, timed
from transformers.pytorch_utils import Conv1D

import asrlib
from asrlib.files import paths
from asrlib.subjects.network import NetworkSubject
from asrlib.subjects.tuning import linear

MODELS = ["HuggingFaceTB/SmolLM2-1.7B", "openai-community/gpt2-large"]
WORDS, DESIGN, CYCLES = 700, "aab-abb", 7
SIZE = 2048


@torch.inference_mode()
def product_rates() -> dict[str, float]:
    """Operations a second in large float32 products: by the better of torch's routes, and by that or NumPy's."""
    a, b = torch.randn(SIZE, SIZE), torch.randn(SIZE, SIZE)
    calls = [partial(torch.mm, a, b), partial(linear, a, b, None), partial(np.matmul, a.numpy(), b.numpy())]
    rates = [2 * SIZE**3 / median(timed(call)[0] for _ in range(5)) for call in calls]
    sleep(0.5)  # until NumPy's threads stop spinning
    return {"torch's fastest": max(rates[:2]), "fastest": max(rates)}


def rated(subject: NetworkSubject, work: Callable[[], pd.DataFrame]) -> tuple[dict[str, float], pd.DataFrame]:
    """One timing, between two measures of the machine. Only the linear layers' operations count as work."""
    operations, tokens, clock = [], [], []

    def count(layer: torch.nn.Module, inputs: tuple[torch.Tensor], _: object) -> None:
        clock.append(perf_counter())
        operations.append(2 * inputs[0].shape[:-1].numel() * layer.weight.numel())

    before = product_rates()
    with ExitStack() as hooks:
        embeddings = subject.model.get_input_embeddings()
        hooks.enter_context(embeddings.register_forward_pre_hook(lambda _, ids: tokens.append(ids[0].numel())))
        for layer in subject.model.modules():
            if isinstance(layer, torch.nn.Linear | Conv1D):
                hooks.enter_context(layer.register_forward_pre_hook(lambda *_: clock.append(-perf_counter())))
                hooks.enter_context(layer.register_forward_hook(count))
        seconds, scores = timed(work)
    rate = sum(operations) / seconds
    shares = {f"share of {name}": 2 * rate / (before[name] + after) for name, after in product_rates().items()}
    return {
        "tokens": sum(tokens),
        "seconds": seconds,
        "time in products": sum(clock) / seconds,
        "GFLOPS": rate / 1e9,
    } | shares, scores


def measure(model: str, dtype: str) -> dict[str, tuple[dict[str, float], pd.DataFrame]]:
    prose = (paths.book_root() / "book" / "related-work.md").read_text() * 3
    text = pd.DataFrame({"word": [word for word in prose.split() if word.isalpha()][:WORDS]})
    subject = asrlib.load_subject(model, "cpu", dtype=dtype)
    tasks = {
        "running text": partial(asrlib.score_words, subject, text, as_typed=True, store=False),
        DESIGN: partial(asrlib.run_grammar, subject, DESIGN, CYCLES, store=False),
    }
    results = {task: rated(subject, work) for task, work in tasks.items()}
    weights = subject.model.get_memory_footprint() / 1e9
    memory = {"weights GB": weights, "peak GB": peak_gigabytes(), "times its weights": peak_gigabytes() / weights}
    return {task: (timing | memory, scores) for task, (timing, scores) in results.items()}


def compared(model: str) -> Iterator[dict[str, object]]:
    # A process each, because the peak of a process never falls again.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        results = {dtype: pool.apply(measure, (model, dtype)) for dtype in ("float32", "bfloat16")}
    for dtype, tasks in results.items():
        for task, (timing, scores) in tasks.items():
            column = "log2_ratio" if task == DESIGN else "surprisal_bits"
            moved = (scores[column] - results["float32"][task][1][column]).abs()
            row = {"model": model, "dtype": dtype, "task": task} | timing
            row |= {"mean difference": float(moved.mean()), "largest difference": float(moved.max())}
            yield row | {"effect": float(asrlib.effects(scores)["bits"].iloc[0]) if task == DESIGN else None}


if __name__ == "__main__":
    record([row for model in sys.argv[1:] or MODELS for row in compared(model)])
