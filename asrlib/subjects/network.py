"""A torch network as a subject: run each distinct input once, in batches, and read it only where asked."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import ClassVar, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from asrlib.errors import UserError
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.devices import device_of, is_dispatched, upload
from asrlib.subjects.exactness import as_for_scoring
from asrlib.subjects.framing import Framing
from asrlib.subjects.memory import is_out_of_memory
from asrlib.subjects.narrowing import Spots, in_parts, narrowed
from asrlib.subjects.protocol import Effort, TokenSet, check_length
from asrlib.subjects.rows import Reading, Row, batches, longest, plain_rows
from asrlib.subjects.state import LoadedState

# Given a [spots, vocabulary] table, the spots of some readings in it, and their numbers: what is wanted of each.
_Answer = Callable[[torch.Tensor, torch.Tensor, np.ndarray], torch.Tensor]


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
        budget = _CPU if self.device == "cpu" else _GPU
        self.batch_tokens = budget.batch_tokens
        affordable = budget.chunk_operations // (2 * model.num_parameters())
        # Scored between two writes to the store. With fewer, a large model would read all its weights for a few rows.
        self.chunk_tokens = min(max(affordable, 2 * budget.batch_tokens), 8 * budget.batch_tokens)
        self.state = LoadedState(model, tokenizer, checkpoint, self._fixed_output)

    def __repr__(self) -> str:
        return f"<{self.family} subject {self.checkpoint.model} on {self.device}>"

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

    def narrowing_point(self) -> torch.nn.Module:
        """The first module from which on each position is computed by itself."""
        return self.model.get_output_embeddings() or torch.nn.Identity()

    @property
    def device(self) -> str:
        return str(device_of(self.model))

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
        with as_for_scoring(self.model, device_of(self.model)):
            return next(self._tables(plain_rows([Reading(ids, max(0, len(ids) - 2))])))

    def rehearsed(self) -> Self:
        """Asks each kind of question once, so that a device which lacks an operation fails before any run."""
        readings = [Reading((0, 1, last), 2) for last in (2, 3)]
        self.log2_probabilities(readings, [-1, -2], [None, (0, 1)])
        self.likeliest(readings[:1], 2)
        return self

    @contextmanager
    def in_float64(self) -> Iterator[None]:
        """To measure the rounding of a float32 model. A device may have no float64, or no room for it."""
        home = None if is_dispatched(self.model) else self.model.device
        try:
            (self.model.cpu() if home else self.model).double()
            yield
        finally:
            self.model.float()
            if home:
                self.model.to(home)

    def check_ids(self, ids: set[int]) -> None:
        known = self.embeddings
        if outside := [index for index in ids if not 0 <= index < known]:
            raise UserError(
                f"Token id {min(outside)} is outside the vocabulary of {self.checkpoint.model} (0 to {known - 1})."
            )

    def log2_probabilities(
        self, readings: Sequence[Reading], tokens: Sequence[int], sets: Sequence[TokenSet] = ()
    ) -> np.ndarray:
        self.check_ids(set(tokens).difference(range(-len(sets), 0)))
        wanted, members = np.array(tokens), [None if each is None else self._tensor(each) for each in sets]

        def pick(table: torch.Tensor, spots: torch.Tensor, numbers: np.ndarray) -> torch.Tensor:
            targets = self._tensor(wanted[numbers])
            values = table[spots, targets.clamp(min=0)]
            if not members:
                return values
            return torch.where(targets < 0, _of_sets(table, members)[spots, targets.clamp(max=0)], values)

        return self._answers(readings, pick) / math.log(2)

    def likeliest(self, readings: Sequence[Reading], count: int) -> tuple[np.ndarray, np.ndarray]:
        def top(table: torch.Tensor, spots: torch.Tensor, _: np.ndarray) -> torch.Tensor:
            values, tokens = table.topk(count)
            return torch.stack([tokens.to(values.dtype), values], 1)[spots]  # float32 holds any id below 16 million

        answers = self._answers(readings, top)
        return answers[:, 0].astype(int), answers[:, 1] / math.log(2)

    def run_narrowed(self, spots: Spots, input_ids: torch.Tensor, **inputs: object) -> torch.Tensor:
        def forward() -> torch.Tensor:
            return self.model(input_ids=input_ids, return_dict=True, **inputs).logits

        return narrowed(self.narrowing_point(), spots, input_ids.shape, forward, self.checkpoint.model)

    def _answers(self, readings: Sequence[Reading], answer: _Answer) -> np.ndarray:
        """The host prepares each batch while the device runs the last, and fetches all their answers at the end."""
        check_length(self, longest(readings))
        rows = self.rows(readings)
        self.check_ids(set().union(*(row.ids for row in rows)))
        with as_for_scoring(self.model, device_of(self.model)):
            numbers, values = zip(*self._within_memory(rows, answer), strict=True)
            answers = torch.cat(values).cpu().double().numpy()
        if np.isnan(answers).any():
            raise UserError(f"{self.checkpoint.model} gave no number (NaN) in {self.checkpoint.dtype}.")
        return answers[np.concatenate(numbers).argsort()]

    def _within_memory(self, rows: Sequence[Row], answer: _Answer) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
        """Running out of memory halves this batch and all later ones."""
        waiting = deque(batches(rows, self.batch_tokens, self._most_spots))
        while waiting:
            try:
                yield from list(self._answer_batch(waiting[0], answer))  # all of a batch, or nothing
                waiting.popleft()
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                rows_at_once, width = len(waiting[0]), len(waiting[0][0].ids)
                if rows_at_once == 1:
                    raise UserError(
                        f"One input of {width:,} tokens does not fit beside {self.checkpoint.model} in the memory of "
                        f"{self.device}. Try the dtype bfloat16, or another device."
                    ) from error
                self.batch_tokens = rows_at_once // 2 * width
                waiting = deque(batches(list(chain(*waiting)), self.batch_tokens, self._most_spots))

    def _answer_batch(self, batch: Sequence[Row], answer: _Answer) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
        """The numbers of its readings, with their answers."""
        reads = chain.from_iterable(row.reads.values() for row in batch)
        for table in self._tables(batch):
            by_spot = list(islice(reads, len(table)))
            spots = np.arange(len(by_spot)).repeat(list(map(len, by_spot)))
            numbers = np.fromiter(chain.from_iterable(by_spot), int)
            yield numbers, answer(table, self._tensor(spots), numbers)
            del table  # before the next one is made

    def _tables(self, batch: Sequence[Row]) -> Iterator[torch.Tensor]:
        """The [spots, vocabulary] log-probabilities of a batch, in several parts if they would be too many for one."""
        width = len(batch[0].ids)
        ids = self._tensor([row.ids + row.ids[-1:] * (width - len(row.ids)) for row in batch])
        rows = np.arange(len(batch)).repeat([len(row.reads) for row in batch])
        spots = Spots(*self._tensor([rows, np.fromiter(chain.from_iterable(row.reads for row in batch), int)]))

        def of_one_token() -> torch.Tensor:
            return self.logits(ids[:1, :1], [Row(batch[0].ids[:1], {0: []})], Spots(*ids.new_zeros(2, 1)))

        whole = partial(self.logits, ids, batch, spots)
        return map(_log_softmax, in_parts(self.narrowing_point(), len(rows), self._most_spots, whole, of_one_token))

    @property
    def _most_spots(self) -> int:
        return max(1, _LOGITS_AT_ONCE // self.embeddings)

    def _tensor(self, numbers: ArrayLike) -> torch.Tensor:
        return upload(numbers, device_of(self.model))


def _log_softmax(logits: torch.Tensor) -> torch.Tensor:
    logits = logits.to(torch.promote_types(logits.dtype, torch.float32)).contiguous()
    return torch.log_softmax(logits, -1, out=logits)  # in place, as this is the largest tensor of the batch


def _of_sets(table: torch.Tensor, sets: Sequence[torch.Tensor | None]) -> torch.Tensor:
    """[spots, vocabulary] → [spots, sets], a few spots at a time, as each step copies what it reads."""

    def of(rows: torch.Tensor, members: torch.Tensor | None) -> torch.Tensor:
        return -torch.special.entr(rows.exp()).sum(-1) if members is None else rows[:, members].logsumexp(-1)

    parts = table.split(_SPOTS_SUMMED_AT_ONCE)
    return torch.cat([torch.stack([of(rows, members) for members in sets], -1) for rows in parts])
