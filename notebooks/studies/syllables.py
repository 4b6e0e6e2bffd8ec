"""A tokenizer of nonsense syllables, for the subjects that never meet a language."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from tokenizers import Tokenizer, models, pre_tokenizers

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerFast

START, PAUSE, FIRST_SYLLABLE = 0, 2, 3
TOKENS = ["<s>", "</s>", ".", *map("".join, product("bdfgklmnptvw", "aeiou", "mnrs"))]


def syllable_tokenizer() -> PreTrainedTokenizerFast:
    from transformers import PreTrainedTokenizerFast

    backend = Tokenizer(models.WordLevel({token: index for index, token in enumerate(TOKENS)}, unk_token="</s>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>", eos_token="</s>", unk_token="</s>")
