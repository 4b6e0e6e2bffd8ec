"""Each correction gives the right value, and has just the runs that it changes scored anew."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers.convert_slow_tokenizer import TikTokenConverter

import asrlib
from asrlib import UserError
from asrlib.files import paths
from asrlib.stimuli.vocabulary import drawable_ids, word_tokens
from asrlib.store.finding import stored_runs
from asrlib.store.verification import TOLERANCE_BITS
from asrlib.subjects.checkpoint import name_checkpoint
from asrlib.subjects.loading import load_outline
from asrlib.subjects.rows import Reading
from studies.patched_heads import attention_maps

GRAMMAR = {
    "words": {"A": ["ba"], "B": ["di"]},
    "primes": {"AAB": "A A B", "ABB": "A B B"},
    "probes": {"AAB": "B B A", "ABB": "B A A"},
}
OF_ANY_TOKENS = GRAMMAR | {"words": {"A": {"random": 1}, "B": {"random": 1}}, "vocabulary": "all"}
TEXT = pd.DataFrame({"sentence": ["ba di"]})
RUNS = {
    "priming": lambda model: asrlib.run_priming(model, cycles=1, probe_tokens=2),
    "thesis": lambda model: asrlib.run_priming(model, cycles=1, probe_tokens=2, protocol="thesis"),
    "grammar": lambda model: asrlib.run_grammar(model, GRAMMAR, 1),
    "any tokens": lambda model: asrlib.run_grammar(model, OF_ANY_TOKENS, 1),
    "sentences": lambda model: asrlib.score_sentences(model, TEXT),
    "no start": lambda model: asrlib.score_sentences(model, TEXT, bos=False),
    "spaced words": lambda model: asrlib.score_words(model, TEXT, leading_space=True),
}
LLAMA_3 = TikTokenConverter().pattern


def runs_with(correction, model):
    """The names of the runs that record it."""
    found = set()
    for name, run in RUNS.items():
        before = {stored.name for stored in stored_runs(paths.user_store())}
        run(model)
        [stored] = [each for each in stored_runs(paths.user_store()) if each.name not in before]
        if correction in stored.manifest()["corrections"]:
            found.add(name)
    return found


@torch.no_grad()
def plain_bits(folder, ids, **options):
    """The surprisal of each token but the first, from an untouched model."""
    logits = transformers.AutoModelForCausalLM.from_pretrained(folder, **options)(torch.tensor([ids])).logits[0]
    return (-logits.log_softmax(-1)[range(len(ids) - 1), ids[1:]] / math.log(2)).tolist()


@pytest.fixture
def model_with(tiny_folder, tmp_path):
    def save(tokenizer, model_type="mistral", **changes):
        source = tiny_folder(model_type, vocab_size=max(300, len(tokenizer)), **changes)
        folder = shutil.copytree(source, tmp_path / model_type, ignore=shutil.ignore_patterns("tokenizer*"))
        tokenizer.save_pretrained(folder)
        return folder

    return save


def byte_pairs(letters, merges, special=("<unk>", "<s>", "</s>")):
    entries = [*special, *letters, *map("".join, merges)]
    backend = Tokenizer(models.BPE({text: index for index, text in enumerate(entries)}, merges, unk_token=special[0]))
    backend.add_special_tokens(list(special))
    return backend


def wrapped(backend, bos="<s>", eos="</s>", **options):
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token=bos, eos_token=eos, **options)


def llama_2_style():
    backend = byte_pairs("▁abcdefghi.", [("▁", "b"), ("▁b", "a"), ("▁", "d"), ("▁d", "i"), ("e", "f")])
    backend.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    backend.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.Fuse(), decoders.Strip(" ", 1, 0)])
    return wrapped(backend)


def byte_level(*merges, **options):
    backend = byte_pairs(sorted(pre_tokenizers.ByteLevel.alphabet()), [("Ġ", "b"), ("Ġb", "a"), *merges], **options)
    steps = [pre_tokenizers.Split(Regex(LLAMA_3), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Sequence(steps), decoders.ByteLevel()
    return backend


@pytest.mark.parametrize("model_type", ["mistral", "phi3"])
def test_a_tokenizer_that_adds_its_own_space_gets_no_second_one(model_with, model_type):
    folder = model_with(llama_2_style())
    (folder / "config.json").write_text((folder / "config.json").read_text().replace('"mistral"', f'"{model_type}"'))
    tokenizer = load_outline(name_checkpoint(folder)).tokenizer
    assert tokenizer.tokenize(" ba") == ["▁", "▁ba"]
    ba, di = tokenizer.convert_tokens_to_ids(["▁ba", "▁di"])
    assert word_tokens(tokenizer, ["ba", "di"]) == [[ba], [di]]
    assert drawable_ids(tokenizer, "words", pause=-1, embeddings=300).tolist() == [ba, di]


def test_such_a_tokenizers_words_have_the_values_that_they_have_in_a_text(model_with):
    tokenizer = llama_2_style()
    folder, ids = model_with(tokenizer), [tokenizer.bos_token_id, *tokenizer.encode("di di ba")]
    probe = RUNS["grammar"](folder).query("prime == probe == 'AAB'")
    assert (-probe["log2_p_unprimed"]).tolist() == pytest.approx(plain_bits(folder, ids), abs=1e-4)
    words = asrlib.score_words(folder, pd.DataFrame({"sentence": ["di di ba"]}), leading_space=True)
    assert words["surprisal_bits"].tolist() == pytest.approx(plain_bits(folder, ids), abs=1e-4)


def test_mistrals_text_is_split_by_its_own_rule(model_with):
    tokenizer = wrapped(byte_level(("'", "T"), ("T", "h"), ("Th", "e")))
    folder = model_with(tokenizer)
    assert tokenizer.tokenize("'The") == ["'T", "h", "e"]
    steps = asrlib.load_subject(folder).tokenizer.backend_tokenizer.pre_tokenizer
    pieces = [piece for piece, _ in steps.pre_tokenize_str("'The' iPad 2024")]
    assert pieces == ["'The", "'", "Ġi", "Pad", "Ġ", "2", "0", "2", "4"]

    given = asrlib.load_subject(transformers.AutoModelForCausalLM.from_pretrained(folder), tokenizer=tokenizer)
    assert given.tokenizer.backend_tokenizer.pre_tokenizer.__getstate__() == steps.__getstate__()
    assert tokenizer.backend_tokenizer.pre_tokenizer.__getstate__() != steps.__getstate__()


@pytest.mark.parametrize(
    ("model_type", "make"),
    [
        ("mistral", llama_2_style),
        ("mistral", lambda: wrapped(byte_level(("1", "0"), ("10", "0")))),
        ("llama", lambda: wrapped(byte_level())),
    ],
    ids=["SentencePiece", "Llama 3's vocabulary", "another family"],
)
def test_no_other_tokenizer_gets_mistrals_rule(model_with, model_type, make):
    loaded = load_outline(name_checkpoint(model_with(make(), model_type))).tokenizer
    states = [json.loads(each.backend_tokenizer.to_str())["pre_tokenizer"] for each in (loaded, make())]
    assert states[0] == states[1]


def chatting(bos, eos, turn, others=("<|endoftext|>",), prepends=False):
    backend = byte_level(special=tuple(dict.fromkeys(filter(None, ["<unk>", *others, bos, eos]))))
    if prepends:
        backend.post_processor = processors.TemplateProcessing(f"{bos} $A", None, [(bos, backend.token_to_id(bos))])
    turn = turn and turn.replace("ROLE", "{{ each.role }}").replace("TEXT", "{{ each.content }}")
    return wrapped(backend, bos, eos, chat_template=turn and f"{{% for each in messages %}}{turn}{{% endfor %}}")


@pytest.mark.parametrize(
    ("parts", "start"),
    [
        (("<|turn|>", "<|over|>", "<|turn|>ROLE TEXT<|over|>"), "<|endoftext|>"),
        ((None, "<|over|>", "ROLE TEXT<|over|>"), "<|endoftext|>"),
        (("<|im_start|>", "<|im_end|>", None), "<|endoftext|>"),
        (("<|turn|>", "<|over|>", "<|turn|>ROLE TEXT<|over|>", ("</s>", "<s>"), True), "<s>"),
        (("<|first|>", "<|over|>", "{% if loop.first %}<|first|>{% endif %}ROLE TEXT<|over|>"), "<|first|>"),
        (("</s>", "</s>", "TEXT</s>", ()), "</s>"),
        (("<|first|>", "<|over|>", "{{ raise_exception('no such role') }}"), "<|first|>"),
    ],
)
def test_plain_text_never_follows_a_role_marker(model_with, parts, start):
    folder = model_with(tokenizer := chatting(*parts))
    ids = [tokenizer.convert_tokens_to_ids(start), *tokenizer.encode("ba di", add_special_tokens=False)]
    assert RUNS["sentences"](folder).at[0, "surprisal_bits"] == pytest.approx(sum(plain_bits(folder, ids)), abs=1e-3)


def test_a_chat_model_with_no_token_for_plain_text_is_refused(model_with):
    folder = model_with(chatting("<|im_start|>", "<|im_end|>", None, ()))
    with pytest.raises(UserError, match="marker of a chat's turns"):
        RUNS["sentences"](folder)
    assert RUNS["no start"](folder).at[0, "surprisal_bits"] > 0


def test_smollm2s_chat_model_starts_as_its_base_model_does():
    subject = load_outline(name_checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct"))
    assert subject.tokenizer.convert_ids_to_tokens(list(subject.framing.start)) == ["<|endoftext|>"]


@pytest.mark.parametrize("scaling", [{"scale_attn_by_inverse_layer_idx": True}, {"scale_attn_weights": False}], ids=str)
def test_gpt2_scales_its_attention_as_its_configuration_says(tiny_folder, tokenizer, scaling):
    ids = [tokenizer.bos_token_id, *tokenizer.encode("bas dis fox")]
    folder, table = tiny_folder("gpt2", **scaling), pd.DataFrame({"sentence": ["bas dis fox"]})
    right = sum(plain_bits(folder, ids, attn_implementation="eager"))
    assert abs(right - sum(plain_bits(tiny_folder("gpt2"), ids))) > 0.05
    assert asrlib.score_sentences(folder, table).at[0, "surprisal_bits"] == pytest.approx(right, abs=1e-3)


def test_pythias_float32_stays_near_float64(pretrained):
    name = "EleutherAI/pythia-70m"
    subject, random = pretrained(name), np.random.default_rng(0)
    primes = [token for a, b in random.integers(300, 50_000, (16, 2)).tolist() for token in (a, a, b, 15)]
    inputs = [(0, *primes, *probe) for probe in random.integers(300, 50_000, (2, 3)).tolist()]
    readings = [Reading(ids[: at + 1], at) for ids in inputs for at in range(len(ids) - 1)]
    assert subject.path(readings) == "tree"
    ours = subject.log2_probabilities(readings, [token for ids in inputs for token in ids[1:]])

    plain, ids = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32), torch.tensor(inputs)
    with torch.no_grad():
        logits = [plain.to(dtype)(ids).logits[:, :-1] for dtype in (torch.float32, torch.float64)]
    rounded, exact = (
        each.log_softmax(-1).gather(-1, ids[:, 1:, None]).flatten().numpy() / math.log(2) for each in logits
    )
    assert np.abs(ours - exact).max() < TOLERANCE_BITS
    assert np.abs(ours - exact).mean() < np.abs(rounded - exact).mean() / 2


@torch.no_grad()
def test_centred_keys_change_neither_the_attention_nor_a_cache(tiny, tiny_folder):
    network, ids = tiny("gpt_neox").model, torch.arange(20, 30)[None]
    plain = transformers.AutoModelForCausalLM.from_pretrained(tiny_folder("gpt_neox"))
    np.testing.assert_allclose(attention_maps(network, ids.tolist()), attention_maps(plain, ids.tolist()), atol=1e-5)
    assert torch.equal(*(each.generate(ids, max_new_tokens=6, do_sample=False) for each in (network, plain)))


def test_xlnet_predicts_no_first_word_from_nothing(tiny_folder):
    grammar, folder = GRAMMAR | {"words": {"A": ["bas"], "B": ["dis"]}}, tiny_folder("xlnet")
    with pytest.raises(UserError, match=r"--padding.*--from-position 2"):
        asrlib.run_grammar(folder, grammar, 1)
    assert set(asrlib.run_grammar(folder, grammar, 1, from_position=2)["position"]) == {2, 3}
    assert set(asrlib.run_grammar(folder, grammar, 1, padding="fox .")["position"]) == {1, 2, 3}
    assert [stored.manifest()["corrections"] for stored in stored_runs(paths.user_store())] == [[], []]


@pytest.mark.parametrize(
    ("correction", "model_type", "make", "changed"),
    [
        ("word start", "mistral", llama_2_style, {"grammar", "spaced words"}),
        ("split", "mistral", lambda: wrapped(byte_level()), {"grammar", "sentences", "no start", "spaced words"}),
        ("role marker", "llama", lambda: chatting("<|im_start|>", "</s>", None), {*RUNS} - {"thesis", "no start"}),
        ("centred keys", "gpt_neox", lambda: wrapped(byte_level()), {*RUNS}),
    ],
)
def test_a_correction_is_recorded_by_just_the_runs_that_it_changes(model_with, correction, model_type, make, changed):
    assert runs_with(correction, asrlib.load_subject(model_with(make(), model_type))) == changed
