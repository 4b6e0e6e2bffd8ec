"""Weights, configuration and tokenizer all decide a run, and a folder's path does not."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from huggingface_hub import constants

import asrlib
from asrlib.cli import main
from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint
from asrlib.store.finding import stored_runs
from asrlib.store.folders import StoredRun
from asrlib.store.runs import run_of
from asrlib.store.tables import kept_table
from asrlib.subjects import loading

NAME = "lab/tiny"


@pytest.fixture
def commit(tmp_path, monkeypatch):
    """Puts a folder into the cache as the newest commit of the model. The hub is offline."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def add(folder, digit):
        cached = tmp_path / "cache" / "models--lab--tiny"
        (cached / "refs").mkdir(parents=True, exist_ok=True)
        (cached / "refs" / "main").write_text(digit * 40)
        return shutil.copytree(folder, cached / "snapshots" / (digit * 40))

    return add


def bits(model=NAME, sentences=("bas bat bax", "dis fox"), **options):
    return asrlib.score_sentences(model, pd.DataFrame({"sentence": sentences}), **options)["surprisal_bits"].tolist()


def edit(file, change):
    content = json.loads(file.read_bytes())
    change(content)
    file.write_text(json.dumps(content))


def new_configuration(snapshot):
    edit(snapshot / "config.json", lambda config: config.update(activation_function="relu"))


def new_tokenizer(snapshot):
    def swap(tokenizer):
        vocabulary = tokenizer["model"]["vocab"]
        vocabulary["bas"], vocabulary["dis"] = vocabulary["dis"], vocabulary["bas"]

    edit(snapshot / "tokenizer.json", swap)


def without_fingerprints(stored, name=None, **changes):
    """Rewrites a run as it was stored before manifests had them."""
    manifest, scores = stored.manifest(), stored.read()
    shutil.rmtree(stored.folder)
    older = {key: value for key, value in manifest.items() if key not in ("files", "weight_files", "checked", "blocks")}
    rewritten = StoredRun(stored.folder.with_name(name or stored.folder.name))
    rewritten.add(scores, "row", older | changes, manifest["scored_with"][0])


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize(("seed", "change"), [(1, lambda _: None), (0, new_configuration), (0, new_tokenizer)])
def test_an_updated_model_gets_no_old_score_and_mixes_no_rows(commit, tiny_folder, seed, change, older):
    first, old = commit(tiny_folder("gpt2"), "a"), bits()
    if older:
        without_fingerprints(*stored_runs(paths.user_store()))
        shutil.rmtree(first)
    change(commit(tiny_folder("gpt2", seed=seed), "b"))
    longer = ("bas bat bax", "dis fox", "fox bas")
    assert bits(sentences=longer) == pytest.approx(bits(sentences=longer, store=False), abs=1e-4)
    assert bits() == pytest.approx(bits(store=False), abs=1e-4) != old
    assert len([run.read() for run in stored_runs(paths.user_store())]) == 3


@pytest.mark.parametrize("older", [False, True])
def test_a_new_readme_costs_no_score_and_no_load(commit, tiny_folder, monkeypatch, older):
    commit(tiny_folder("gpt2"), "a")
    old = bits()
    if older:
        without_fingerprints(*stored_runs(paths.user_store()))
    (commit(tiny_folder("gpt2"), "b") / "README.md").write_text("A tiny model.")
    monkeypatch.setattr(loading, "load_checkpoint", None)
    assert bits() == old


def test_a_loaded_model_keeps_its_version_when_the_cache_moves_on(commit, tiny_folder):
    commit(tiny_folder("gpt2"), "a")
    subject = asrlib.load_subject(NAME)
    new_tokenizer(commit(tiny_folder("gpt2"), "b"))
    assert bits(subject) != bits() == bits(store=False)


def test_a_run_is_read_without_its_model_and_without_torch(commit, tiny_folder, tmp_path):
    commit(tiny_folder("gpt2"), "a")
    old = bits()
    program = f"""
import shutil, sys, asrlib, pandas
for _ in ("with the model at hand", "without it"):
    scores = asrlib.score_sentences({NAME!r}, pandas.DataFrame({{"sentence": ["bas bat bax", "dis fox"]}}))
    assert scores["surprisal_bits"].tolist() == {old} and "torch" not in sys.modules
    shutil.rmtree({constants.HF_HUB_CACHE!r}, ignore_errors=True)
"""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
        patch.setenv("HF_HUB_OFFLINE", "1")
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_an_older_run_is_checked_for_corrections_or_says_that_it_was_not(commit, tiny_folder, monkeypatch, caplog):
    snapshot = commit(tiny_folder("gpt_neox"), "a")
    true = bits()
    without_fingerprints(*stored_runs(paths.user_store()), corrections=[])
    (older,) = stored_runs(paths.user_store())
    older.folder.rename(older.folder.with_name(older.folder.name.replace("-centred-keys", "")))
    shutil.rmtree(snapshot.parents[1])
    assert bits() == true
    assert "was not checked" in caplog.text

    asked = []
    outline = loading.load_outline(asrlib.load_subject(tiny_folder("gpt_neox")).checkpoint)
    monkeypatch.setattr(loading, "load_outline", lambda checkpoint: asked.append(checkpoint.revision) or outline)
    for _ in range(2):
        with pytest.raises(asrlib.UserError, match="not in the cache"):  # it has to be scored anew
            bits()
    assert asked == ["a" * 40]


def test_a_kept_table_follows_its_models(commit, tiny_folder):
    def keep(value):
        return kept_table("mine", {}, lambda: pd.DataFrame({"value": [value]}), models=[NAME])["value"].item()

    commit(tiny_folder("gpt2"), "a")
    assert [keep(1), keep(2)] == [1, 1]
    commit(tiny_folder("gpt2"), "b")
    assert keep(3) == 1
    commit(tiny_folder("gpt2", seed=1), "c")
    assert [keep(4), keep(5)] == [4, 4]


def test_no_path_is_stored_and_a_moved_folder_keeps_its_runs(tiny_folder, tmp_path, monkeypatch, capsys):
    folder = shutil.copytree(tiny_folder("gpt2"), tmp_path / "alice" / "tiny")
    old, changed = asrlib.run_priming(folder, cycles=1), asrlib.load_subject(folder)
    changed.model.lm_head.weight.data *= 2
    asrlib.run_priming(changed, cycles=1)
    kept_table("mine", {"model": str(folder)}, lambda: pd.DataFrame({"value": [1]}), models=[folder])
    for stored in stored_runs(paths.user_store()):
        assert "alice" not in f"{stored.name} {stored.manifest()}"

    moved, verify = folder.parent.rename(tmp_path / "bob") / "tiny", ["verify", "--store", str(paths.user_store())]
    assert main(verify) == 1
    assert "--model FOLDER" in capsys.readouterr().out
    assert main([*verify, "--model", str(moved)]) == 0
    monkeypatch.setattr(loading, "load_checkpoint", None)
    assert asrlib.run_priming(moved, cycles=1).equals(old)


def test_a_run_that_was_stored_with_its_path_is_served_and_shown_without_it(tiny_folder, monkeypatch):
    old, (stored,) = bits(folder := tiny_folder("gpt2")), stored_runs(paths.user_store())
    run = stored.manifest()["run"]
    run["checkpoint"]["model"] = str(folder)
    without_fingerprints(stored, f"surprisal_{fingerprint(run)[:12]}_{stored.manifest()['weights']}", run=run)
    monkeypatch.setattr(loading, "load_checkpoint", None)
    assert bits(folder) == old
    manifest = stored_runs(paths.user_store())[0].manifest()
    assert run_of(manifest).describe(manifest).model == f"./{folder.name}"
