"""How time and memory grow with the size of a run. Run it on a quiet machine.

The model is tiny, so that what is timed is mostly the library's own work: reading, batching and storing.
"""

import multiprocessing
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measuring import peak_gigabytes, record, save_random_model, timed

import asrlib
from asrlib.experiments.priming_run import PrimingRun, PrimingScorer
from asrlib.stimuli.trigrams.design import Design

SIZES = {"cycles": [76, 768], "rows": [1_000, 10_000, 100_000], "words": [10_000, 100_000]}
TOKENS = 2000


def measure(folder: Path, unit: str, size: int) -> dict[str, object]:
    subject = asrlib.load_subject(folder / "model", "cpu")
    alone = {}
    if unit == "cycles":
        scorer = PrimingScorer(
            subject, PrimingRun(subject.checkpoint, "corrected", Design(), seed=0, ranking=None), None
        )
        for chunk in scorer.chunks(range(size)):
            scorer.score(chunk)
        alone = {"scorer's peak GB": peak_gigabytes()}
        work = partial(asrlib.run_priming, subject, cycles=size)
    elif unit == "words":
        (folder / "text.txt").write_text(" ".join(f"w{n}" for n in np.random.default_rng(0).integers(5, TOKENS, size)))
        work = partial(asrlib.score_words, subject, folder / "text.txt")
    else:
        random = np.random.default_rng(0)
        words = ([f"w{5 + index}" for index in random.choice(TOKENS - 5, 12, replace=False)] for _ in range(size))
        lines = (f"{' '.join(sentence)},{sentence[8]}\n" for sentence in words)
        (folder / "items.csv").write_text("".join(["sentence,target\n", *lines]))
        work = partial(asrlib.score_sentences, subject, folder / "items.csv")
    asrlib.run_priming(subject, cycles=1, store=False)  # imports what the run needs
    seconds, _ = timed(partial(work, store=folder / f"{unit}-{size}"))
    return {
        "unit": unit,
        "size": size,
        "seconds": seconds,
        "ms each": 1000 * seconds / size,
        "peak GB": peak_gigabytes(),
    } | alone


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        save_random_model(Path(scratch) / "model", "gpt2", vocab_size=TOKENS, n_embd=128, n_layer=2, n_head=4)
        # A process each, because the peak of a process never falls again.
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            runs = [(Path(scratch), unit, size) for unit, sizes in SIZES.items() for size in sizes]
            record(pool.starmap(measure, runs, chunksize=1))


if __name__ == "__main__":
    main()
