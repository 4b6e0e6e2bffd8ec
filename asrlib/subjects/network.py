"""A torch network as a subject: run each distinct input once, in batches, and read it only where asked."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from asrlib.errors import UserError
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.exactness import as_for_scoring
from asrlib.subjects.framing import Framing
from asrlib.subjects.memory import is_out_of_memory
from asrlib.subjects.protocol import Effort, TokenSet, check_length
from asrlib.subjects.rows import Reading, Row, batches, plain_rows
from asrlib.subjects.state import LoadedState


class Spots(NamedTuple):
    """The places of a batch that are read."""

    rows: torch.Tensor  # [spots]
    columns: torch.Tensor  # [spots]


class _Budget(NamedTuple):
    batch_tokens: int
    chunk_operations: int  # about five seconds' worth; counted, not timed, so that a run always batches alike


_CPU, _GPU = _Budget(1152, 600 * 10**9), _Budget(16384, 50 * 10**12)
_LOGITS_AT_ONCE = 2**27  # half a gigabyte
_SPOTS_SUMMED_AT_ONCE = 32


class NetworkSubject(ABC):
    """A language model with its tokenizer. A family gives its framing, and says how to run a batch."""

    family: ClassVar[str]

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, checkpoint: Checkpoint) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.checkpoint = checkpoint
        self.framing = self.make_framing()
        budget = _CPU if model.device.type == "cpu" else _GPU
        self.batch_tokens = budget.batch_tokens
        affordable = budget.chunk_operations // (2 * model.num_parameters())
        self.chunk_tokens = min(affordable, 8 * budget.batch_tokens)  # scored between two writes to the store
        self.state = LoadedState(model, tokenizer, checkpoint, self._fixed_output)

    def __repr__(self) -> str:
        return f"<{self.family} subject {self.checkpoint.model} on {self.model.device}>"

    @abstractmethod
    def make_framing(self) -> Framing: ...

    def effort(self, readings: Sequence[Reading]) -> Effort:
        return Effort(self.path(readings), sum(len(row.ids) for row in self.rows(readings)))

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
    def device(self) -> str:
        return str(self.model.device)

    @property
    def embeddings(self) -> int:
        return self.model.config.get_text_config().vocab_size

    @property
    def max_length(self) -> float:
        config = self.model.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None) or -1
        return positions if positions > 0 else math.inf

    def identity(self) -> tuple[Checkpoint, str] | None:
        return self.state.identity()

    @property
    def loaded_weights(self) -> str:
        return self.state.weights

    def _fixed_output(self) -> torch.Tensor:
        ids = tuple(np.linspace(0, self.embeddings - 1, int(min(12, self.max_length)) + 2, dtype=int)[1:-1].tolist())
        with as_for_scoring(self.model, self.model.device):
            return self._run_batch(plain_rows([Reading(ids, max(0, len(ids) - 2))]))

    @contextmanager
    def in_float64(self) -> Iterator[None]:
        """On the CPU, to measure the rounding of a float32 model."""
        device = self.model.device
        try:
            self.model.to("cpu").double()
            yield
        finally:
            self.model.float().to(device)

    def check_ids(self, ids: set[int]) -> None:
        if outside := [index for index in ids if not 0 <= index < self.embeddings]:
            raise UserError(
                f"Token id {min(outside)} is outside the vocabulary of {self.checkpoint.model} "
                f"(0 to {self.embeddings - 1})."
            )

    def log2_probabilities(
        self, readings: Sequence[Reading], tokens: Sequence[int], sets: Sequence[TokenSet] = ()
    ) -> np.ndarray:
        asked: dict[Reading, list[int]] = {}
        for index, reading in enumerate(readings):
            asked.setdefault(reading, []).append(index)
        check_length(self, max(len(reading.ids) for reading in asked))
        rows = self.rows(list(asked))
        self.check_ids(set(tokens).difference(range(-len(sets), 0)).union(*(row.ids for row in rows)))
        members = [None if each is None else self._tensor([each])[0] for each in sets]

        order: list[int] = []
        parts = []
        with as_for_scoring(self.model, self.model.device):
            for batch, table in self._log_probabilities(rows):
                answers = [
                    (spot, index) for spot, (*_, reading) in enumerate(_reads(batch)) for index in asked[reading]
                ]
                spots, targets = self._tensor([(spot, tokens[index]) for spot, index in answers]).T
                values = table[spots, targets.clamp(min=0)]
                if members:
                    values = torch.where(targets < 0, _of_sets(table, members)[spots, targets.clamp(max=0)], values)
                parts.append(values)
                order += [index for _, index in answers]
                del table  # before the next one is made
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
            logits = self.model(input_ids=input_ids, return_dict=True, **inputs).logits
        if not narrowed and logits.shape[:2] != input_ids.shape:
            raise UserError(f"{self.checkpoint.model} adds positions of its own to the input, as a tuned prompt does.")
        # Some heads multiply by the module's weights and never call it.
        return logits[0] if narrowed else logits[spots]

    def _log_probabilities(self, rows: Sequence[Row]) -> Iterator[tuple[Sequence[Row], torch.Tensor]]:
        """Each batch with its [spots, vocabulary] table. Running out of memory halves this batch and all later ones."""
        reads = max(1, _LOGITS_AT_ONCE // self.embeddings)
        waiting = deque(batches(rows, self.batch_tokens, reads))
        while waiting:
            try:
                yield waiting[0], self._run_batch(waiting[0])
                waiting.popleft()
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                rows_at_once, width = len(waiting[0]), len(waiting[0][0].ids)
                if rows_at_once == 1:
                    raise UserError(
                        f"One input of {width:,} tokens does not fit beside {self.checkpoint.model} in the memory of "
                        f"{self.model.device}. Try the dtype bfloat16, or another device."
                    ) from error
                self.batch_tokens = rows_at_once // 2 * width
                waiting = deque(batches([row for batch in waiting for row in batch], self.batch_tokens, reads))

    def _run_batch(self, batch: Sequence[Row]) -> torch.Tensor:
        width = len(batch[0].ids)
        ids = self._tensor([row.ids + row.ids[-1:] * (width - len(row.ids)) for row in batch])
        spots = Spots(*self._tensor([(row, column) for row, column, _ in _reads(batch)]).T)
        logits = self.logits(ids, batch, spots)
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32)).contiguous()
        return torch.log_softmax(logits, -1, out=logits)  # in place, as this is the largest tensor of the batch

    def _tensor(self, values: Sequence[Sequence[int]]) -> torch.Tensor:
        return torch.tensor(values, device=self.model.device)


def _reads(batch: Sequence[Row]) -> Iterator[tuple[int, int, Reading]]:
    return ((index, column, reading) for index, row in enumerate(batch) for reading, column in row.reads)


def _of_sets(table: torch.Tensor, sets: Sequence[torch.Tensor | None]) -> torch.Tensor:
    """[spots, vocabulary] → [spots, sets], a few spots at a time, as each step copies what it reads."""

    def of(rows: torch.Tensor, members: torch.Tensor | None) -> torch.Tensor:
        return -torch.special.entr(rows.exp()).sum(-1) if members is None else rows[:, members].logsumexp(-1)

    parts = table.split(_SPOTS_SUMMED_AT_ONCE)
    return torch.cat([torch.stack([of(rows, members) for members in sets], -1) for rows in parts])
