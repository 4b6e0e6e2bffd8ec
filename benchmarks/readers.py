"""A thousand readers of a thousand words cost one scoring of the text. Run it on a quiet machine."""

import multiprocessing
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import peak_gigabytes, record, timed

import asrlib
from asrlib.files import paths
from asrlib.files.outputs import write_table
from asrlib.store.finding import stored_runs

MODEL, WORDS, READERS = "distilbert/distilgpt2", 1000, [1, 1000]


def save_readings(file: Path, readers: int) -> None:
    """Each reader's rows are shuffled."""
    sentences = pd.read_csv(paths.book_root() / "book" / "example-items.csv")["sentence"]
    random = np.random.default_rng(0)
    words = random.choice(" ".join(sentences).split(), WORDS)
    zones = np.concatenate([random.permutation(WORDS) for _ in range(readers)])
    columns = {"reader": np.repeat([f"r{number}" for number in range(readers)], WORDS), "story": "items"}
    columns |= {"zone": zones + 1, "word": words[zones], "rt": random.gamma(4, 80, len(zones)).round(1)}
    pd.DataFrame(columns).to_csv(file, index=False)


def measure(folder: Path, readers: int) -> dict[str, object]:
    """From the file to the file of results, as `asrlib words` goes."""
    subject, store = asrlib.load_subject(MODEL, "cpu"), folder / f"store-{readers}"
    asrlib.score_words(subject, pd.DataFrame({"word": ["Warm"]}), store=False)  # imports what the run needs
    work = partial(asrlib.score_words, subject, folder / f"{readers}.csv", by="story", store=store)
    seconds, _ = timed(lambda: write_table(work(), folder / f"{readers}-scored.csv"))
    return {
        "task": f"{readers:,} {'readers' if readers > 1 else 'reader'} of {WORDS:,} words",
        "model": MODEL,
        "rows": readers * WORDS,
        "words scored": sum(len(run.read()) for run in stored_runs(store)),
        "seconds": seconds,
        "peak GB": peak_gigabytes(),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A process each, because the peak of a process never falls again.
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            pool.starmap(
                save_readings, [(folder / f"{readers}.csv", readers) for readers in READERS], chunksize=len(READERS)
            )
            rows = pool.starmap(measure, [(folder, readers) for readers in READERS], chunksize=1)
        one, all_readers = (pd.read_csv(folder / f"{readers}-scored.csv") for readers in READERS)
    alone = one.set_index("zone")["surprisal_bits"]
    np.testing.assert_allclose(all_readers["surprisal_bits"], alone[all_readers["zone"]], rtol=0, atol=0.002)
    record(rows)


if __name__ == "__main__":
    main()
