import json
import shutil

import pandas as pd
import pytest
import safetensors.torch
import sentencepiece
import torch
import transformers

import asrlib
from asrlib import UserError

PRIMES, PROBES = [[20, 20, 21]], [[30, 30, 31]]
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 548105171\n"


@pytest.fixture
def copy_of(tiny_folder, tmp_path):
    return lambda model_type: shutil.copytree(tiny_folder(model_type), tmp_path / "model")


@pytest.mark.parametrize(("model_type", "changes"), [("bert", {}), ("llama", {"tie_word_embeddings": False})])
def test_a_checkpoint_without_its_head_is_refused(copy_of, model_type, changes):
    folder = copy_of(model_type)
    transformers.AutoModel.from_pretrained(folder, **changes).save_pretrained(folder)
    with pytest.raises(UserError, match=r"lacks weights.*(cls.predictions|lm_head)"):
        asrlib.load_subject(folder)


def test_a_checkpoint_without_a_tokenizer_is_refused(copy_of):
    folder = copy_of("gpt2")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(UserError, match="tokenizer"):
        asrlib.load_subject(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin", "tokenizer.json", "config.json"])
def test_a_damaged_file_is_refused(copy_of, name):
    folder = copy_of("gpt2")
    (folder / "model.safetensors").rename(folder / ("pytorch_model.bin" if ".bin" in name else "model.safetensors"))
    (folder / name).write_bytes(b"cut short")
    with pytest.raises(UserError, match="Cannot load the model"):
        asrlib.load_subject(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin", "tokenizer.json", "config.json"])
def test_a_git_lfs_pointer_is_named(copy_of, name):
    folder = copy_of("gpt2")
    (folder / "model.safetensors").rename(folder / ("pytorch_model.bin" if ".bin" in name else "model.safetensors"))
    (folder / name).write_text(LFS_POINTER)
    with pytest.raises(UserError, match=f"{name} is a Git LFS pointer.*git lfs pull"):
        asrlib.load_subject(folder)


def test_a_pointer_to_weights_that_are_not_read_does_no_harm(copy_of, tiny):
    folder = copy_of("gpt2")
    (folder / "pytorch_model.bin").write_text(LFS_POINTER)
    assert asrlib.load_subject(folder).loaded_weights == tiny("gpt2").loaded_weights


@pytest.mark.parametrize("base", ["beside it", "elsewhere", "in one file with it"])
def test_an_adapter_in_a_folder_is_refused(copy_of, base):
    folder, adapter = copy_of("gpt2"), {"transformer.h.0.attn.c_attn.lora_A": torch.ones(2, 32)}
    if base == "in one file with it":
        weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
        safetensors.torch.save_file(weights | adapter, folder / "model.safetensors")
    else:
        safetensors.torch.save_file(adapter, folder / "adapter_model.safetensors")
        (folder / "adapter_config.json").write_text('{"peft_type": "LORA", "base_model_name_or_path": "lab/base"}')
    if base == "elsewhere":
        for name in ("config.json", "model.safetensors"):
            (folder / name).unlink()
    with pytest.raises(UserError, match=r"adapter.*merge_and_unload"):
        asrlib.load_subject(folder)


@pytest.mark.parametrize("model_type", ["t5", "bart", "vit"])
def test_other_kinds_of_model_are_refused(tmp_path, model_type):
    transformers.AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    with pytest.raises(UserError, match=f"is a {model_type} model"):
        asrlib.load_subject(tmp_path)


def test_a_half_precision_checkpoint_loads_in_float32(copy_of):
    folder = copy_of("llama")
    transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).save_pretrained(folder)
    assert asrlib.load_subject(folder).model.dtype == torch.float32


@pytest.mark.parametrize("model_type", ["gpt2", "llama", "bert"])
@pytest.mark.parametrize(
    "wish",
    [
        {"return_dict": False},
        {"attn_implementation": "flex_attention"},
        {"_attn_implementation": "flex_attention"},
        {"_attn_implementation_internal": "flex_attention"},
    ],
    ids=str,
)
def test_how_a_checkpoint_wishes_to_be_run_changes_nothing(copy_of, tiny, model_type, wish):
    file = copy_of(model_type) / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | wish))
    subject = asrlib.load_subject(file.parent, "cpu")
    assert subject.model.config._attn_implementation == "sdpa"
    assert asrlib.score_probes(subject, PRIMES, PROBES).equals(asrlib.score_probes(tiny(model_type), PRIMES, PROBES))


def test_a_missing_special_token_is_named(copy_of, make_tokenizer):
    folder = copy_of("gpt2")
    make_tokenizer(without=["bos", "eos"]).save_pretrained(folder)
    with pytest.raises(UserError, match="no bos or eos token"):
        asrlib.score_probes(asrlib.load_subject(folder), PRIMES, PROBES)


@pytest.mark.parametrize(("model_type", "positions"), [("gpt2", 7), ("bert", 10), ("roberta", 12)])
def test_an_input_may_fill_the_context_and_no_more(tiny, model_type, positions):
    assert len(asrlib.score_probes(tiny(model_type, max_position_embeddings=positions), PRIMES, PROBES)) == 1
    with pytest.raises(UserError, match="tokens long, but the context"):
        asrlib.score_probes(tiny(model_type, max_position_embeddings=positions - 1), PRIMES, PROBES)


@pytest.mark.parametrize(
    ("primes", "probes", "message"),
    [
        (PRIMES, [[30, 30, 5000]], "Token id 5000 is outside"),
        ([[-1, 20, 20]], PROBES, "Token id -1 is outside"),
        (PRIMES, [[30, 31]], "probe 1 is"),
        ([20, 20, 21], PROBES, "prime 1 is 20"),
        (PRIMES, [["a", "a", "b"]], "three token ids"),
        (PRIMES, [[30.0, 30.5, 31]], "three token ids"),
        (PRIMES, [], "no probe"),
    ],
)
def test_faulty_stimuli_are_refused(tiny, primes, probes, message):
    with pytest.raises(UserError, match=message):
        asrlib.score_probes(tiny("gpt2"), primes, probes)


@pytest.mark.parametrize("embeddings", [120, 300])
def test_a_tokenizer_may_have_more_or_fewer_ids_than_the_model_has_embeddings(tiny, tokenizer, embeddings):
    subject = tiny("gpt2", vocab_size=embeddings)
    scores = asrlib.run_priming(subject, cycles=20, store=False)
    assert scores[["token1", "token2", "token3"]].max(axis=None) < min(embeddings, len(tokenizer))
    assert subject.model.get_input_embeddings().num_embeddings == embeddings


def test_a_sentence_with_an_id_that_the_model_lacks_is_refused(tiny):
    with pytest.raises(UserError, match="outside the vocabulary"):
        asrlib.score_sentences(tiny("gpt2", vocab_size=120), pd.DataFrame({"sentence": ["bas ruz"]}))


def test_code_that_comes_with_a_model_is_never_run(copy_of):
    folder = copy_of("gpt2")
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    (folder / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}')
    with pytest.raises(UserError, match="custom code"):
        asrlib.load_subject(folder)
    assert not (folder / "ran").exists()


def test_xlnet_in_half_precision_is_refused(tiny_folder):
    with pytest.raises(UserError, match="float32 only"):
        asrlib.load_subject(tiny_folder("xlnet"), dtype="bfloat16")


def test_only_the_report_on_unused_weights_is_silenced(copy_of, monkeypatch, caplog):
    folder, load = copy_of("bert"), transformers.AutoTokenizer.from_pretrained
    transformers.BertForPreTraining.from_pretrained(folder).save_pretrained(folder)

    def load_and_warn(*given, **options):
        transformers.logging.get_logger("transformers.tokenization_utils_tokenizers").warning("incorrect regex pattern")
        return load(*given, **options)

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", load_and_warn)
    monkeypatch.setattr(transformers.logging.get_logger(), "propagate", True)
    caplog.clear()
    asrlib.load_subject(folder)
    assert "incorrect regex pattern" in caplog.text
    assert "LOAD REPORT" not in caplog.text


def test_a_checkpoint_whose_only_tokenizer_file_is_sentencepieces_loads(copy_of):
    folder = copy_of("llama")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    options = {"model_prefix": folder / "tokenizer", "model_type": "bpe", "vocab_size": 30, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(["the cat sat on the mat"] * 9), **options)
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizer"}')
    scores = asrlib.score_sentences(folder, pd.DataFrame({"sentence": ["the cat sat"], "target": "sat"}))
    assert scores.at[0, "surprisal_bits"] > 0
    assert scores["surprisal_note"].isna().all()
