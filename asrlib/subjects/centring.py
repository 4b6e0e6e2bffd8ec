"""Keeps float32's rounding out of Pythia's attention.

Its keys have a large part in common, so its attention's logits reach 100,000, where float32 has steps of 0.01. Taking
one key from all of them changes each query's logits by a constant, which the softmax ignores, and leaves them smaller.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import torch
    from transformers import Cache, PretrainedConfig, PreTrainedModel


def has_large_keys(config: PretrainedConfig) -> bool:
    return config.model_type == "gpt_neox"


def centre_keys(network: PreTrainedModel) -> None:
    if has_large_keys(network.config):
        for layer in network.base_model.layers:
            layer.attention.register_forward_pre_hook(_with_centring, with_kwargs=True)


def _with_centring(_: torch.nn.Module, given: tuple, options: dict[str, Any]) -> tuple[tuple, dict[str, Any]]:
    return given, options | {"layer_past": _Centring(options.get("layer_past"))}


class _Centring(NamedTuple):
    """Stands in for the cache, which is all that the keys pass between the rotary step and any attention kernel."""

    cache: Cache | None

    def update(self, keys: torch.Tensor, values: torch.Tensor, *place: object) -> tuple[torch.Tensor, torch.Tensor]:
        if self.cache is not None:
            keys, values = self.cache.update(keys, values, *place)
        return keys - keys[:, :, :1], values  # [rows, heads, positions, size]
