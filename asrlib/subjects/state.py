"""Whether a model in memory is still the one that was loaded."""

import json
import logging
import uuid
from collections.abc import Callable
from dataclasses import replace

import torch
import xxhash
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from asrlib.errors import UserError
from asrlib.files.fingerprints import fingerprint
from asrlib.files.study_code import code_of
from asrlib.subjects import snapshots
from asrlib.subjects.checkpoint import CHANGED, Checkpoint
from asrlib.subjects.devices import device_of
from asrlib.subjects.foreign_code import has_foreign_code
from asrlib.subjects.tensor_digests import TensorDigests, quick_digest, weights_fingerprint

_ANY_TEXT = "The  Zoë's 12,345 cafés\t北京 didn’t. A"
_WITHOUT_EFFECT = {"training", "name_or_path", "_name_or_path", "transformers_version", "hf_device_map"}
_THIS_PROCESS = uuid.uuid4().hex

log = logging.getLogger(__name__)


class LoadedState:
    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        checkpoint: Checkpoint,
        output: Callable[[], torch.Tensor],
    ) -> None:
        """`output` is the model's for one fixed input."""
        self.model, self.tokenizer, self.checkpoint, self.output = model, tokenizer, checkpoint, output
        self.snapshot = snapshots.at_hand(checkpoint)  # now, as the cache may get another version later
        self._tensors = TensorDigests(model)
        self._outputs: dict[str, dict[object, str]] = {}  # by state, and then by where the model lay
        self.weights = self._as_loaded = ""
        if checkpoint.origin != "given" and device_of(model).type != "meta":
            self.weights, self._as_loaded = weights_fingerprint(model), self._fingerprint()

    def identity(self) -> tuple[Checkpoint, str] | None:
        """A changed model's scores never pass for the loaded one's."""
        if has_foreign_code(self.model, self.tokenizer):
            log.warning(
                "The model has hooks or replaced methods, which may do anything, so its scores are neither read from "
                "a store nor kept."
            )
            return None
        if (state := self._fingerprint()) == self._as_loaded:
            return self.checkpoint, self.weights
        revision = self.checkpoint.revision + ("" if self.checkpoint.origin == "given" else CHANGED)
        return replace(self.checkpoint, revision=revision, dtype=str(self.model.dtype).removeprefix("torch.")), state

    def _fingerprint(self) -> str:
        """Of all that decides a score. The output shows what the rest cannot, such as a private switch."""
        output = quick_digest(self.output())  # first, as it puts back what a model adapts to its last input
        state = fingerprint([self._tensors(), _settings(self.model), _of_tokenizer(self.tokenizer)])
        # Each device rounds in its own way, so the first output of a state stands for those elsewhere.
        outputs, places = self._outputs.setdefault(state, {}), tuple(each.device for each in self.model.parameters())
        if outputs.setdefault((places, torch.get_num_threads()), output) == output:
            output = next(iter(outputs.values()))
        return fingerprint([state, output])


def _settings(model: PreTrainedModel) -> object:
    modules = {name: [type(module).__name__, _plain_attributes(module)] for name, module in model.named_modules()}
    config = {name: value for name, value in model.config.to_dict().items() if name not in _WITHOUT_EFFECT}
    try:
        code = code_of(*dict.fromkeys(map(type, model.modules()))).stamp
    except UserError:  # the file of a class has been edited since
        code = _THIS_PROCESS
    return [modules, json.dumps(config, default=str), code]


def _of_tokenizer(tokenizer: PreTrainedTokenizerBase) -> object:
    """Without truncation and padding, which each call sets anew."""
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        parts = (backend.normalizer, backend.pre_tokenizer, backend.model, backend.post_processor, backend.decoder)
        content = [xxhash.xxh3_64_hexdigest(part.__getstate__()) for part in parts if part is not None]
    else:
        content = [fingerprint(tokenizer.get_vocab())]
    added = [repr(tokenizer.added_tokens_decoder), repr(tokenizer.special_tokens_map)]
    return [content, added, _plain_attributes(tokenizer), tokenizer.encode(_ANY_TEXT)]


def _plain_attributes(holder: object) -> dict[str, str]:
    def is_plain(value: object) -> bool:
        if isinstance(value, list | tuple):
            return all(map(is_plain, value))
        return isinstance(value, bool | int | float | str | None)

    public = ((name, value) for name, value in vars(holder).items() if name[0] != "_" and name not in _WITHOUT_EFFECT)
    return {name: repr(value) for name, value in public if is_plain(value)}
