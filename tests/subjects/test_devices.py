"""Batching on any device, and a GPU's numbers. The GPU tests use full-size models with random weights."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

import asrlib
from asrlib import UserError
from asrlib.analysis.normalization import LOG_PROBABILITIES
from asrlib.subjects.training import Progress, train
from asrlib.subjects.tuning import linear, prefers_onednn

TOLERANCE = 0.002
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
FULL_SIZE = {
    "gpt2": (transformers.AutoModelForCausalLM, {}),
    "bert": (
        transformers.AutoModelForMaskedLM,
        {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096},
    ),
    "xlnet": (transformers.AutoModelForCausalLM, {}),
}


def with_memory_for(subject, tokens, fed, error=torch.OutOfMemoryError):
    def check(_, ids):
        if ids[0].numel() > tokens:
            raise error
        fed.append(ids[0].numel())

    return subject.model.get_input_embeddings().register_forward_pre_hook(check)


def exhaust_the_cpu(*_):
    torch.empty(2**60, dtype=torch.uint8)


def errors_of_memory():
    with pytest.raises(RuntimeError) as on_the_cpu:
        exhaust_the_cpu()
    return [
        torch.OutOfMemoryError(),
        on_the_cpu.value,
        MemoryError(),
        RuntimeError("MPS backend out of memory (MPS all"),
    ]


@pytest.mark.parametrize("error", errors_of_memory(), ids=["cuda", "cpu", "numpy", "mps"])
@pytest.mark.parametrize("model_type", ["gpt2", "bert"])
def test_running_out_of_memory_halves_the_batch_and_goes_on(tiny, tiny_folder, model_type, error):
    subject, fed = asrlib.load_subject(tiny_folder(model_type), "cpu"), []
    with with_memory_for(subject, 300, fed, error):
        scores = asrlib.run_priming(subject, cycles=4, store=False)
    assert max(fed) > 150
    pd.testing.assert_frame_equal(scores, asrlib.run_priming(tiny(model_type), cycles=4, store=False), atol=1e-4)
    with with_memory_for(subject, 10, fed, error), pytest.raises(UserError, match="does not fit"):
        asrlib.run_priming(subject, cycles=1, store=False)


def test_a_model_too_big_for_its_device_gets_one_message(tiny_folder, monkeypatch):
    folder = tiny_folder("gpt2")
    monkeypatch.setattr(transformers.GPT2LMHeadModel, "eval", exhaust_the_cpu)
    with pytest.raises(UserError, match="does not fit in the memory of cpu"):
        asrlib.load_subject(folder, "cpu")


def test_the_route_of_a_product_follows_the_processor():
    amd = ["AMD EPYC 7B13", "AMD64 Family 25 Model 1 Stepping 1, AuthenticAMD"]
    others = ["Intel(R) Xeon(R) CPU @ 2.20GHz", "Intel64 Family 6 Model 158 Stepping 10, GenuineIntel", "arm", "i386"]
    assert [name for name in amd + others if prefers_onednn(name, "AVX512")] == amd
    assert not any(prefers_onednn(name, "AVX2") for name in amd + others)


def test_a_batch_is_filled_across_cycles_and_scores_leave_the_device_once(tiny_folder, monkeypatch):
    subject, fed, copies = asrlib.load_subject(tiny_folder("gpt2"), "cpu"), [], []
    subject.batch_tokens = 8192
    for name in ("cpu", "item", "tolist"):
        method = getattr(torch.Tensor, name)
        monkeypatch.setattr(torch.Tensor, name, lambda tensor, method=method: copies.append(method) or method(tensor))
    with with_memory_for(subject, 8192, fed):
        asrlib.run_priming(subject, cycles=20, store=False)
    assert max(fed) > 20 * 200
    assert len(copies) == 1


@pytest.mark.parametrize("shape", [(1, 40), (3, 7, 40), (0, 40)])
@pytest.mark.parametrize("with_bias", [True, False])
@pytest.mark.parametrize("width", [5120, 9000])
def test_the_fast_product_is_torchs_own(shape, with_bias, width):
    torch.manual_seed(0)
    hidden, weight = torch.randn(*shape[:-1], 80)[..., ::2], torch.randn(40, width).T
    bias = torch.randn(width) if with_bias else None
    expected = torch.nn.functional.linear(hidden, weight, bias)
    for inference in (True, False):
        with torch.inference_mode(inference):
            torch.testing.assert_close(linear(hidden, weight, bias), expected)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_widened_half_precision_product_is_torchs_own(dtype, monkeypatch):
    monkeypatch.setattr("asrlib.subjects.tuning._EMULATED", [dtype])
    monkeypatch.setattr("asrlib.subjects.tuning._WIDENED_AT_ONCE", 1000)
    torch.manual_seed(0)
    hidden, weight, bias = (torch.randn(shape).to(dtype) for shape in [(3, 7, 40), (90, 40), (90,)])
    with torch.inference_mode():
        torch.testing.assert_close(linear(hidden, weight, bias), torch.nn.functional.linear(hidden, weight, bias))


def test_no_kernel_shortens_its_products_while_a_model_is_scored(tiny):
    subject, seen, cudnn = tiny("gpt2"), set(), torch.backends.cudnn

    def look(*_):
        seen.update([cudnn.rnn.fp32_precision, cudnn.conv.fp32_precision])

    with subject.model.register_forward_pre_hook(look):
        asrlib.score_probes(subject, [[20, 21, 20]], [[30, 31, 30]])
    assert seen == {"ieee"}
    assert cudnn.rnn.fp32_precision == cudnn.conv.fp32_precision == "tf32"


def test_a_saved_training_goes_on_only_with_the_code_that_began_it(tiny, tmp_path):
    config = tiny("llama").model.config

    def ones():
        return np.ones((1, 4))

    def zeros():
        return np.zeros((1, 4))

    def pauses(next_batch):
        network, progress = transformers.AutoModelForCausalLM.from_config(config), Progress(tmp_path / "saved")
        training = train(network, next_batch, steps=2, learning_rate=1e-3, tests=1, label="it", progress=progress)
        return [step for step, _ in training]

    assert [pauses(ones), pauses(ones), pauses(zeros)] == [[0, 2], [], [0, 2]]


def test_a_loaded_model_can_still_be_trained_and_saved(tiny_folder, tmp_path):
    subject = asrlib.load_subject(tiny_folder("gpt2"), "cpu")
    subject.model(torch.tensor([[20, 21]])).logits.sum().backward()
    assert all(parameter.grad is not None for parameter in subject.model.parameters())
    subject.model.save_pretrained(tmp_path)
    subject.tokenizer.save_pretrained(tmp_path)
    assert asrlib.load_subject(tmp_path, "cpu").loaded_weights == subject.loaded_weights


@pytest.fixture(scope="module", params=FULL_SIZE)
def full_size(request, tmp_path_factory, tokenizer):
    kind, options = FULL_SIZE[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    torch.manual_seed(0)
    kind.from_config(transformers.AutoConfig.for_model(request.param, **options)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@needs_gpu
def test_a_gpu_gives_the_cpus_numbers(full_size):
    sentences = pd.DataFrame({"sentence": ["bas bat bax baz", "bes " * 30 + "bat"], "target": "bat"})
    results = []
    for device in ("cuda", "cpu"):
        subject = asrlib.load_subject(full_size, device)
        runs = [asrlib.run_priming(subject, protocol=each, cycles=1, store=False) for each in ("thesis", "corrected")]
        surprisal = asrlib.score_sentences(subject, sentences, store=False)["surprisal_bits"]
        results.append(np.append(pd.concat(runs)[LOG_PROBABILITIES], surprisal))
    np.testing.assert_allclose(*results, rtol=0, atol=TOLERANCE)


@needs_gpu
@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_half_precision_on_a_gpu_stays_near_float32(full_size, dtype):
    if full_size.name.startswith("xlnet"):
        pytest.skip("XLNet runs in float32 only")
    half, full = (
        asrlib.run_priming(full_size, cycles=1, store=False, device="cuda", dtype=each) for each in (dtype, "float32")
    )
    assert 0 < (half[LOG_PROBABILITIES] - full[LOG_PROBABILITIES]).abs().to_numpy().mean() < 0.1
