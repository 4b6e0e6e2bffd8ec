import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch

import asrlib
from asrlib import UserError
from asrlib.analysis.normalization import LOG_PROBABILITIES
from asrlib.experiments.priming_run import PrimingScorer
from asrlib.files import paths
from asrlib.stimuli.trigrams.design import SETTINGS
from asrlib.stimuli.trigrams.patterns import TOKEN_COLUMNS
from asrlib.store import folders
from asrlib.store.finding import stored_runs
from asrlib.subjects import loading


@pytest.fixture
def scored(monkeypatch):
    """The numbers of the cycles that get scored."""
    cycles, score = [], PrimingScorer.score
    monkeypatch.setattr(PrimingScorer, "score", lambda self, chunk: cycles.extend(chunk) or score(self, chunk))
    return cycles


def assert_same(first, second):
    pd.testing.assert_frame_equal(first, second, rtol=0, atol=1e-4)


def only_run():
    (run,) = stored_runs(paths.user_store())
    return run


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_row_holds_the_scores_of_its_own_stimuli(tiny, ranking_file, setting):
    scores = asrlib.run_priming(tiny("gpt2"), setting, cycles=2, ranking=ranking_file)
    assert scores.groupby(["cycle", "prime", "probe"]).size().tolist() == [16] * (24 if "/random" in setting else 18)
    for (_, _, written), rows in scores.groupby(["cycle", "prime", "primes"]):
        primes, probes = np.array(written.split(), dtype=int).reshape(16, 3), rows[TOKEN_COLUMNS].to_numpy(int)
        again = asrlib.score_probes(tiny("gpt2"), primes, probes)
        columns = [*LOG_PROBABILITIES, "log2_ratio"]
        np.testing.assert_allclose(rows[columns], again[columns], rtol=0, atol=1e-4)
        assert rows["shares_token"].tolist() == np.isin(probes, primes).any(axis=1).tolist()
    assert_same(asrlib.run_priming(tiny("gpt2"), setting, cycles=2, ranking=ranking_file), scores)


def test_stimuli_do_not_depend_on_the_protocol_or_the_model(tiny):
    first, second = (
        asrlib.run_priming(tiny("gpt2"), cycles=2),
        asrlib.run_priming(tiny("bert"), "random/random", "thesis", 2),
    )
    assert_same(first[["primes", *TOKEN_COLUMNS]], second[["primes", *TOKEN_COLUMNS]])


def test_only_missing_cycles_are_scored_and_stored_ones_need_no_model(tiny_folder, scored, monkeypatch):
    monkeypatch.setattr(folders, "_SHELF", {"cycle": 2})
    folder = tiny_folder("gpt2")
    short, long = (asrlib.run_priming(folder, cycles=cycles) for cycles in (3, 5))
    assert scored == [0, 1, 2, 3, 4]
    assert len(list(only_run().folder.glob("*.parquet"))) == 3
    assert_same(long, asrlib.run_priming(folder, cycles=5, store=False))
    monkeypatch.setattr(loading, "load_checkpoint", None)
    pd.testing.assert_frame_equal(asrlib.run_priming(folder, cycles=3), short, check_exact=True)


def test_a_published_run_is_extended_in_the_users_store(tiny, scored, tmp_path, monkeypatch):
    published = tmp_path / "published"
    asrlib.run_priming(tiny("gpt2"), cycles=2, store=published)
    monkeypatch.setattr(paths, "published_store", lambda: published)
    before = {path: path.read_bytes() for path in published.rglob("*.*")}
    scores = asrlib.run_priming(tiny("gpt2"), cycles=3)
    assert scored == [0, 1, 2]
    assert scores["cycle"].unique().tolist() == [0, 1, 2]
    assert only_run().read()["cycle"].unique().tolist() == [2]
    assert {path: path.read_bytes() for path in published.rglob("*.*")} == before


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"protocol": "thesis"},
        {"setting": "random/same"},
        {"prime_tokens": 3},
        {"probe_tokens": 3},
        {"repeats": 3},
        {"prime_design": "marcus"},
        {"prime_design": "varied"},
        {"neutral_primes": True},
        {"pause": ","},
        {"vocabulary": "words"},
        {"padding": "bas"},
    ],
    ids=str,
)
def test_other_parameters_never_get_a_runs_scores(tiny_folder, scored, change):
    first, second = (asrlib.run_priming(tiny_folder("xlnet"), cycles=1, **options) for options in ({}, change))
    assert scored == [0, 0]
    assert first["log2_ratio"].mean() != second["log2_ratio"].mean()


def test_other_weights_dtypes_and_rankings_never_get_a_runs_scores(tiny_folder, ranking_file, scored, tmp_path):
    folder = shutil.copytree(tiny_folder("gpt2"), tmp_path / "model")

    def run(subject):
        return asrlib.run_priming(subject, "seen/seen", cycles=1, ranking=ranking_file)["log2_ratio"].mean()

    results = [run(folder), run(asrlib.load_subject(folder, dtype="bfloat16"))]
    shutil.copy(tiny_folder("gpt2", seed=1) / "model.safetensors", folder)
    results.append(run(folder))
    ranking_file.write_text(ranking_file.read_text().replace(",80.5,", ",0.5,"))
    results.append(run(folder))
    trained = asrlib.load_subject(folder)
    with torch.no_grad():
        trained.model.transformer.ln_f.bias.add_(0.5)
    results.append(run(trained))
    assert len(set(results)) == len(scored) == 5
    assert run(folder) == results[3]


def test_weights_changed_in_memory_are_not_found_by_the_models_name(tiny_folder):
    trained = asrlib.load_subject(tiny_folder("gpt2"))
    with torch.no_grad():
        trained.model.transformer.ln_f.bias.add_(0.5)
    asrlib.run_priming(trained, cycles=1)
    by_name = asrlib.run_priming(tiny_folder("gpt2"), cycles=1)
    assert_same(by_name, asrlib.run_priming(tiny_folder("gpt2"), cycles=1, store=False))


def test_seen_trigrams_are_stored_by_place_alone(tiny, ranking_file):
    asrlib.run_priming(tiny("gpt2"), "seen/seen", cycles=1, ranking=ranking_file)
    stored = only_run().read()
    assert stored[["primes", *TOKEN_COLUMNS]].isna().all(axis=None)
    assert stored["probe_place"].between(0, 31).all()


@pytest.mark.parametrize("name", ["*.parquet", "manifest.json"])
@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data.replace(b"corr", b"xorr")[1:] + b" "])
def test_a_damaged_file_is_named(tiny, name, damage):
    asrlib.run_priming(tiny("gpt2"), cycles=1)
    (path,) = only_run().folder.glob(name)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=f"{path.name} is missing, cut short or altered"):
        asrlib.run_priming(tiny("gpt2"), cycles=1)
    assert len(asrlib.run_priming(tiny("gpt2"), cycles=1, seed=1)) == 192


@pytest.mark.parametrize(("change", "message"), [({"format": 2}, "store format 2"), ({"weights": "x"}, "altered")])
def test_a_newer_or_edited_manifest_is_refused(tiny, change, message):
    asrlib.run_priming(tiny("gpt2"), cycles=1)
    path = only_run().folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UserError, match=message):
        asrlib.run_priming(tiny("gpt2"), cycles=1)


@pytest.mark.parametrize("writes_before_full", [0, 1])
def test_a_full_disk_loses_nothing_stored(tiny, monkeypatch, writes_before_full):
    before = asrlib.run_priming(tiny("gpt2"), cycles=1)
    allowed = iter(range(writes_before_full))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    with pytest.raises(UserError, match="No space left"):
        asrlib.run_priming(tiny("gpt2"), cycles=2)
    assert_same(asrlib.run_priming(tiny("gpt2"), cycles=1), before)


def test_two_writers_of_one_run_store_each_cycle_once(tiny, tmp_path):
    scores = asrlib.run_priming(tiny("gpt2"), cycles=8, store=False)

    def write(order):
        for cycle in order:
            folders.StoredRun(tmp_path / "run").add(scores[scores["cycle"] == cycle], "cycle", {}, {})

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, [range(8), range(7, -1, -1)]))
    assert_same(folders.StoredRun(tmp_path / "run").read(), scores)


def test_a_killed_run_resumes(tiny_folder, scored):
    command = [sys.executable, "-m", "asrlib", "priming", "--model", tiny_folder("gpt2"), "--cycles", "5000"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not stored_runs(paths.user_store()):
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    done = only_run().cycles()
    resumed = asrlib.run_priming(tiny_folder("gpt2"), cycles=done + 1)
    assert scored == [done]
    assert_same(resumed, asrlib.run_priming(tiny_folder("gpt2"), cycles=done + 1, store=False))


def test_two_processes_share_a_store_and_one_may_be_interrupted(tiny_folder):
    command = [sys.executable, "-m", "asrlib", "priming", "--model", tiny_folder("gpt2"), "--cycles"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits SIG_IGN
    with (
        subprocess.Popen([*command, "50000"], stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as stopped,
        subprocess.Popen([*command, "200"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as finished,
    ):
        assert finished.wait() == 0
        stopped.send_signal(signal.SIGINT)
        message = stopped.communicate()[1]
    assert stopped.returncode == 130
    assert "Traceback" not in message
    stored = only_run().read()
    assert (stored.groupby("cycle").size() == 192).all()
    alone = asrlib.run_priming(tiny_folder("gpt2"), cycles=200, store=False)
    assert_same(stored[stored["cycle"] < 200], alone[stored.columns].astype(stored.dtypes))
