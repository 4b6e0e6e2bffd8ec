"""What every model family shares: run each distinct input once, in batches, and read it only where asked."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from asrlib.errors import UserError
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.rows import Reading, Row, Tokens, batches, plain_rows


class Spots(NamedTuple):
    """The places of a batch that are read."""

    rows: torch.Tensor  # [spots]
    columns: torch.Tensor  # [spots]


class _Budget(NamedTuple):
    batch_tokens: int
    chunk_operations: int  # about five seconds' worth; counted, not timed, so that a run always batches alike


_CPU, _GPU = _Budget(1152, 600 * 10**9), _Budget(16384, 50 * 10**12)


class Subject(ABC):
    """A language model with its tokenizer. A family says how to frame a context, and how to run a batch."""

    family: ClassVar[str]

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, checkpoint: Checkpoint) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        budget = _CPU if model.device.type == "cpu" else _GPU
        self.batch_tokens = budget.batch_tokens
        affordable = budget.chunk_operations // (2 * model.num_parameters())
        self.chunk_tokens = min(affordable, 8 * budget.batch_tokens)  # scored between two writes to the store
        self.loaded_weights = self.weights_fingerprint()

    def __repr__(self) -> str:
        return f"<{self.family} subject {self.checkpoint.model} on {self.model.device}>"

    @abstractmethod
    def frame(self, context: Tokens, *, to_come: int, pause: int, protocol: str) -> Reading:
        """What to feed the model for the token after `context`, when its tri-gram has `to_come` tokens to come."""

    @abstractmethod
    def frame_span(self, sentence: Tokens, span: range, *, bos: bool) -> list[Reading | None]:
        """What to feed the model for each token of a span of the sentence. None where nothing can predict it."""

    def rows(self, readings: Sequence[Reading]) -> list[Row]:
        """The rows of model input that answer the readings between them."""
        return plain_rows(readings)

    def path(self, readings: Sequence[Reading]) -> str:
        """The name of the method that scores these readings, for the record."""
        return "plain"

    def logits(self, ids: torch.Tensor, batch: Sequence[Row], spots: Spots) -> torch.Tensor:
        """[rows, width] ids → [spots, vocabulary] logits."""
        return self.run_narrowed(spots, input_ids=ids)

    def narrowing_point(self) -> torch.nn.Module | None:
        """The first module from which on each position is computed by itself."""
        return self.model.get_output_embeddings()

    @property
    def embeddings(self) -> int:
        return self.model.config.get_text_config().vocab_size

    @property
    def max_length(self) -> float:
        config = self.model.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None) or -1
        return positions if positions > 0 else math.inf

    def special(self, *roles: str) -> int:
        """The id of the first of these special tokens ("bos", "mask", ...) that the tokenizer has."""
        for role in roles:
            if (index := getattr(self.tokenizer, f"{role}_token_id")) is not None:
                return index
        raise UserError(f"The tokenizer of {self.checkpoint.model} has no {' or '.join(roles)} token, which is needed.")

    def weights_fingerprint(self) -> str:
        """A digest of the parameters as they are now, whatever their names and however they are tied."""
        digests = {
            hashlib.sha256(parameter.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data).digest()
            for parameter in self.model.parameters()
        }
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]

    def check_length(self, length: int) -> None:
        if length > self.max_length:
            raise UserError(
                f"The input is {length:,} tokens long, but the context of {self.checkpoint.model} holds "
                f"{self.max_length:,}. Use a shorter priming sequence."
            )

    def check_ids(self, ids: set[int]) -> None:
        if outside := [index for index in ids if not 0 <= index < self.embeddings]:
            raise UserError(
                f"Token id {min(outside)} is outside the vocabulary of {self.checkpoint.model} "
                f"(0 to {self.embeddings - 1})."
            )

    @torch.inference_mode()
    def log2_probabilities(
        self, readings: Sequence[Reading], tokens: Sequence[int], groups: Sequence[Tokens] = ()
    ) -> np.ndarray:
        """The log2 probability of each token at its reading. A negative token is an index into `groups` of tokens."""
        asked: dict[Reading, list[int]] = {}
        for index, reading in enumerate(readings):
            asked.setdefault(reading, []).append(index)
        self.check_length(max(len(reading.ids) for reading in asked))
        rows = self.rows(list(asked))
        self.check_ids(set(tokens).difference(range(-len(groups), 0)).union(*(row.ids for row in rows)))
        members = [torch.tensor(group, device=self.model.device) for group in groups]

        order: list[int] = []
        parts = []
        for batch, table in self._log_probabilities(rows):
            answers = [(spot, index) for spot, (_, _, reading) in enumerate(_reads(batch)) for index in asked[reading]]
            spots, targets = self._tensor([(spot, tokens[index]) for spot, index in answers]).T
            if members:
                table = torch.cat([table, *(table[:, group].logsumexp(-1, keepdim=True) for group in members)], dim=-1)
            parts.append(table[spots, targets])
            order += [index for _, index in answers]
        result = np.empty(len(tokens))
        result[order] = torch.cat(parts).cpu().double().numpy() / math.log(2)
        if np.isnan(result).any():
            raise UserError(f"{self.checkpoint.model} gave no number (NaN) in {self.checkpoint.dtype}.")
        return result

    def run_narrowed(self, spots: Spots, input_ids: torch.Tensor, **inputs: object) -> torch.Tensor:
        """The model's own forward pass, with every position but the spots dropped at the narrowing point."""
        narrowed = False

        def narrow(_: torch.nn.Module, hidden: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
            nonlocal narrowed
            # Some architectures reach their head with the positions padded, merged or in another order.
            narrowed = bool(hidden) and all(states.shape[:-1] == input_ids.shape for states in hidden)
            return tuple(states[spots][None] for states in hidden) if narrowed else hidden  # [1, spots, size]

        point = self.narrowing_point() or torch.nn.Identity()
        with point.register_forward_pre_hook(narrow):
            logits = self.model(input_ids=input_ids, **inputs).logits
        # Some heads multiply by the module's weights and never call it.
        return logits[0] if narrowed else logits[spots]

    def _log_probabilities(self, rows: Sequence[Row]) -> Iterator[tuple[Sequence[Row], torch.Tensor]]:
        """Each batch with its [spots, vocabulary] table. Running out of memory halves this batch and all later ones."""
        waiting = deque(batches(rows, self.batch_tokens))
        while waiting:
            try:
                table = self._run_batch(waiting[0])
            except torch.OutOfMemoryError as error:
                rows_at_once, width = len(waiting[0]), len(waiting[0][0].ids)
                if rows_at_once == 1:
                    raise UserError(
                        f"One input of {width:,} tokens does not fit beside {self.checkpoint.model} in the memory of "
                        f"{self.model.device}. Try the dtype bfloat16, or another device."
                    ) from error
                self.batch_tokens = rows_at_once // 2 * width
                waiting = deque(batches([row for batch in waiting for row in batch], self.batch_tokens))
            else:
                yield waiting.popleft(), table

    def _run_batch(self, batch: Sequence[Row]) -> torch.Tensor:
        width = len(batch[0].ids)
        ids = self._tensor([row.ids + row.ids[-1:] * (width - len(row.ids)) for row in batch])
        spots = Spots(*self._tensor([(row, column) for row, column, _ in _reads(batch)]).T)
        logits = self.logits(ids, batch, spots).float().contiguous()
        return torch.log_softmax(logits, -1, out=logits)  # in place, as this is the largest tensor of the batch

    def _tensor(self, values: Sequence[Sequence[int]]) -> torch.Tensor:
        return torch.tensor(values, device=self.model.device)


def _reads(batch: Sequence[Row]) -> Iterator[tuple[int, int, Reading]]:
    return ((index, column, reading) for index, row in enumerate(batch) for reading, column in row.reads)
