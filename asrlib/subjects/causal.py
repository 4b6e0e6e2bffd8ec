"""Left-to-right models such as GPT-2."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import torch

from asrlib.subjects.framing import LeftToRight
from asrlib.subjects.narrowing import Spots
from asrlib.subjects.network import NetworkSubject
from asrlib.subjects.rows import Reading, Row, longest, plain_rows, subtree_ends, tree_rows

# Architectures that take order from the attention mask and the position ids alone. Each is tested against its own
# plain forward pass. Any other may be recurrent or count columns (ALiBi, local attention), and runs plainly.
TREE_ARCHITECTURES = ("gpt2", "gpt_neox", "llama", "mistral", "opt", "qwen2", "qwen3", "gemma2")


class CausalSubject(NetworkSubject):
    family = "causal"

    def make_framing(self) -> LeftToRight:
        return LeftToRight(self.tokenizer, self.checkpoint, shares=not (self._rescales_positions or self._looks_ahead))

    def path(self, readings: Sequence[Reading]) -> str:
        config = self.model.config
        window = getattr(config, "sliding_window", None) or self.max_length
        fits = config.model_type in TREE_ARCHITECTURES and longest(readings) <= window
        fits &= config._attn_implementation in ("sdpa", "eager")  # other kernels may pass over the tree's mask
        return "tree" if fits and not (self._rescales_positions or self._looks_ahead) else "plain"

    def rows(self, readings: Sequence[Reading]) -> list[Row]:
        return tree_rows(readings) if self.path(readings) == "tree" else plain_rows(readings)

    def logits(self, ids: torch.Tensor, batch: Sequence[Row], spots: Spots) -> torch.Tensor:
        if not batch[0].depths:
            return self.run_narrowed(spots, ids, attention_mask=torch.ones_like(ids), use_cache=False)
        with self._last_mlp_only_at(spots, ids.shape):
            return self.run_narrowed(spots, ids, **self._order(ids, batch), use_cache=False)

    def _order(self, ids: torch.Tensor, batch: Sequence[Row]) -> dict[str, torch.Tensor]:
        """The inputs that show each token its own ancestors only."""
        # Without a mask of ours, attention skips half of its work. But transformers would wait for a device to tell.
        if ids.is_cpu and not any(row.branches for row in batch):
            return {"attention_mask": torch.ones_like(ids)}
        padded = [row.depths + [0] * (ids.shape[1] - len(row.depths)) for row in batch]
        depths, ends = self._tensor([padded, list(map(subtree_ends, padded))])
        hidden = ~ancestors(ends)
        mask = torch.zeros_like(hidden, dtype=self.model.dtype).masked_fill_(hidden, torch.finfo(self.model.dtype).min)
        return {"attention_mask": mask[:, None], "position_ids": depths}

    @contextmanager
    def _last_mlp_only_at(self, spots: Spots, shape: torch.Size) -> Iterator[None]:
        """Nothing attends after the last layer's feed-forward block, so the other positions can skip it."""

        def spread(_: object, __: object, states: torch.Tensor) -> torch.Tensor:
            return states.new_zeros(*shape, states.shape[-1]).index_put_(spots.beside(states), states)

        with (
            self._last_mlp.register_forward_pre_hook(lambda _, states: spots.of(states[0])),
            self._last_mlp.register_forward_hook(spread),
        ):
            yield

    @cached_property
    def _last_mlp(self) -> torch.nn.Module:
        blocks = [module for name, module in self.model.named_modules() if name.endswith(".mlp")]
        return blocks[-1] if blocks else torch.nn.Identity()  # OPT has no such module

    @property
    def _rescales_positions(self) -> bool:
        """Whether the model's rotary frequencies depend on the longest input of a batch."""
        return (getattr(self.model.config, "rope_parameters", None) or {}).get("rope_type") == "longrope"

    @property
    def _looks_ahead(self) -> bool:
        config = self.model.config
        return getattr(config, "is_causal", True) is False or bool(getattr(config, "use_bidirectional_attention", None))


def ancestors(ends: torch.Tensor) -> torch.Tensor:
    """[rows, width] `subtree_ends` → [rows, i, j]: whether j is i or one of its ancestors."""
    columns = torch.arange(ends.shape[1], device=ends.device)
    i, j = columns[:, None], columns[None, :]
    return (j <= i) & (i < ends[:, None, :])
