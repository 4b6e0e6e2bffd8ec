"""Tells the tokens that open and close a chat's turns from those that stand between plain texts."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# In the order of preference: a vocabulary that has a token for a text's start was trained with it.
_TEXT_MARKERS = (
    *("<|begin_of_text|>", "<|startoftext|>", "<bos>", "<s>"),
    *("<|endoftext|>", "<|end_of_text|>", "<eos>", "</s>"),
)
_ROLE_MARKERS = (
    "<|im_start|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<start_of_turn>",
    "<end_of_turn>",
)  # even with no template
_CHAT = [{"role": role, "content": "a"} for role in ("user", "assistant", "user")]


def role_markers(tokenizer: PreTrainedTokenizerBase) -> set[int]:
    """The added tokens that the tokenizer's chat template writes in every turn."""
    chat = ""
    with suppress(Exception):  # most tokenizers have no template, and a template may raise anything
        chat = tokenizer.apply_chat_template(_CHAT, tokenize=False)
    return {
        index
        for text, index in tokenizer.get_added_vocab().items()
        if text in _ROLE_MARKERS or (chat.count(text) >= len(_CHAT) and text not in _TEXT_MARKERS)
    }


def text_marker(tokenizer: PreTrainedTokenizerBase) -> int | None:
    """The token that came before a plain text when the model was pre-trained."""
    added = tokenizer.get_added_vocab()
    return next((added[text] for text in _TEXT_MARKERS if text in added), None)
