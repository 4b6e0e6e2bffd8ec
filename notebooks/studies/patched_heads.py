"""Gives each attention head, one at a time, the output that it had on another input."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import torch

from asrlib.errors import UserError
from asrlib.subjects.exactness import as_for_scoring
from asrlib.subjects.heads import mixers_of
from asrlib.subjects.network import NetworkSubject, Spots
from asrlib.subjects.rows import Reading, Row, Tokens


def last_outputs(subject: NetworkSubject, ids: Tokens) -> torch.Tensor:
    """[layers, heads, size]: what each head puts out at the last token."""
    network = subject.model
    outputs: list[torch.Tensor] = []
    with ExitStack() as hooks, as_for_scoring(network, network.device):
        for mixer in mixers_of(network):
            hooks.enter_context(mixer.register_forward_pre_hook(lambda _, inputs: outputs.append(inputs[0][0, -1])))
        network.base_model(torch.tensor([ids], device=network.device))
        return torch.stack(outputs).unflatten(-1, (network.config.num_attention_heads, -1))


def patched_log2(subject: NetworkSubject, ids: Tokens, sources: torch.Tensor, tokens: Sequence[int]) -> np.ndarray:
    """[sources, layers, heads, tokens]: the log2 probability of each token next, if that head had that source's output.

    `sources` is [sources, layers, heads, size]. The last token stands in a prefix tree once for each patch. Siblings do
    not see one another, so one pass serves them all.
    """
    if subject.path([Reading(ids, 0)]) != "tree":
        raise UserError(f"Heads are patched in a prefix tree, which {subject.checkpoint.model} cannot run.")
    network, trunk, shape = subject.model, len(ids) - 1, sources.shape[:3]
    columns = trunk + torch.arange(shape.numel(), device=network.device)
    tree = Row([*ids[:-1], *ids[-1:] * len(columns)], depths=[*range(trunk), *[trunk] * len(columns)])

    def patch(layer: int, _: object, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        outputs = inputs[0].unflatten(-1, sources.shape[2:]).clone()  # [1, width, heads, size]
        outputs[0, columns.view(shape)[:, layer], torch.arange(shape[2])] = sources[:, layer]
        return (outputs.flatten(-2),)

    with ExitStack() as hooks, as_for_scoring(network, network.device):
        for layer, mixer in enumerate(mixers_of(network)):
            hooks.enter_context(mixer.register_forward_pre_hook(partial(patch, layer)))
        row = torch.tensor([tree.ids], device=network.device)
        logits = subject.logits(row, [tree], Spots(torch.zeros_like(columns), columns))
        return (logits.float().log_softmax(-1)[:, list(tokens)] / math.log(2)).view(*shape, -1).cpu().numpy()
