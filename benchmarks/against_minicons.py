"""Times minicons and asrlib on the same stimuli, and checks that their scores agree. Run it on a quiet machine."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
import transformers
from measuring import record, timed
from minicons.scorer import IncrementalLMScorer, MaskedLMScorer

import asrlib
from asrlib.stimuli.vocabulary import pause_id
from asrlib.subjects.protocol import Subject
from studies.npi_items import own_sentences
from studies.readout import example_cycle

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
BATCH = 16
ITEMS = 20


def in_batches(values: Sequence) -> Iterator[Sequence]:
    return (values[start : start + BATCH] for start in range(0, len(values), BATCH))


def minicons_strings(
    scorer: IncrementalLMScorer, before: list[int], probes: Sequence[Sequence[int]], last: int
) -> np.ndarray:
    """The log2 probability of the last so many tokens of each probe. The probes are equally long."""
    sums = []
    for batch in in_batches(probes):
        ids = torch.tensor([[*before, *probe] for probe in batch])
        encoded = transformers.BatchEncoding({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
        sums += [sum(row[-last:]) for row in scorer.compute_stats(scorer.prepare_text(encoded), base_two=True)]
    return np.array(sums)


def minicons_cycle(scorer: IncrementalLMScorer, subject: Subject) -> np.ndarray:
    """From token ids, because random tokens do not survive being written as text."""
    cycle, pause = example_cycle(subject, seed=0), pause_id(subject.tokenizer, ".")
    probes = [probe for probes in cycle.probes.values() for probe in probes]

    def after(primes: Sequence[Sequence[int]]) -> np.ndarray:
        before = [subject.framing.special("bos"), *(token for prime in primes for token in (*prime, pause))]
        return minicons_strings(scorer, before, probes, 2)

    unprimed = after([])
    return np.concatenate([after(primes) - unprimed for primes in cycle.primes.values()])


def minicons_causal(scorer: IncrementalLMScorer, sentences: Sequence[str]) -> list[float]:
    starts = [sentence.partition(" ever ")[0] for sentence in sentences]  # what follows cannot matter
    options = {"bos_token": True, "base_two": True, "reduction": lambda scores: -scores.sum().item()}
    return [
        bits
        for batch in in_batches(starts)
        for bits in scorer.conditional_score(batch, ["ever"] * len(batch), **options)
    ]


def minicons_masked(scorer: MaskedLMScorer, sentences: Sequence[str]) -> np.ndarray:
    ever = scorer.tokenizer.convert_tokens_to_ids("ever")
    # A placeholder, because minicons would take the start of "every" for the blank.
    queries = [(sentence.replace(" ever ", " blankword "), "blankword") for sentence in sentences]
    return -np.concatenate([scorer.cloze_distribution(batch)[:, ever] for batch in in_batches(queries)]) / np.log(2)


def compare(task: str, model: str, theirs: Callable[[], object], ours: Callable[[], object]) -> dict[str, object]:
    (slow, expected), (fast, scores) = timed(theirs), timed(ours)
    np.testing.assert_allclose(scores, expected, rtol=0, atol=0.002)
    times = {"minicons seconds": slow, "asrlib seconds": fast, "times as fast": slow / fast}
    return {"task": task, "model": model} | times | {"largest difference": float(np.abs(scores - expected).max())}


def main() -> None:
    transformers.logging.set_verbosity_error()
    gpt2, bert = (asrlib.load_subject(model, "cpu") for model in (GPT2, BERT))
    causal, masked = IncrementalLMScorer(GPT2, "cpu"), MaskedLMScorer(BERT, "cpu")
    table = own_sentences(ITEMS)
    sentences, task = table["sentence"].tolist(), f"{len(table)} NPI sentences"

    def surprisal(subject: Subject) -> np.ndarray:
        return asrlib.score_sentences(subject, table, store=False)["surprisal_bits"].to_numpy()

    def cycle() -> np.ndarray:
        return asrlib.run_priming(gpt2, cycles=1, store=False)["log2_ratio"].to_numpy()

    # So that every model's weights have been read from disk.
    minicons_causal(causal, sentences[:1])
    minicons_masked(masked, sentences[:1])
    record(
        [
            compare("a priming cycle", GPT2, lambda: minicons_cycle(causal, gpt2), cycle),
            compare(task, GPT2, lambda: minicons_causal(causal, sentences), lambda: surprisal(gpt2)),
            compare(task, BERT, lambda: minicons_masked(masked, sentences), lambda: surprisal(bert)),
        ]
    )


if __name__ == "__main__":
    main()
