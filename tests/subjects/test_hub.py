"""Loading by name, against a stand-in hub on loopback."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

import asrlib
from asrlib import UserError
from asrlib.files import paths
from asrlib.store.finding import stored_runs
from asrlib.subjects.checkpoint import Checkpoint
from asrlib.subjects.hub import from_checkpoint


@pytest.fixture
def hub(monkeypatch, tmp_path, tiny_folder):
    """A hub that drops every connection unless given a status, and a cache with two revisions of one model."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            if status := server.first_statuses.pop(0) if server.first_statuses else server.status:
                self.send_error(status)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.first_statuses = [], None, []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_http, "time", SimpleNamespace(sleep=lambda _: None))  # between its retries
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    cached = tmp_path / "cache" / "models--lab--tiny"
    (cached / "refs").mkdir(parents=True)
    for seed, revision in enumerate(["main", "step1"]):
        (cached / "refs" / revision).write_text(str(seed) * 40)
        shutil.copytree(tiny_folder("gpt2", seed=seed), cached / "snapshots" / (str(seed) * 40))
    yield server
    server.shutdown()
    server.server_close()


def test_cached_revisions_load_without_a_request_and_keep_their_scores_apart(hub, tiny_folder):
    runs = [asrlib.run_priming("lab/tiny", cycles=1, revision=revision) for revision in ("main", "step1")]
    assert not hub.requests
    assert sorted(run.manifest()["commit"] for run in stored_runs(paths.user_store())) == ["0" * 40, "1" * 40]
    for seed, scores in enumerate(runs):
        assert scores.equals(asrlib.run_priming(tiny_folder("gpt2", seed=seed), cycles=1, store=False))


def test_loads_in_two_threads_leave_the_hub_online(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    first_began, second_began = threading.Event(), threading.Event()

    def first_load(*_, **__):
        first_began.set()
        second_began.wait(0.2)  # if they can overlap, the first to begin ends first

    def second_load(*_, **__):
        second_began.set()
        first.result()

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(from_checkpoint, first_load, Checkpoint("lab/tiny"))
        assert first_began.wait(10)
        from_checkpoint(second_load, Checkpoint("lab/tiny"))
    assert not constants.HF_HUB_OFFLINE


@pytest.mark.parametrize(
    ("first", "status", "message"),
    [
        ([], None, "hub cannot be reached"),
        ([], 404, "HTTP 404.*spelling"),
        ([], 503, "HTTP 503.*Try again later"),
        ([429, 503], 404, "HTTP 404"),
    ],
)
@pytest.mark.parametrize(("model", "revision"), [("lab/absent", "main"), ("lab/tiny", "step2")])
def test_a_busy_hub_is_asked_again_and_a_missing_model_is_named(
    hub, monkeypatch, first, status, message, model, revision
):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)  # or the client makes a request of its own
    hub.first_statuses, hub.status = list(first), status
    with pytest.raises(UserError, match=f"{model}.*{message}"):
        asrlib.load_subject(model, revision=revision)
    assert (len(hub.requests) == len(first) + 1) == (status == 404)
