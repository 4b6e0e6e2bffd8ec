"""A stored score belongs to the model and the method that made it."""

import functools
import json
import shutil

import pandas as pd
import pytest
import torch
import transformers
from tokenizers import normalizers, processors

import asrlib
from asrlib import UserError
from asrlib.experiments.priming_run import PrimingRun
from asrlib.files import paths
from asrlib.stimuli.trigrams import design
from asrlib.store import folders
from asrlib.store.finding import stored_runs
from asrlib.subjects import loading, state, tensor_digests

TABLE = pd.DataFrame({"sentence": ["bas bat bax lox bat", "dis fox"]})


def bits(subject, table=TABLE, **options):
    return asrlib.score_sentences(subject, table, **options)["surprisal_bits"].tolist()


def test_a_model_in_training_is_scored_without_dropout_and_left_in_training(tiny_folder):
    subject, clean = asrlib.load_subject(tiny_folder("gpt2")), bits(tiny_folder("gpt2"), store=False)
    subject.model.train()
    subject.model.transformer.h[0].eval()
    assert bits(subject) == bits(tiny_folder("gpt2")) == clean
    assert (subject.model.training, subject.model.transformer.h[0].training) == (True, False)


def test_autocast_and_shortened_products_change_no_score(tiny_folder):
    clean = bits(tiny_folder("gpt2"), store=False)
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast("cpu"):
            assert bits(tiny_folder("gpt2")) == clean
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")


class Scaled(torch.nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner, self.scale = inner, 1.0

    def forward(self, states):
        return self.scale * self.inner(states)


def add_adapter(subject):
    block = subject.model.model.layers[0]
    block.mlp = Scaled(block.mlp)
    yield
    block.mlp.scale = 2.0


def edit_one_embedding(subject):
    yield
    subject.model.get_input_embeddings().weight.data[subject.tokenizer.convert_tokens_to_ids("bat")] += 1


def add_token(subject):
    yield
    subject.tokenizer.add_tokens(["ox"])


def flip_signs(subject):
    yield
    subject.model.get_input_embeddings().weight.data[subject.tokenizer.convert_tokens_to_ids("bat"), :2] *= -1


def swap_through_numpy(subject):
    yield
    row = subject.model.get_input_embeddings().weight.detach().numpy()[subject.tokenizer.convert_tokens_to_ids("bat")]
    row[:] = row[::-1].copy()


def edit_a_buffer(subject):
    yield
    subject.model.model.rotary_emb.inv_freq[1] *= 2


def edit_the_normalizer(subject):
    yield
    subject.tokenizer.backend_tokenizer.normalizer = normalizers.Replace("lox", "fox")


def on_one_length(forward):
    @functools.wraps(forward)
    def replaced(*given):
        return forward(*given) * (1 + (given[-1].shape[1] not in (1, 12)))

    return replaced


def replace_forward(subject):
    yield
    mlp = subject.model.model.layers[0].mlp
    mlp.forward = on_one_length(mlp.forward)


def cast(subject):
    yield
    subject.model.bfloat16()


def hook_one_length(subject):
    yield
    subject.model.model.norm.register_forward_hook(lambda _, __, out: out * (1 + (out.shape[1] != 12)))


CHANGES = [add_adapter, edit_one_embedding, flip_signs, swap_through_numpy, edit_a_buffer, cast]
CHANGES += [add_token, edit_the_normalizer, hook_one_length, replace_forward]


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_model_neither_gets_nor_spoils_the_scores_of_the_loaded_one(tiny_folder, change):
    folder = tiny_folder("llama", tie_word_embeddings=False, vocab_size=300)
    subject = asrlib.load_subject(folder)
    steps = change(subject)
    next(steps)
    before = bits(subject)
    next(steps, None)
    after = bits(subject)
    assert after != before
    assert after == pytest.approx(bits(subject, store=False), abs=0, nan_ok=True)
    assert bits(folder) == bits(folder, store=False)
    dtypes = {run.manifest()["run"]["checkpoint"]["dtype"] for run in stored_runs(paths.user_store())}
    assert ("bfloat16" in dtypes) == (change is cast)


def test_a_forward_replaced_on_the_class_spoils_no_store_even_for_a_model_loaded_by_name(tiny_folder, monkeypatch):
    folder, mlp = tiny_folder("llama"), transformers.models.llama.modeling_llama.LlamaMLP
    subject, true = asrlib.load_subject(folder), bits(folder, store=False)
    monkeypatch.setattr(mlp, "forward", on_one_length(mlp.forward))
    assert bits(subject) == bits(folder) != true
    assert not stored_runs(paths.user_store())


def test_an_edit_to_the_configuration_is_seen_and_undoing_it_too(tiny_folder):
    subject = asrlib.load_subject(tiny_folder("mistral", sliding_window=100))
    loaded = subject.identity()
    subject.model.config.sliding_window = 20  # longer than any fixed input
    assert subject.identity() != loaded
    subject.model.config.sliding_window = 100
    assert subject.identity() == loaded


def test_scoring_does_not_count_as_a_change(tiny, architecture):
    subject = tiny(architecture)
    bits(subject, store=False)
    assert subject.identity() == (subject.checkpoint, subject.loaded_weights)


def test_the_checksum_for_devices_sees_signs_and_swaps():
    tensor = torch.randn(4, 8, generator=torch.manual_seed(0))
    variants = [tensor, tensor * torch.tensor([-1, -1, 1, 1, 1, 1, 1, 1]), -tensor, tensor.flip(0), tensor.flip(1)]
    for dtype in (torch.float32, torch.bfloat16):
        assert len({tensor_digests._checksum(each.to(dtype)).item() for each in variants}) == len(variants)


def test_an_unchanged_subject_finds_its_scores_without_hashing_its_weights_again(tiny_folder, monkeypatch):
    subject, stored = asrlib.load_subject(tiny_folder("gpt2")), bits(tiny_folder("gpt2"))
    monkeypatch.setattr(state, "weights_fingerprint", None)
    monkeypatch.setattr(subject, "log2_probabilities", None)
    assert bits(subject) == stored


@pytest.mark.parametrize(("model_type", "kind"), [("gpt2", "AutoModelForCausalLM"), ("bert", "AutoModelForMaskedLM")])
def test_a_model_in_memory_is_scored_as_it_is_and_under_its_own_name(tiny_folder, tokenizer, model_type, kind):
    network = getattr(transformers, kind).from_pretrained(folder := tiny_folder(model_type))
    subject = asrlib.load_subject(network, tokenizer=tokenizer)
    before = bits(subject)
    assert before == pytest.approx(bits(folder, store=False), abs=0.002)
    network.get_input_embeddings().weight.data *= 2
    assert bits(subject) != before == pytest.approx(bits(folder), abs=0.002)
    with pytest.raises(UserError, match="needs its tokenizer"):
        asrlib.load_subject(network)
    with pytest.raises(UserError, match="no language-model head"):
        asrlib.load_subject(network.base_model, tokenizer=tokenizer)


def test_stored_rows_that_do_not_fit_the_design_are_refused_until_the_method_is_raised(tiny, monkeypatch):
    asrlib.run_priming(tiny("gpt2"), cycles=2)
    monkeypatch.setattr(design, "PATTERNS", (*design.PATTERNS, "BAA"))
    with pytest.raises(UserError, match=r"does not fit its design.*BAA primes.*raise `method`"):
        asrlib.run_priming(tiny("gpt2"), cycles=2)
    monkeypatch.setattr(PrimingRun, "method", 2)
    assert asrlib.run_priming(tiny("gpt2"), cycles=3).groupby("cycle")["prime"].nunique().tolist() == [4] * 3
    assert sorted(run.read()["prime"].nunique() for run in stored_runs(paths.user_store())) == [3, 4]


def as_released(stored, version="5.9.0"):
    """Rewrites a run as asrlib 0.2 would have stored it, with other values."""
    manifest, scores = stored.manifest(), stored.read().drop(columns="key")
    shutil.rmtree(stored.folder)
    old = {name: manifest[name] for name in ("experiment", "run", "weights", "commit")}
    folder = stored.folder.with_name(f"{stored.folder.name[:22]}_{manifest['weights']}")
    folders.StoredRun(folder).add(
        scores.assign(surprisal_bits=-1.0), "row", old, {"versions": {"transformers": version}}
    )


@pytest.fixture
def starts_with_its_end_token(tiny_folder, make_tokenizer, tmp_path):
    folder, tokenizer = shutil.copytree(tiny_folder("gpt2"), tmp_path / "model"), make_tokenizer()
    template = processors.TemplateProcessing(single="</s> $A", special_tokens=[("</s>", tokenizer.eos_token_id)])
    tokenizer.backend_tokenizer.post_processor = template
    tokenizer.save_pretrained(folder)
    return folder


def test_the_start_token_is_the_one_that_the_tokenizer_prepends(starts_with_its_end_token):
    subject = asrlib.load_subject(starts_with_its_end_token)
    ids = subject.tokenizer("dis fox", return_tensors="pt")["input_ids"]
    assert ids[0, 0] == subject.tokenizer.eos_token_id != subject.tokenizer.bos_token_id
    assert bits(subject)[1] == pytest.approx(2 * subject.model(ids, labels=ids).loss.item() / 0.693147, abs=0.002)


def test_a_released_run_is_served_unless_a_correction_changes_it(starts_with_its_end_token, tiny_folder, monkeypatch):
    unspaced = pd.DataFrame({"sentence": ["bas 北京", "dis fox"]})
    runs = {
        "usual": (tiny_folder("gpt2"), TABLE, {}),
        "without a start token": (starts_with_its_end_token, TABLE, {"bos": False}),
        "unspaced, causal": (tiny_folder("gpt2"), unspaced, {}),
        "masked": (tiny_folder("bert"), TABLE, {}),
        "own start token": (starts_with_its_end_token, TABLE, {}),
        "unspaced, masked": (tiny_folder("bert"), unspaced, {}),
        "soft-capped": (tiny_folder("gemma2"), TABLE, {}),
    }
    right = {name: bits(model, table, **options) for name, (model, table, options) in runs.items()}
    for stored in stored_runs(paths.user_store()):
        as_released(stored)
    for _ in range(2):
        again = {name: bits(model, table, **options) for name, (model, table, options) in runs.items()}
        assert [again[name][-1] == right[name][-1] for name in runs] == [False] * 4 + [True] * 3
        monkeypatch.setattr(loading, "load_checkpoint", None)
    assert len([stored.read() for stored in stored_runs(paths.user_store())]) == 10


def test_a_released_run_that_kept_its_soft_capping_is_served(tiny_folder):
    bits(tiny_folder("gemma2"))
    as_released(*stored_runs(paths.user_store()), version="5.27.1")
    assert bits(tiny_folder("gemma2")) == [-1, -1]


def test_attention_is_soft_capped_also_where_transformers_would_drop_it(tiny_folder, monkeypatch):
    folder = tiny_folder("gemma2", attn_logit_softcapping=0.2)
    capped = bits(folder, store=False)
    monkeypatch.setattr(transformers.Gemma2PreTrainedModel, "_supports_sdpa", True)  # as in 5.9
    assert bits(folder, store=False) == capped
    assert json.loads((folder / "config.json").read_text())["attn_logit_softcapping"] == 0.2
    dropped = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="sdpa")
    with pytest.raises(UserError, match="eager"):
        asrlib.load_subject(dropped, tokenizer=transformers.AutoTokenizer.from_pretrained(folder))


@pytest.mark.parametrize(
    ("setting", "option"),
    [
        ("random/random", {"ranking": "no-such.csv"}),
        ("seen/random", {"repeats": 2}),
        ("seen/seen", {"vocabulary": "all"}),
    ],
)
def test_an_option_without_an_effect_gets_a_warning(tiny, ranking_file, caplog, setting, option):
    asrlib.run_priming(tiny("gpt2"), setting, cycles=1, **{"ranking": ranking_file} | option)
    assert f"{next(iter(option))} has no effect" in caplog.text


def test_a_name_and_store_true_mean_what_they_say(tiny, tiny_folder):
    stimuli = [[20, 20, 21]], [[30, 30, 31]]
    assert asrlib.score_probes(tiny_folder("gpt2"), *stimuli).equals(asrlib.score_probes(tiny("gpt2"), *stimuli))
    bits(tiny("gpt2"), store=True)
    assert stored_runs(paths.user_store())
    with pytest.raises(UserError, match="must be a folder"):
        bits(tiny("gpt2"), store=3)
