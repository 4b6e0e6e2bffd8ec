"""Runs a model's output head only where it is read, inside its own forward pass, which may scale or cap the logits."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch

from asrlib.errors import UserError

States = tuple[torch.Tensor, ...]  # the inputs of a module, each [rows, width, size]


class Spots(NamedTuple):
    """The places of a batch that are read."""

    rows: torch.Tensor  # [spots]
    columns: torch.Tensor  # [spots]

    def beside(self, tensor: torch.Tensor) -> "Spots":
        """The last layers of a split model are on another device than its input."""
        return Spots(self.rows.to(tensor.device), self.columns.to(tensor.device))

    def of(self, tensor: torch.Tensor) -> torch.Tensor:
        """[rows, width, size] → [spots, size]"""
        return tensor[self.beside(tensor)]


def narrowed(
    point: torch.nn.Module, spots: Spots, shape: torch.Size, forward: Callable[[], torch.Tensor], model: str
) -> torch.Tensor:
    """[spots, vocabulary]: the logits of `forward` for an input of this shape, with the rest dropped at `point`."""
    dropped: bool | None = None  # stays None for a head that multiplies by the module's weights and never calls it

    def narrow(_: torch.nn.Module, hidden: States) -> States:
        nonlocal dropped
        # Some architectures reach their head with the positions padded, merged or in another order.
        dropped = bool(hidden) and all(states.shape[:-1] == shape for states in hidden)
        return tuple(spots.of(states)[None] for states in hidden) if dropped else hidden  # [1, spots, size]

    with point.register_forward_pre_hook(narrow, prepend=True):
        logits = forward()
    if dropped:
        return logits[0]
    if dropped is None and any(weights.is_meta for weights in point.parameters()):
        raise UserError(f"The head of {model} cannot be offloaded, as accelerate would not bring its weights back.")
    if logits.shape[:2] != shape:
        raise UserError(f"{model} adds positions of its own to the input, as a tuned prompt does.")
    return spots.of(logits)


def in_parts(
    point: torch.nn.Module, spots: int, most: int, whole: Callable[[], torch.Tensor], brief: Callable[[], torch.Tensor]
) -> Iterator[torch.Tensor]:
    """The logits of the narrowed pass `whole`, for at most `most` of its spots at a time.

    The states of the later spots wait at `point`. Each part of them then takes the place of those of a `brief` pass.
    """
    waiting: deque[States] = deque()

    def next_part(_: torch.nn.Module, hidden: States) -> States:
        if not waiting and hidden and hidden[0].shape[:-1] == (1, spots):
            waiting.extend(zip(*(states.split(most, 1) for states in hidden), strict=True))
        return waiting.popleft() if waiting else hidden

    def run(forward: Callable[[], torch.Tensor]) -> torch.Tensor:
        with point.register_forward_pre_hook(next_part):
            return forward()

    yield run(whole)
    while waiting:
        yield run(brief)
