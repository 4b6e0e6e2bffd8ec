"""The thesis's own way to score a cycle, as we reconstruct it from its archive."""

import time

import numpy as np
import torch
import transformers

from asrlib.stimuli.vocabulary import pause_id
from asrlib.subjects.network import NetworkSubject
from studies.readout import example_cycle


@torch.inference_mode()
def original_procedure(subject: NetworkSubject) -> tuple[float, np.ndarray]:
    """Seconds for one cycle of 24 batches of 16 sequences, with a softmax at every position, and its log2 ratios."""
    loader = transformers.AutoModelForMaskedLM if subject.family == "masked" else transformers.AutoModelForCausalLM
    model = loader.from_pretrained(subject.checkpoint.model).to(subject.model.device).eval()
    cycle, pause = example_cycle(subject, seed=0), pause_id(subject.tokenizer, ".")

    def batch(before: list[int], pattern: str, known: int) -> np.ndarray:
        """The log2 probability of the next token of the pattern's 16 probes, after their first `known`."""
        probes = cycle.probes[pattern]
        framed = [
            subject.framing.frame((*before, *p[:known]), to_come=1, pause=pause, protocol="thesis") for p in probes
        ]
        ids = torch.tensor([reading.ids for reading in framed], device=model.device)
        probabilities = model(ids).logits.softmax(-1)[:, framed[0].position].cpu().numpy()
        return np.log2(probabilities[range(len(probes)), [probe[known] for probe in probes]])

    def log2_probes(before: list[int]) -> np.ndarray:
        """Six batches, one for each probability column of the archive: B after A serves three patterns."""
        a_after_a, b_after_a = batch(before, "AAB", 1), batch(before, "ABA", 1)
        return np.concatenate(
            [(a_after_a if pattern == "AAB" else b_after_a) + batch(before, pattern, 2) for pattern in cycle.probes]
        )

    model(torch.tensor([[pause] * 8], device=model.device))  # reads the weights from disk
    start = time.perf_counter()
    unprimed = log2_probes([])
    sequences = ([token for prime in primes for token in (*prime, pause)] for primes in cycle.primes.values())
    ratios = [log2_probes(sequence) - unprimed for sequence in sequences]
    return time.perf_counter() - start, np.concatenate(ratios)
