"""Whether a model in memory is still the one that was loaded."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import replace

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from asrlib.files.fingerprints import fingerprint
from asrlib.subjects.checkpoint import CHANGED, Checkpoint

_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}  # by their size in bytes
_ANY_TEXT = "The  Zoë's 12,345 cafés\t北京 didn’t. A"

log = logging.getLogger(__name__)


class LoadedState:
    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        checkpoint: Checkpoint,
        output: Callable[[], torch.Tensor],
    ) -> None:
        self.model, self.tokenizer, self.checkpoint, self.output = model, tokenizer, checkpoint, output
        self.weights = self._as_loaded = ""
        if checkpoint.origin != "given" and model.device.type != "meta":
            self.weights, self._as_loaded = weights_fingerprint(model), state_fingerprint(model, tokenizer, output())

    def identity(self) -> tuple[Checkpoint, str] | None:
        """A changed model's scores never pass for the loaded one's."""
        if has_foreign_hooks(self.model):
            log.warning(
                "The model has hooks, which may do anything, so its scores are neither read from a store nor kept."
            )
            return None
        if (state := state_fingerprint(self.model, self.tokenizer, self.output())) == self._as_loaded:
            return self.checkpoint, self.weights
        revision = self.checkpoint.revision + ("" if self.checkpoint.origin == "given" else CHANGED)
        return replace(self.checkpoint, revision=revision, dtype=str(self.model.dtype).removeprefix("torch.")), state


def weights_fingerprint(model: torch.nn.Module) -> str:
    """A digest of every byte of the parameters, whatever their names and however they are tied."""
    digests = {_digest(parameter) for parameter in model.parameters()}
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def state_fingerprint(model: torch.nn.Module, tokenizer: PreTrainedTokenizerBase, output: torch.Tensor) -> str:
    """A quick digest of all that decides a score. `output` is the model's, for one fixed input.

    The output shows a change of any kind to how the model computes. The sums show one to weights which that input does
    not reach, such as another token's embedding.
    """
    sums = [_digest(_row_sums(parameter)).hex() for parameter in model.parameters()]
    tokens = [len(tokenizer), tokenizer.get_added_vocab(), tokenizer.special_tokens_map, tokenizer.encode(_ANY_TEXT)]
    return fingerprint([_digest(output).hex(), sums, tokens])


def has_foreign_hooks(model: torch.nn.Module) -> bool:
    """A hook may act on some inputs only, so no fixed input vouches for it."""
    hooks = (
        hook for each in model.modules() for hook in (*each._forward_hooks.values(), *each._forward_pre_hooks.values())
    )
    homes = {str(getattr(getattr(hook, "func", hook), "__module__", "")).partition(".")[0] for hook in hooks}
    return bool(homes - {"asrlib", "transformers"})


def _row_sums(parameter: torch.Tensor) -> torch.Tensor:
    """Of the bits as whole numbers, which add up exactly and in any order."""
    bits = parameter.detach().view(_INTEGERS[parameter.element_size()])
    return bits.sum(-1, dtype=bits.dtype) if bits.ndim > 1 else bits


def _digest(tensor: torch.Tensor) -> bytes:
    return hashlib.sha256(tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data).digest()
