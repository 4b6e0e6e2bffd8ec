import os
import signal
import socket
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import asrlib
from asrlib import UserError
from asrlib.cli import main
from asrlib.files import paths
from asrlib.store import cluster
from asrlib.store.finding import stored_runs
from asrlib.store.folders import StoredRun

CYCLES = 400


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as local, Client(local) as connected:
        yield connected


def assert_as_one_process(scores, folder):
    alone = asrlib.run_priming(folder, cycles=CYCLES, store=False)
    pd.testing.assert_frame_equal(scores, alone, rtol=0, atol=1e-4)


def test_two_workers_each_load_the_model_once_and_give_the_table_of_one_process(client, tiny_folder, tmp_path):
    def count_loads():
        from asrlib.subjects import loading

        load, loading.loads = loading.load_checkpoint, []
        loading.load_checkpoint = lambda *given: loading.loads.append(given) or load(*given)

    client.run(count_loads)
    arguments = ["--model", str(tiny_folder("gpt2")), "--cycles", str(CYCLES), "--out", str(tmp_path / "out.parquet")]
    assert main(["priming", *arguments, "--scheduler", client.scheduler.address]) == 0
    assert list(client.run(lambda: len(sys.modules["asrlib.subjects.loading"].loads)).values()) == [1, 1]
    assert stored_runs(paths.user_store())[0].cycles() == CYCLES
    assert_as_one_process(pd.read_parquet(tmp_path / "out.parquet"), tiny_folder("gpt2"))


def test_a_workers_mistake_comes_back_as_one_message(client, tiny, tiny_folder):
    with pytest.raises(UserError, match="The pause 'a b'"):
        asrlib.run_priming(tiny_folder("gpt2"), pause="a b", scheduler=client.scheduler.address)
    with pytest.raises(UserError, match="give a hub name or a folder"):
        asrlib.run_priming(tiny("gpt2"), scheduler=client.scheduler.address)


def test_a_worker_killed_midway_costs_nothing(client, tiny_folder, monkeypatch):
    victims, add = list(client.run(os.getpid).values())[:1], StoredRun.add

    def kill_then_add(*given):
        if victims:
            os.kill(victims.pop(), signal.SIGKILL)
        add(*given)

    monkeypatch.setattr(StoredRun, "add", kill_then_add)
    scores = asrlib.run_priming(tiny_folder("gpt2"), cycles=CYCLES, scheduler=client.scheduler.address)
    assert not victims
    assert_as_one_process(scores, tiny_folder("gpt2"))


def test_a_scheduler_that_does_not_answer_is_named(tiny_folder, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="Cannot reach a Dask scheduler"):
            asrlib.run_priming(tiny_folder("gpt2"), scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_grammar_runs_on_the_cluster_too(client, tiny_folder):
    scores = asrlib.run_grammar(tiny_folder("gpt2"), "aab-abb-gaps", 80, scheduler=client.scheduler.address)
    alone = asrlib.run_grammar(tiny_folder("gpt2"), "aab-abb-gaps", 80, store=False)
    pd.testing.assert_frame_equal(scores, alone, rtol=0, atol=1e-4)


def test_a_worker_uses_its_threads_and_a_deserted_run_ends(tiny_folder, monkeypatch):
    def note_threads():
        import torch

        torch.asked, set_threads = [], torch.set_num_threads
        torch.set_num_threads = lambda count: torch.asked.append(count) or set_threads(count)

    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "_DESERTED_SECONDS", 0.2)
    add, asked = StoredRun.add, []
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as local, Client(local, set_as_default=False) as connected:

        def end_the_job_then_add(*given):
            if not asked:
                asked.extend(*connected.run(lambda: sys.modules["torch"].asked).values())
                local.scale(0)
            add(*given)

        connected.run(note_threads)
        monkeypatch.setattr(StoredRun, "add", end_the_job_then_add)
        with pytest.raises(UserError, match="workers have all ended"):
            asrlib.run_priming(tiny_folder("gpt2"), cycles=20_000, scheduler=local.scheduler_address)
    assert set(asked) == {2}
    assert stored_runs(paths.user_store())[0].cycles()
