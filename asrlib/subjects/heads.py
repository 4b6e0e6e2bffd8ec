"""How to take attention heads out."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import torch
from transformers import PreTrainedModel

from asrlib.errors import UserError
from asrlib.subjects.devices import device_of, upload
from asrlib.subjects.exactness import as_for_scoring

Head = tuple[int, int]  # layer, head

# The module of each layer that mixes the heads' outputs, whose input is therefore those outputs side by side.
_MIXERS = ("attn.c_proj", "self_attn.o_proj", "self_attn.out_proj", "attention.dense")
_REFERENCE_SHAPE = (8, 64)  # the random tokens over which a head's mean output is taken


def ablate(network: PreTrainedModel, heads: Sequence[Head]) -> None:
    """Hold each head's output at its mean over random tokens. Unlike zero, that keeps later layers in their range."""
    held(network, heads, mean_outputs(network))


def held(network: PreTrainedModel, heads: Sequence[Head], means: Sequence[torch.Tensor]) -> ExitStack:
    """Holds these heads at their `mean_outputs`, until the result is closed."""
    mixers, count = mixers_of(network), network.config.num_attention_heads
    if absent := [f"{layer}.{head}" for layer, head in heads if not (0 <= layer < len(mixers) and 0 <= head < count)]:
        raise UserError(f"There is no head {absent[0]} in {len(mixers)} layers of {count} heads, counted from 0.")
    hooks = ExitStack()
    for layer, mean in enumerate(means):
        if any(chosen := [(layer, head) in heads for head in range(count)]):
            hold = partial(_hold, upload(np.repeat(chosen, len(mean) // count), mean.device).bool(), mean)
            hooks.enter_context(mixers[layer].register_forward_pre_hook(hold))
    return hooks


def _hold(columns: torch.Tensor, mean: torch.Tensor, _: object, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
    (outputs,) = inputs  # on any device and in any dtype, as the model may have moved since
    return (torch.where(columns.to(outputs.device), mean.to(outputs), outputs),)


def mean_outputs(network: PreTrainedModel) -> list[torch.Tensor]:
    means: list[torch.Tensor] = []
    ids = np.random.RandomState(0).randint(network.config.vocab_size, size=_REFERENCE_SHAPE)
    with ExitStack() as hooks, as_for_scoring(network, device := device_of(network)):
        for mixer in mixers_of(network):
            hooks.enter_context(mixer.register_forward_pre_hook(lambda _, inputs: means.append(inputs[0].mean((0, 1)))))
        network.base_model(upload(ids, device), use_cache=False)
    return means


def mixers_of(network: PreTrainedModel) -> list[torch.nn.Module]:
    mixers = [module for name, module in network.named_modules() if name.endswith(_MIXERS)]
    if not mixers or len(mixers) != network.config.num_hidden_layers:
        raise UserError(
            f"The heads of a {network.config.model_type} model cannot be told apart here. Use a causal model built "
            "like GPT-2, GPT-NeoX, OPT or Llama."
        )
    return mixers
