"""Mistral's byte-level tokenizer, Tekken. Some of its checkpoints hold Llama 3's rule for splitting a text."""

from __future__ import annotations

import copy
import json
from typing import TYPE_CHECKING

from tokenizers import Regex, pre_tokenizers

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_MODEL_TYPES = ("mistral", "ministral", "mixtral", "pixtral", "voxtral")  # how their names begin
_LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_LEAD, _UPPER, _LOWER = r"[^\r\n\p{L}\p{N}]?", r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_TEKKEN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+|{_LEAD}{_UPPER}+{_LOWER}*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def with_own_split(tokenizer: PreTrainedTokenizerBase, model_type: str) -> PreTrainedTokenizerBase:
    """A mended copy of a Tekken that splits as Llama 3 does. Any other tokenizer comes back as it is."""
    if not (model_type.startswith(_MODEL_TYPES) and _splits_as_llama_3(tokenizer)):
        return tokenizer
    if "100" in tokenizer.get_vocab():  # a vocabulary that was learnt under that rule: Tekken's has single digits only
        return tokenizer
    mended = copy.deepcopy(tokenizer)
    mended.backend_tokenizer.pre_tokenizer[0] = pre_tokenizers.Split(Regex(_TEKKEN), "isolated")
    mended.split_was_mended = True
    return mended


def was_mended(tokenizer: PreTrainedTokenizerBase) -> bool:
    return getattr(tokenizer, "split_was_mended", False)


def _splits_as_llama_3(tokenizer: PreTrainedTokenizerBase) -> bool:
    steps = tokenizer.backend_tokenizer.pre_tokenizer if tokenizer.is_fast else None
    if not isinstance(steps, pre_tokenizers.Sequence):
        return False
    return json.loads(steps[0].__getstate__()).get("pattern") == {"Regex": _LLAMA_3}
