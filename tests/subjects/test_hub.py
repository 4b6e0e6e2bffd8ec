"""Loading by name, against a stand-in hub on loopback."""

import hashlib
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pandas as pd
import pytest
import torch
import transformers
from huggingface_hub import constants
from huggingface_hub.utils import _http

import asrlib
from asrlib import UserError
from asrlib.files import paths
from asrlib.store.finding import stored_runs
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from asrlib.subjects.hub import UnavailableError, from_checkpoint
from asrlib.subjects.loading import load_outline

COMMIT, LISTING = "c" * 40, "tree"


class Hub(BaseHTTPRequestHandler):
    """Gives the server's `folder` as every model. A file that it has `faults` for gets those, and the last for good."""

    def do_GET(self):
        path = urlsplit(self.path).path
        name = LISTING if path.startswith("/api/models/") else path.rpartition("/")[2]
        self.server.requests.append(name)
        faults = self.server.faults.get(name, [200])
        if (status := faults.pop(0) if len(faults) > 1 else faults[0]) is None:
            return  # the connection is dropped
        files = {file.name: file.read_bytes() for file in self.server.folder.iterdir()}
        listed = [{"type": "file", "path": each, "size": len(held), "oid": each} for each, held in files.items()]
        answer = listed if "/tree/" in path else {"id": "lab/tiny", "sha": COMMIT}
        body = json.dumps(answer).encode() if name == LISTING else files.get(name, b"")
        self.send_response(status if body else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        if not body:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path, tiny_folder):
    """Its model is a cased BERT, which only its tokenizer_config.json keeps from lower-casing."""
    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.faults, server.folder = [], {}, shutil.copytree(tiny_folder("bert"), tmp_path / "cased")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "Bas", "bas", "dis"]
    cased = transformers.BertTokenizer({word: index for index, word in enumerate(words)}, do_lower_case=False)
    cased.save_pretrained(server.folder)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(_http, "time", SimpleNamespace(sleep=lambda _: None))  # between its retries
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def cache(tmp_path):
    """Puts a folder into the cache as transformers does, without the list of its files."""

    def fill(folder, revision="main", commit=COMMIT):
        cached = tmp_path / "cache" / "models--lab--tiny"
        (cached / "refs").mkdir(parents=True, exist_ok=True)
        (cached / "refs" / revision).write_text(commit)
        return shutil.copytree(folder, cached / "snapshots" / commit)

    return fill


def bits(model):
    table = pd.DataFrame({"sentence": ["dis Bas ."], "target": "Bas"})
    return asrlib.score_sentences(model, table, store=False).at[0, "surprisal_bits"]


def test_cached_revisions_load_without_a_request_and_keep_their_scores_apart(hub, cache, tiny_folder):
    for seed, revision in enumerate(["main", "step1"]):
        cache(tiny_folder("gpt2", seed=seed), revision, str(seed) * 40)
    runs = [asrlib.run_priming("lab/tiny", cycles=1, revision=revision) for revision in ("main", "step1")]
    assert not hub.requests
    assert sorted(run.manifest()["commit"] for run in stored_runs(paths.user_store())) == ["0" * 40, "1" * 40]
    for seed, scores in enumerate(runs):
        assert scores.equals(asrlib.run_priming(tiny_folder("gpt2", seed=seed), cycles=1, store=False))


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *[("tokenizer_config.json", status) for status in (429, 503, 404, None)],
        *[(name, 503) for name in ("config.json", "tokenizer.json", "model.safetensors", LISTING)],
    ],
)
def test_a_model_is_loaded_whole_or_not_at_all(hub, name, status):
    hub.faults[name] = [status]
    for _ in ("with an empty cache", "with what that left in it"):
        with pytest.raises(UnavailableError, match="list of files" if name == LISTING else name):
            bits("lab/tiny")
    hub.faults[name] = [200] if name == LISTING else [429, 503, 200]
    assert bits("lab/tiny") == bits(hub.folder)
    hub.requests.clear()
    subject = asrlib.load_subject("lab/tiny")
    assert subject.tokenizer.tokenize("Bas") == ["Bas"]
    assert subject.model.config.name_or_path == subject.tokenizer.name_or_path == "lab/tiny"
    assert not hub.requests


@pytest.mark.parametrize("name", ["tokenizer_config.json", "tokenizer.json", "model.safetensors"])
def test_a_half_filled_cache_is_completed_or_refused(hub, cache, monkeypatch, name):
    (cache(hub.folder) / name).unlink()
    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(UnavailableError, match="not in the cache"):
            bits("lab/tiny")
    assert bits("lab/tiny") == bits(hub.folder)


def test_a_missing_map_of_special_tokens_is_fetched_where_the_tokenizer_rests_on_it(hub, cache):
    (hub.folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    cache(hub.folder)
    (hub.folder / "special_tokens_map.json").write_text('{"mask_token": "dis"}')
    assert asrlib.load_subject("lab/tiny").tokenizer.mask_token == "dis"


def test_an_outline_needs_no_weights(hub):
    assert load_outline(Checkpoint("lab/tiny")).tokenizer.tokenize("Bas") == ["Bas"]
    assert "model.safetensors" not in hub.requests


def test_bin_weights_load_without_asking_the_hub_to_convert_them(hub, monkeypatch):
    expected, weights, asked = bits(hub.folder), hub.folder / "model.safetensors", []
    torch.save(asrlib.load_subject(hub.folder).model.state_dict(), hub.folder / "pytorch_model.bin")
    weights.unlink()
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda *given, **_: asked.append(given))
    assert bits("lab/tiny") == pytest.approx(expected, abs=1e-4)
    assert not asked


def test_all_shards_are_fetched_and_no_other_weights(hub):
    expected = bits(hub.folder)
    asrlib.load_subject(hub.folder).model.save_pretrained(hub.folder, max_shard_size="40KB")
    (hub.folder / "model.safetensors").unlink(missing_ok=True)
    (hub.folder / "pytorch_model.bin").write_text("the same again")
    assert bits("lab/tiny") == pytest.approx(expected, abs=1e-4)
    assert len({name for name in hub.requests if name.endswith(".safetensors")}) > 1
    assert "pytorch_model.bin" not in hub.requests


@pytest.mark.parametrize("alone", [False, True])
def test_an_adapter_on_the_hub_is_refused(hub, alone):
    (hub.folder / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    if alone:
        (hub.folder / "config.json").unlink()
    with pytest.raises(UserError, match="merge_and_unload"):
        asrlib.load_subject("lab/tiny")


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([None], "hub cannot be reached"),
        ([404], "HTTP 404.*spelling"),
        ([503], "HTTP 503.*Try again later"),
        ([429, 503, 404], "HTTP 404"),
    ],
)
def test_a_busy_hub_is_asked_again_and_a_missing_model_is_named(hub, faults, message):
    hub.faults["config.json"] = list(faults)
    with pytest.raises(UserError, match=f"lab/absent.*{message}"):
        asrlib.load_subject("lab/absent")
    if faults != [None]:
        assert (hub.requests.count("config.json") > len(faults)) == (faults == [503])


def test_two_loads_never_overlap(tiny_folder):
    checkpoint, first_began, second_began = name_checkpoint(tiny_folder("gpt2")), threading.Event(), threading.Event()

    def first_load(*_, **__):
        first_began.set()
        return second_began.wait(0.2)

    with ThreadPoolExecutor(1) as pool:
        overlapped = pool.submit(from_checkpoint, first_load, checkpoint)
        assert first_began.wait(10)
        from_checkpoint(lambda *_, **__: second_began.set(), checkpoint)
    assert not overlapped.result()
