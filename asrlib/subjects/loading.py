"""From a hub name or a folder to a subject of the right family."""

import os
from functools import partial

import torch
import transformers

from asrlib.errors import UserError, first_line
from asrlib.subjects.base import Subject
from asrlib.subjects.causal import CausalSubject
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from asrlib.subjects.heads import ablate
from asrlib.subjects.hub import from_checkpoint
from asrlib.subjects.masked import MaskedSubject
from asrlib.subjects.training import seeded
from asrlib.subjects.tuning import tune
from asrlib.subjects.xlnet import XLNetSubject


def load_subject(
    model: str | os.PathLike[str],
    device: str = "auto",
    *,
    revision: str = "main",
    dtype: str = "float32",
    padding: str = "",
) -> Subject:
    """Load a causal model, a masked model or XLNet.

    Args:
        model: A Hugging Face hub name, or a folder written by `save_pretrained` with its tokenizer.
        device: "auto" takes CUDA, then MPS, then the CPU. Any torch device name, such as "cuda:1", sets it.
        revision: A branch, tag or commit on the hub.
        dtype: "float32", whatever the checkpoint holds. "bfloat16" and "float16" trade accuracy for memory.
        padding: Text that XLNet reads before every input, because it does badly on very short ones.
    """
    return load_checkpoint(name_checkpoint(model, revision=revision, dtype=dtype, padding=padding), device)


def load_checkpoint(checkpoint: Checkpoint, device: str = "auto") -> Subject:
    if checkpoint.origin in ("wired", "trained"):
        raise UserError(f"The weights of {checkpoint.model} are made by its chapter, and are not published.")
    target = choose_device(device)
    config = from_checkpoint(transformers.AutoConfig.from_pretrained, checkpoint)
    # A config.json may ask for tuples, or for an attention kernel that ignores our masks or is code from the hub.
    config.return_dict, config._attn_implementation = True, None
    family, loader = _family(config, checkpoint.model)
    if checkpoint.padding and family is not XLNetSubject:
        raise UserError(f"A padding text is for XLNet alone, and {checkpoint.model} is a {family.family} model.")
    if family is XLNetSubject and checkpoint.dtype != "float32":  # transformers keeps its positions in float32
        raise UserError(f"XLNet runs in float32 only, not in {checkpoint.dtype}.")
    tokenizer = load_tokenizer(checkpoint)
    if checkpoint.origin == "untrained":
        with seeded(0):
            network = loader.from_config(config, dtype=getattr(torch, checkpoint.dtype))
    else:
        network = _pretrained(loader, config, checkpoint)
    network = tune(network.to(target)).eval()
    if checkpoint.ablated:
        ablate(network, checkpoint.ablated_heads)
    return family(network, tokenizer, checkpoint)


def load_tokenizer(checkpoint: Checkpoint) -> transformers.PreTrainedTokenizerBase:
    return from_checkpoint(_whole_tokenizer, checkpoint, "tokenizer_config.json")


def _whole_tokenizer(model: str, **options: object) -> transformers.PreTrainedTokenizerBase:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model, **options)
    # Where the files are missing, transformers makes a tokenizer of special tokens and does not complain.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise FileNotFoundError("it has no tokenizer. Save one beside the weights with `save_pretrained`.")
    return tokenizer


def _pretrained(
    loader: type[transformers.AutoModel], config: transformers.PretrainedConfig, checkpoint: Checkpoint
) -> transformers.PreTrainedModel:
    options = {"config": config, "dtype": getattr(torch, checkpoint.dtype), "output_loading_info": True}
    network, report = from_checkpoint(partial(loader.from_pretrained, **options), checkpoint)
    if missing := sorted(report["missing_keys"]):
        raise UserError(
            f"{checkpoint.model} lacks weights that a language model with its head needs ({', '.join(missing[:3])}"
            f"{', ...' if len(missing) > 3 else ''}). They would be random. Use a checkpoint saved with its "
            "language-model head."
        )
    return network


def _family(config: transformers.PretrainedConfig, model: str) -> tuple[type[Subject], type[transformers.AutoModel]]:
    if config.model_type == "xlnet":
        return XLNetSubject, transformers.AutoModelForCausalLM
    if not getattr(config, "is_encoder_decoder", False):
        left_to_right = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
        if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not left_to_right:
            return MaskedSubject, transformers.AutoModelForMaskedLM
        if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            return CausalSubject, transformers.AutoModelForCausalLM
    raise UserError(f"{model} is a {config.model_type} model. Only causal models, masked models and XLNet are scored.")


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise UserError(f"The device {name!r} cannot be used: {first_line(error)}") from error
    return probe.device
