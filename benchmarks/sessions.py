"""Times sessions of trials against minicons, and as their number grows. Run it on a quiet machine.

A session has 40 training trials and then 24 that are forgotten, each of twelve letters and a full stop. The tiny model
shows the library's own work, which GPT-2's would hide.
"""

import multiprocessing
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import pandas as pd
import transformers
from measuring import peak_gigabytes, record, save_random_model, timed

import asrlib

GPT2, TINY = "openai-community/gpt2", "a tiny GPT-2"
PHASES = ["training"] * 40 + ["test"] * 24
SESSIONS = {GPT2: [2, 20], TINY: [20, 200]}
LETTERS = {GPT2: list("SDFJKL"), TINY: [f"w{index}" for index in range(5, 11)]}
score_sessions = partial(asrlib.score_sentences, history_by="participant", forget={"phase": "test"})


def trials(sessions: int, letters: Sequence[str]) -> pd.DataFrame:
    random = np.random.default_rng(0)
    rows = [
        (participant, phase, " ".join([*random.choice(letters, 12), "."]))
        for participant in range(sessions)
        for phase in PHASES
    ]
    return pd.DataFrame(rows, columns=["participant", "phase", "sentence"])


def against_minicons() -> dict[str, object]:
    from minicons.scorer import IncrementalLMScorer

    transformers.logging.set_verbosity_error()
    subject, scorer, table = (
        asrlib.load_subject(GPT2, "cpu"),
        IncrementalLMScorer(GPT2, "cpu"),
        trials(1, LETTERS[GPT2]),
    )
    options = {"bos_token": True, "base_two": True, "reduction": lambda scores: -scores.sum().item()}

    def theirs(table: pd.DataFrame) -> list[float]:
        """A trial at a time, so that minicons pads nothing."""
        history, bits = [], []
        for trial in table.itertuples():
            bits += scorer.conditional_score([" ".join(history)], [trial.sentence], " " if history else "", **options)
            if trial.phase != "test":
                history.append(trial.sentence)
        return bits

    def ours(table: pd.DataFrame) -> np.ndarray:
        return score_sessions(subject, table, store=False)["surprisal_bits"].to_numpy()

    for score in (theirs, ours):  # so that the weights have been read from disk
        score(table.iloc[[0, -1]])
    (slow, expected), (fast, scores) = timed(partial(theirs, table)), timed(partial(ours, table))
    np.testing.assert_allclose(scores, expected, rtol=0, atol=0.002)
    times = {"seconds": fast, "minicons seconds": slow, "times as fast": slow / fast}
    return {"model": GPT2, "sessions": 1} | times | {"largest difference": float(np.abs(scores - expected).max())}


def growth(folder: Path, model: str, sessions: int) -> dict[str, object]:
    subject = asrlib.load_subject(folder / "model" if model == TINY else model, "cpu")
    table = trials(sessions, LETTERS[model])
    score_sessions(subject, table.iloc[[0, -1]], store=folder / "first")  # imports what the run needs
    # One timing of a second is mostly noise, so the tiny model's short run is repeated to match its long one.
    stores = [
        folder / f"store-{sessions}-{each}" for each in range(max(SESSIONS[TINY]) // sessions if model == TINY else 1)
    ]
    seconds = mean(timed(partial(score_sessions, subject, table, store=store))[0] for store in stores)
    return {"model": model, "sessions": sessions, "seconds": seconds, "peak GB": peak_gigabytes()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        save_random_model(Path(scratch) / "model", "gpt2", vocab_size=2000, n_embd=128, n_layer=2, n_head=4)
        # A process each, because the peak of a process never falls again.
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            runs = [(Path(scratch), model, count) for model, counts in SESSIONS.items() for count in counts]
            record([pool.apply(against_minicons), *pool.starmap(growth, runs, chunksize=1)])


if __name__ == "__main__":
    main()
