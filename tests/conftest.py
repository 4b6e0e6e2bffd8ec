import math
import os
from functools import cache
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pooch
import pytest
import torch
import transformers
from hypothesis import settings
from tokenizers import Tokenizer, models, pre_tokenizers

import asrlib
from asrlib.files import outside, paths
from asrlib.stimuli.trigrams.ranking import THESIS_RANKINGS

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

SPECIAL = {
    "unk": "<unk>",
    "pad": "<pad>",
    "bos": "<s>",
    "eos": "</s>",
    "cls": "<cls>",
    "sep": "<sep>",
    "mask": "<mask>",
}
WORDS = ["".join(letters) for letters in product("bdfgklmnpr", "aeiou", "stxz")]
VOCABULARY = [*SPECIAL.values(), ".", ",", "▁", "▁.", "[unused0]", "[unused1]", "42", *WORDS]

# Weights far larger than usual, so that a wrong mask or position shows in the probabilities.
COMMON = {
    "vocab_size": len(VOCABULARY),
    "initializer_range": 0.3,
    "pad_token_id": 1,
    "bos_token_id": 2,
    "eos_token_id": 3,
}
USUAL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 256}
WIDE = USUAL | {"intermediate_size": 48}
GROUPED = WIDE | {"num_key_value_heads": 2, "head_dim": 8}
CAUSAL = {
    "gpt2": USUAL,
    "gpt_neox": WIDE,
    "llama": GROUPED,
    "mistral": GROUPED,
    "opt": USUAL | {"ffn_dim": 48, "word_embed_proj_dim": 16, "init_std": 0.3},
    "qwen2": GROUPED,
    "qwen3": GROUPED,
    "gemma2": GROUPED | {"final_logit_softcapping": 2.0},
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 4},
    "gpt_neo": USUAL | {"num_layers": 2, "attention_types": [[["global", "local"], 1]], "window_size": 8},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},
    "cohere": WIDE | {"logit_scale": 0.5},
    "rwkv": {"hidden_size": 32, "num_hidden_layers": 2, "context_length": 256},
    "mpt": {"d_model": 32, "n_layers": 2, "n_heads": 4, "max_seq_len": 256},
    "mixtral": GROUPED | {"num_local_experts": 4},
}
MASKED = {
    "bert": WIDE,
    "roberta": WIDE,
    "xlm-roberta": WIDE,
    "distilbert": USUAL | {"hidden_dim": 48},
    "albert": WIDE | {"embedding_size": 16},
    "modernbert": WIDE | {"local_attention": 8, "cls_token_id": 4, "sep_token_id": 5},
    "longformer": WIDE | {"attention_window": 8, "max_position_embeddings": 258},
    "mobilebert": WIDE | {"embedding_size": 16, "intra_bottleneck_size": 16, "initializer_range": 0.15},
    "deberta-v2": WIDE | {"legacy": False},
}
ARCHITECTURES = CAUSAL | MASKED | {"xlnet": {"d_model": 32, "n_layer": 2, "n_head": 4, "d_head": 8, "d_inner": 48}}


def pytest_generate_tests(metafunc):
    if "architecture" in metafunc.fixturenames:
        metafunc.parametrize("architecture", [*CAUSAL, *MASKED])


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test touches the user's store or downloads outside data."""
    monkeypatch.setenv("ASRLIB_STORE", str(tmp_path / "user-store"))
    monkeypatch.setattr(paths, "download_cache", lambda: tmp_path / "downloads")
    monkeypatch.setattr(outside, "BASE_URL", "http://127.0.0.1:1/")
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda _: None))  # between its retries


@pytest.fixture
def outside_data():
    folder = os.environ.get("ASRLIB_DATA")
    if not folder or not outside.is_at_hand(THESIS_RANKINGS["bert"].file):
        pytest.skip("needs outside data: set ASRLIB_DATA to a folder that holds the thesis's archive")
    return Path(folder)


@pytest.fixture(scope="session")
def make_tokenizer():
    def make(words=VOCABULARY, without=()):
        backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>"))
        backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        special = {f"{role}_token": token for role, token in SPECIAL.items() if role not in without}
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)

    return make


@pytest.fixture(scope="session")
def tokenizer(make_tokenizer):
    return make_tokenizer()


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory, tokenizer):
    """Saves a small model with random weights, and gives its folder."""

    @cache
    def save(model_type, seed=0, **changes):
        config = transformers.AutoConfig.for_model(model_type, **COMMON | ARCHITECTURES[model_type] | changes)
        kind = transformers.AutoModelForMaskedLM if model_type in MASKED else transformers.AutoModelForCausalLM
        torch.manual_seed(seed)
        folder = tmp_path_factory.mktemp(model_type)
        kind.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return cache(lambda model_type, **changes: asrlib.load_subject(tiny_folder(model_type, **changes), "cpu"))


@pytest.fixture(scope="session")
def pretrained():
    return cache(lambda name: asrlib.load_subject(name, "cpu"))


@pytest.fixture(scope="session")
def plain_scores():
    """The four log-probabilities of each probe, each from a forward pass of its own through an untouched model."""

    def score(subject, primes, probes, protocol):
        tokens, masked = subject.tokenizer, subject.family == "masked"
        kind = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        model = kind.from_pretrained(subject.checkpoint.model, dtype=torch.float32).eval()
        pause = tokens.convert_tokens_to_ids(".")

        @cache
        def distribution(context, known):
            if masked:
                gap = [tokens.mask_token_id]
                gap = gap if protocol == "thesis" else [*gap * (3 - known), pause]
                ids, at = [tokens.cls_token_id, *context, *gap, tokens.sep_token_id], len(context) + 1
            else:
                ids, at = (
                    [*context, tokens.eos_token_id] if protocol == "thesis" else [tokens.bos_token_id, *context],
                    -1,
                )
            with torch.no_grad():
                return model(torch.tensor([ids])).logits[0, at].double().log_softmax(-1) / math.log(2)

        sequence = [token for prime in primes for token in (*prime, pause)]
        return [
            [distribution((*before, *probe[:n]), n)[probe[n]].item() for before in (sequence, []) for n in (1, 2)]
            for probe in probes
        ]

    return score


@pytest.fixture
def ranking_rows(tokenizer):
    """The lines of a mined file with 40 tri-grams a pattern, whose PMI falls as their first token rises."""
    from asrlib.stimuli.trigrams.patterns import PATTERNS, spell
    from asrlib.stimuli.trigrams.ranking import tokenizer_label

    rows = [
        (pattern, *spell(pattern, A=a, B=a + 50 + shift), 25, 100.5 - a, tokenizer_label(tokenizer))
        for shift, pattern in enumerate(PATTERNS)
        for a in range(20, 60)
    ]
    return ["pattern,token1,token2,token3,count,pmi,tokenizer", *(",".join(map(str, row)) for row in rows)]


@pytest.fixture
def ranking_file(tmp_path, ranking_rows):
    path = tmp_path / "ranking.csv"
    path.write_text("\n".join(ranking_rows))
    return path
