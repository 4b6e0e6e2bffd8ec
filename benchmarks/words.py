"""Times every word of 500 sentences against minicons at its best batch size. Run it on a quiet machine."""

from functools import partial

import numpy as np
import pandas as pd
from against_minicons import GPT2
from measuring import record, timed
from minicons.scorer import IncrementalLMScorer

import asrlib
from studies.npi_items import own_sentences

SENTENCES, BATCHES, ROUNDS = 500, [8, 32, 128], 3


def minicons_words(scorer: IncrementalLMScorer, sentences: list[str], batch: int) -> list[float]:
    words: list[float] = []
    for start in range(0, len(sentences), batch):
        for tokens in scorer.token_score(
            sentences[start : start + batch], True, base_two=True, bos_token=True, decode=False
        ):
            for place, (token, bits) in enumerate(tokens[1:]):
                if not place or token.startswith("Ġ"):
                    words.append(0.0)
                words[-1] += bits
    return words


def main() -> None:
    # Conditions that differ in their first word, so that the sentences share no more than those of any text.
    table = own_sentences().query("condition in ['no', 'few', 'some', 'most']").head(SENTENCES)
    subject, scorer = asrlib.load_subject(GPT2, "cpu"), IncrementalLMScorer(GPT2, "cpu")
    theirs = partial(minicons_words, scorer, table["sentence"].tolist())
    minicons_words(scorer, ["So that the weights are read from disk."], 1)
    trials = {batch: timed(partial(theirs, batch))[0] for batch in BATCHES}
    best, rounds = min(trials, key=trials.__getitem__), []
    for _ in range(ROUNDS):
        slow, expected = timed(partial(theirs, best))
        fast, scores = timed(partial(asrlib.score_words, subject, table, store=False))
        np.testing.assert_allclose(scores["surprisal_bits"], expected, rtol=0, atol=0.002)
        difference = np.abs(scores["surprisal_bits"] - expected).max()
        rounds.append(
            {
                "minicons seconds": slow,
                "asrlib seconds": fast,
                "times as fast": slow / fast,
                "largest difference": difference,
            }
        )
    print(trials, pd.DataFrame(rounds).to_string(index=False), sep="\n")
    task = f"{len(scores):,} words of {SENTENCES} sentences"
    record([{"task": task, "model": GPT2, "best batch": best} | pd.DataFrame(rounds).median().to_dict()])


if __name__ == "__main__":
    main()
