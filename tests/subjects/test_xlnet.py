import math

import numpy as np
import pytest
import torch

import asrlib
from asrlib.analysis.normalization import LOG_PROBABILITIES
from asrlib.subjects.checkpoint import name_checkpoint
from asrlib.subjects.loading import load_outline
from asrlib.subjects.rows import Reading

PRIMES, PROBES = [[20, 21, 20], [22, 23, 22]], [[30, 31, 30], [30, 30, 31], [32, 31, 31]]


@torch.no_grad()
def plain(subject, before, probe, known, protocol):
    """One forward pass. Under `corrected` the whole probe and its ending are in the input, hidden by the mask."""
    token = subject.tokenizer.convert_tokens_to_ids
    padding = subject.tokenizer.encode(subject.checkpoint.padding, add_special_tokens=False)
    if protocol == "thesis":
        ids = [*padding, token("▁"), *before, *probe[:known], *token(["<mask>", "<sep>", "<cls>"])]
        logits = subject.model(torch.tensor([ids])).logits[0, -3]
    else:
        ids = [*padding, *before, *probe, *token([".", "<sep>", "<cls>"])]
        target = len(padding) + len(before) + known
        hidden, selected = torch.zeros(1, len(ids), len(ids)), torch.zeros(1, 1, len(ids))
        hidden[:, :, target:] = selected[:, :, target] = 1
        logits = subject.model(torch.tensor([ids]), perm_mask=hidden, target_mapping=selected).logits[0, 0]
    return logits.log_softmax(-1)[probe[known]].item() / math.log(2)


@pytest.mark.parametrize("padding", ["", "bas bat dis ."])
@pytest.mark.parametrize("protocol", ["thesis", "corrected"])
def test_xlnet_gives_its_plain_numbers(tiny_folder, protocol, padding):
    subject = asrlib.load_subject(tiny_folder("xlnet"), "cpu", padding=padding)
    sequence = [token for prime in PRIMES for token in (*prime, 7)]
    expected = [[plain(subject, before, p, n, protocol) for before in (sequence, []) for n in (1, 2)] for p in PROBES]
    scores = asrlib.score_probes(subject, PRIMES, PROBES, protocol)
    np.testing.assert_allclose(scores[LOG_PROBABILITIES], expected, rtol=0, atol=0.002)


def test_the_hidden_target_cannot_influence_its_own_score(tiny):
    subject = tiny("xlnet")
    reading = subject.framing.frame((20, 21, 20, 7, 30), to_come=2, pause=7, protocol="corrected")

    def with_token_at(position):
        inputs = [(*reading.ids[:position], token, *reading.ids[position + 1 :]) for token in (31, 32, 33)]
        return subject.log2_probabilities([Reading(ids, reading.position) for ids in inputs], [31] * 3)

    assert np.ptp(with_token_at(reading.position)) < 1e-5
    assert np.ptp(with_token_at(reading.position - 1)) > 0.01


def test_an_outline_frames_an_input_without_weights(tiny, tiny_folder):
    outline = load_outline(name_checkpoint(tiny_folder("xlnet")))
    assert all(weights.is_meta for weights in outline.model.parameters())
    readings = [each.framing.frame_span((20, 21), range(2), bos=True) for each in (outline, tiny("xlnet"))]
    assert readings[0] == readings[1]
