"""What each family of models is fed, to learn the probability of a token."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from asrlib.errors import UserError
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.role_markers import role_markers, text_marker
from asrlib.subjects.rows import Reading, Tokens

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


class Framing(ABC):
    sees_ahead: ClassVar[bool] = False  # whether it is shown what follows a token
    predicts_next: ClassVar[bool] = False  # whether each position does, so that one input answers a whole text

    def __init__(self, tokenizer: PreTrainedTokenizerBase, checkpoint: Checkpoint) -> None:
        self.tokenizer, self.checkpoint = tokenizer, checkpoint

    @abstractmethod
    def frame(self, context: Tokens, *, to_come: int, pause: int, protocol: str) -> Reading:
        """For the token after `context`, when its string has `to_come` tokens to come."""

    @abstractmethod
    def frame_span(self, sentence: Tokens, span: range, *, bos: bool) -> list[Reading | None]:
        """For each token of a span of the sentence. None where nothing can predict it."""

    def frame_spans(self, sentence: Tokens, spans: Sequence[range], *, bos: bool) -> list[list[Reading | None]]:
        return [self.frame_span(sentence, span, bos=bos) for span in spans]

    def added(self, *, bos: bool) -> int:
        """How much of the context goes to tokens beside a text."""
        return 0

    def special(self, *roles: str) -> int:
        """The id of the first of these special tokens ("bos", "mask", ...) that the tokenizer has."""
        for role in roles:
            if (index := getattr(self.tokenizer, f"{role}_token_id")) is not None:
                return index
        raise UserError(f"The tokenizer of {self.checkpoint.model} has no {' or '.join(roles)} token, which is needed.")


class LeftToRight(Framing):
    predicts_next = True

    def __init__(self, tokenizer: PreTrainedTokenizerBase, checkpoint: Checkpoint, *, shares: bool = True) -> None:
        """Without `shares`, later tokens may change an output, so each span gets an input that ends with it."""
        super().__init__(tokenizer, checkpoint)
        self.shares = shares

    @property
    def start(self) -> Tokens:
        """What the tokenizer itself puts before a text, or else its start or end token, but no chat's role marker."""
        return self._plain_start if self.names_role_marker else self.prepended or (self.special("bos", "eos"),)

    @property
    def names_role_marker(self) -> bool:
        """Whether the tokenizer would start a text with one. A model expects a role after it, and no plain text."""
        return bool(self._role_markers) and not self._role_markers.isdisjoint(self.prepended or self.named[:1])

    @property
    def named(self) -> Tokens:
        """The start token and the end token, as far as the tokenizer has them."""
        return tuple(index for index in (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id) if index is not None)

    @cached_property
    def prepended(self) -> Tokens:
        framed, bare = (self.tokenizer.encode("a", add_special_tokens=added) for added in (True, False))
        return tuple(framed[: framed.index(bare[0])]) if bare else ()

    @cached_property
    def _role_markers(self) -> set[int]:
        return role_markers(self.tokenizer)

    @cached_property
    def _plain_start(self) -> Tokens:
        if (index := text_marker(self.tokenizer)) is None:
            raise UserError(
                f"The tokenizer of {self.checkpoint.model} starts a text with a marker of a chat's turns, and has no "
                "known token for the start of plain text. Use the base model, or save a copy with another `bos_token`."
            )
        return (index,)

    def added(self, *, bos: bool) -> int:
        return len(self.start) if bos else 0

    def frame(self, context: Tokens, *, to_come: int, pause: int, protocol: str) -> Reading:
        # The thesis reads at the end token, and so gets the prediction for the token after that one.
        ids = (*context, self.special("eos")) if protocol == "thesis" else (*self.start, *context)
        return Reading(ids, len(ids) - 1)

    def frame_span(self, sentence: Tokens, span: range, *, bos: bool) -> list[Reading | None]:
        start = self.start if bos else ()
        ids = (*start, *sentence[: span.stop - 1])
        return [Reading(ids, len(start) + index - 1) if start or index else None for index in span]

    def frame_spans(self, sentence: Tokens, spans: Sequence[range], *, bos: bool) -> list[list[Reading | None]]:
        if not spans or not self.shares:
            return super().frame_spans(sentence, spans, bos=bos)
        first = min(span.start for span in spans)  # one input serves them all
        readings = self.frame_span(sentence, range(first, max(span.stop for span in spans)), bos=bos)
        return [readings[span.start - first : span.stop - first] for span in spans]


class Masking(Framing):
    sees_ahead = True

    def added(self, *, bos: bool) -> int:
        return 2

    def frame(self, context: Tokens, *, to_come: int, pause: int, protocol: str) -> Reading:
        mask = self.special("mask")
        # A mask just before the separator asks for the sentence's final punctuation, so `corrected` supplies it.
        gap = (mask,) if protocol == "thesis" else (*[mask] * to_come, pause)
        return Reading((self.special("cls", "bos"), *context, *gap, self.special("sep", "eos")), len(context) + 1)

    def frame_span(self, sentence: Tokens, span: range, *, bos: bool) -> list[Reading | None]:
        # A later piece of the span would give the present one away, so it is masked too.
        start, mask, end = self.special("cls", "bos"), self.special("mask"), self.special("sep", "eos")
        return [
            Reading((start, *sentence[:index], *[mask] * (span.stop - index), *sentence[span.stop :], end), index + 1)
            for index in span
        ]


class HiddenTarget(Framing):
    """XLNet's. An input that is read at its last token hides that token. The thesis reads an earlier one, unhidden."""

    def frame(self, context: Tokens, *, to_come: int, pause: int, protocol: str) -> Reading:
        if protocol == "thesis":
            ids = (*self.padding, self._word_start, *context, self.special("mask"))
            return Reading((*ids, self.special("sep"), self.special("cls")), len(ids) - 1)
        if not (context or self.padding):  # with nothing else to attend to, it would attend to the hidden token
            raise UserError(
                "XLNet cannot predict a first word from nothing. Give it a padding text (`--padding`), or score from "
                "the second word on (`--from-position 2`)."
            )
        # What follows the target would be hidden along with it, so it is left off.
        ids = (*self.padding, *context, self.special("mask"))
        return Reading(ids, len(ids) - 1)

    def frame_span(self, sentence: Tokens, span: range, *, bos: bool) -> list[Reading | None]:
        return [
            self.frame(sentence[:index], to_come=1, pause=0, protocol="corrected") if index or self.padding else None
            for index in span
        ]

    @cached_property
    def padding(self) -> Tokens:
        return tuple(self.tokenizer.encode(self.checkpoint.padding, add_special_tokens=False))

    @cached_property
    def _word_start(self) -> int:
        if (index := self.tokenizer.get_vocab().get("▁")) is None:
            raise UserError(f"The tokenizer of {self.checkpoint.model} has no '▁', which the thesis protocol needs.")
        return index
