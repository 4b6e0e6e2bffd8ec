"""Masked models such as BERT."""

import torch

from asrlib.subjects.framing import Masking
from asrlib.subjects.network import NetworkSubject

# Architectures whose last layer, once it has attended, treats each position by itself in the same way.
BERT_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")


class MaskedSubject(NetworkSubject):
    family = "masked"

    def make_framing(self) -> Masking:
        return Masking(self.tokenizer, self.checkpoint)

    def narrowing_point(self) -> torch.nn.Module:
        if self.model.config.model_type in BERT_ARCHITECTURES and not self.model.config.chunk_size_feed_forward:
            return self.model.base_model.encoder.layer[-1].attention.output
        return super().narrowing_point()

    @property
    def max_length(self) -> float:
        # RoBERTa and its kin count positions from just after the padding id.
        positions = getattr(getattr(self.model.base_model, "embeddings", None), "position_embeddings", None)
        padding = getattr(positions, "padding_idx", None)
        return super().max_length - (0 if padding is None else padding + 1)
