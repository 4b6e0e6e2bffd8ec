"""From a hub name or a folder to a subject of the right family."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

from asrlib.errors import UserError
from asrlib.files import supervision
from asrlib.subjects.causal import CausalSubject
from asrlib.subjects.centring import centre_keys
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from asrlib.subjects.corrections import caps_attention
from asrlib.subjects.heads import ablate
from asrlib.subjects.hub import MERGE_THE_ADAPTER, from_checkpoint
from asrlib.subjects.masked import MaskedSubject
from asrlib.subjects.model_files import ADAPTER
from asrlib.subjects.network import NetworkSubject
from asrlib.subjects.tekken import with_own_split
from asrlib.subjects.weights import load_network, moved, placed, room_for
from asrlib.subjects.xlnet import XLNetSubject

log = logging.getLogger(__name__)


def load_subject(
    model: str | os.PathLike[str] | torch.nn.Module,
    device: str = "auto",
    *,
    revision: str = "main",
    dtype: str = "float32",
    padding: str = "",
    tokenizer: transformers.PreTrainedTokenizerBase | None = None,
) -> NetworkSubject:
    """Load a causal model, a masked model or XLNet, or take one that is already in memory.

    Args:
        model: A Hugging Face hub name, a folder written by `save_pretrained` with its tokenizer, or a transformers
            model with its language-model head. A model in memory is not copied, and keeps its dtype.
        device: "auto" takes a GPU if one can run the model, or else the CPU, and leaves a model in memory where it is.
            "split" spreads it over all GPUs, and offloads what they cannot hold. Any torch device name, such as
            "cuda:1", sets it.
        revision: A branch, tag or commit on the hub.
        dtype: "float32", whatever the checkpoint holds. "bfloat16" and "float16" trade accuracy for memory.
        padding: Text that XLNet reads before every input, because it does badly on very short ones.
        tokenizer: The tokenizer of a model in memory.
    """
    if not isinstance(model, torch.nn.Module):
        if tokenizer is not None:
            raise UserError("A tokenizer goes with a model in memory. A name or a folder brings its own.")
        return load_checkpoint(name_checkpoint(model, revision=revision, dtype=dtype, padding=padding), device)
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        raise UserError("A model in memory needs its tokenizer: load_subject(model, tokenizer=tokenizer).")
    if (revision, dtype) != (Checkpoint.revision, Checkpoint.dtype):
        log.warning("The revision and the dtype have no effect on a model that is already in memory.")
    return _given(model, tokenizer, device, padding)


def load_checkpoint(checkpoint: Checkpoint, device: str = "auto") -> NetworkSubject:
    if not checkpoint.can_be_loaded:
        raise UserError(f"The weights of {checkpoint.model} were made or changed in memory, and are not stored.")
    config = _config(checkpoint)
    family, loader = _family(config, checkpoint)
    tokenizer = load_tokenizer(checkpoint)
    supervision.claim_machine()

    def load(target: str) -> NetworkSubject:
        network = load_network(loader, config, checkpoint, target)
        network.name_or_path = network.config.name_or_path = checkpoint.model  # not its place in the cache
        centre_keys(network)
        if checkpoint.ablated:
            ablate(network, checkpoint.ablated_heads)
        return family(network, tokenizer, checkpoint)

    return placed(load, checkpoint, device)


def load_outline(checkpoint: Checkpoint) -> NetworkSubject:
    """The subject without its weights. It can frame an input, and cannot score one."""
    config = _config(checkpoint)
    family, loader = _family(config, checkpoint)
    with torch.device("meta"):
        network = loader.from_config(config).to("meta")  # XLNet makes some weights on the CPU all the same
    return family(network, load_tokenizer(checkpoint), checkpoint)


def _given(network: Any, tokenizer: transformers.PreTrainedTokenizerBase, device: str, padding: str) -> NetworkSubject:
    if not hasattr(network, "get_output_embeddings") or network.get_output_embeddings() is None:
        raise UserError(
            f"A {type(network).__name__} has no language-model head. Load it with AutoModelForCausalLM or "
            "AutoModelForMaskedLM."
        )
    name = Path(network.config.name_or_path).name or network.config.model_type or type(network).__name__
    checkpoint = Checkpoint(name, "in memory", str(network.dtype).removeprefix("torch."), padding, "given")
    family, _ = _family(network.config, checkpoint)
    if caps_attention(network.config) and network.config._attn_implementation == "sdpa":
        raise UserError(f"{name} caps its attention, which sdpa leaves out. Load it with attn_implementation='eager'.")
    if device != "auto":
        with room_for(checkpoint, device):
            moved(network, device)
    return family(network, with_own_split(tokenizer, network.config.model_type), checkpoint)


def _config(checkpoint: Checkpoint) -> transformers.PretrainedConfig:
    config = from_checkpoint(_config_without_adapter, checkpoint, weights=False)
    # A config.json may ask for tuples, or for an attention kernel that ignores our masks or is code from the hub.
    # The default kernel cannot cap the attention's logits, and some versions of transformers take it all the same.
    config.return_dict, config._attn_implementation = True, "eager" if caps_attention(config) else None
    return config


def _config_without_adapter(folder: Path, **options: object) -> transformers.PretrainedConfig:
    # Whether transformers applies one depends on whether peft is installed, and the weights may hold it already.
    if (folder / ADAPTER).exists():
        raise ValueError(f"it holds an adapter ({ADAPTER}). {MERGE_THE_ADAPTER}")
    return transformers.AutoConfig.from_pretrained(folder, **options)


def load_tokenizer(checkpoint: Checkpoint) -> transformers.PreTrainedTokenizerBase:
    return from_checkpoint(partial(_whole_tokenizer, checkpoint.model), checkpoint, weights=False)


def _whole_tokenizer(name: str, folder: Path, **options: object) -> transformers.PreTrainedTokenizerBase:
    config = transformers.PretrainedConfig()
    with suppress(OSError, ValueError):  # the miner needs no model that transformers knows
        config = transformers.AutoConfig.from_pretrained(folder, **options)
    config.name_or_path = name  # by which transformers chooses some tokenizers
    # transformers' own mending of Mistral's split takes some other tokenizers for Mistral's, and ruins them.
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, config=config, fix_mistral_regex=False, **options)
    # Where the files are missing, transformers makes a tokenizer of special tokens and does not complain.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise FileNotFoundError("it has no tokenizer. Save one beside the weights with `save_pretrained`.")
    tokenizer.name_or_path = name
    return with_own_split(tokenizer, config.model_type)


def _family(
    config: transformers.PretrainedConfig, checkpoint: Checkpoint
) -> tuple[type[NetworkSubject], type[transformers.AutoModel]]:
    if config.model_type == "xlnet":
        if checkpoint.dtype != "float32":  # transformers keeps its positions in float32
            raise UserError(f"XLNet runs in float32 only, not in {checkpoint.dtype}.")
        return XLNetSubject, transformers.AutoModelForCausalLM
    if checkpoint.padding:
        raise UserError(f"A padding text is for XLNet alone, and {checkpoint.model} is a {config.model_type} model.")
    if not getattr(config, "is_encoder_decoder", False):
        left_to_right = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
        if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not left_to_right:
            return MaskedSubject, transformers.AutoModelForMaskedLM
        if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            return CausalSubject, transformers.AutoModelForCausalLM
    raise UserError(
        f"{checkpoint.model} is a {config.model_type} model. Only causal models, masked models and XLNet are scored."
    )
