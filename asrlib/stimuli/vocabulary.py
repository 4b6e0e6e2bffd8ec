"""Which token ids may be drawn as stimuli, and which is the pause."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from asrlib.errors import UserError
from asrlib.files.fingerprints import fingerprint

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

VOCABULARIES = ("unreserved", "all", "words")

# Slots kept free for later use. They were never trained, so a model can hardly tell them apart.
_RESERVED = re.compile(r"\[unused\d+\]|<unused\d+>|<extra_id_\d+>|<\|?reserved[\w|]*>|madeupword\d+")


def special_ids(tokenizer: PreTrainedTokenizerBase) -> set[int]:
    added = {index for index, token in tokenizer.added_tokens_decoder.items() if token.special}
    return added | set(tokenizer.all_special_ids)


def pause_id(tokenizer: PreTrainedTokenizerBase, pause: str) -> int:
    """The vocabulary entry spelt like `pause` (so `.`, not `▁.`), or else the one token that the text becomes."""
    entry = tokenizer.convert_tokens_to_ids(pause)
    known = entry is not None and entry != tokenizer.unk_token_id
    ids = [entry] if known else tokenizer.encode(pause, add_special_tokens=False)
    if len(ids) != 1 or ids[0] in special_ids(tokenizer):
        raise UserError(f"The pause {pause!r} is not one ordinary token of this model. Choose another, such as ','.")
    return ids[0]


def word_space(tokenizer: PreTrainedTokenizerBase) -> str:
    """What to put before a text, so that its first word is the tokens that it is within a text.

    That is a space, or nothing for a tokenizer that adds one to every text, even to one that has it, as Llama 2's does.
    """
    bare, spaced, both = tokenizer(["a", " a", "a a"], add_special_tokens=False)["input_ids"]
    return "" if bare + bare == both != bare + spaced else " "


def word_tokens(tokenizer: PreTrainedTokenizerBase, words: Sequence[str]) -> list[list[int]]:
    """The tokens of each word within a text, after a space. A word such as "[MASK]" is text."""
    if not words:
        return []
    space = word_space(tokenizer)
    return tokenizer([space + word for word in words], add_special_tokens=False, split_special_tokens=True)["input_ids"]


def drawable_ids(tokenizer: PreTrainedTokenizerBase, vocabulary: str, *, pause: int, embeddings: int) -> np.ndarray:
    """The sorted ids of a vocabulary, without special tokens, the pause and ids that the model lacks."""
    barred = special_ids(tokenizer) | {pause}
    entries = {index: text for text, index in tokenizer.get_vocab().items() if index < embeddings}
    ids = sorted(entries.keys() - barred)
    if vocabulary == "unreserved":
        ids = [index for index in ids if not _RESERVED.fullmatch(entries[index])]
    elif vocabulary == "words":
        ids = _whole_words(tokenizer, ids)
    return np.array(ids, dtype=np.int64)


def _whole_words(tokenizer: PreTrainedTokenizerBase, ids: list[int]) -> list[int]:
    """Tokens of two or more letters that are how the tokenizer writes those letters as a word of their own."""
    texts = [text.strip() for text in tokenizer.batch_decode([[index] for index in ids])]
    return [
        index
        for index, text, encoded in zip(ids, texts, word_tokens(tokenizer, texts), strict=True)
        if len(text) > 1 and text.isalpha() and encoded == [index]
    ]


def tokenizer_fingerprint(tokenizer: PreTrainedTokenizerBase) -> str:
    """Equal for tokenizers whose ids mean the same, such as those of BERT-base and BERT-large."""
    special = special_ids(tokenizer)
    return fingerprint({text: index for text, index in tokenizer.get_vocab().items() if index not in special})


def token_text(tokenizer: PreTrainedTokenizerBase, token: int) -> str:
    """One token as a word. Where it is a space or part of a character, that is its entry in the vocabulary."""
    text = tokenizer.decode([token]).strip()
    readable = len(text.split()) == 1 and text.isprintable() and "\N{REPLACEMENT CHARACTER}" not in text
    return text if readable else tokenizer.convert_ids_to_tokens(token)
