import re
import shutil

import pytest

import asrlib
from asrlib.cli import main
from asrlib.files import paths
from asrlib.store import verification
from asrlib.store.finding import stored_runs
from asrlib.store.folders import StoredRun


@pytest.fixture
def run(tiny):
    asrlib.run_priming(tiny("gpt2"), cycles=3)
    return stored_runs(paths.user_store())[0]


@pytest.fixture
def verify(capsys):
    return lambda: (main(["verify", "--store", str(paths.user_store()), "--seed", "0"]), capsys.readouterr().out)


def falsify(run, column, change, unit="cycle"):
    scores, manifest = run.read(), run.manifest()
    shutil.rmtree(run.folder)
    StoredRun(run.folder).add(
        scores.assign(**{column: scores[column] + change}), unit, manifest | {"blocks": {}}, manifest["scored_with"][0]
    )


def test_true_scores_pass_and_what_cannot_be_checked_is_named(run, tiny, ranking_file, verify):
    asrlib.run_priming(tiny("gpt2"), "seen/seen", cycles=1, ranking=ranking_file)
    status, report = verify()
    assert status == 0
    assert ",ok,24 probabilities" in report
    assert ",not checked," in report
    assert "mined ranking" in report


def test_one_changed_value_fails(run, verify):
    scores = run.read()
    scores.loc[100, "log2_p3_primed"] += 0.5
    scores.to_parquet(next(run.folder.glob("*.parquet")))
    status, report = verify()
    assert status == 1
    assert "altered" in report


@pytest.mark.parametrize(
    ("column", "change", "message"), [("log2_p2_unprimed", 0.01, "from its float64"), ("token3", 1, "stimuli")]
)
def test_wrong_values_fail_though_their_checksums_hold(run, verify, column, change, message):
    falsify(run, column, change)
    status, report = verify()
    assert status == 1
    assert message in report


@pytest.mark.parametrize(
    ("dtype", "change", "outcome"),
    [("float16", 0.2, "not checked"), ("float16", 1, "failed"), ("bfloat16", 5, "failed")],
)
def test_half_precision_fails_beyond_what_its_rounding_explains(tiny_folder, verify, dtype, change, outcome):
    asrlib.run_priming(tiny_folder("gpt2"), cycles=1, dtype=dtype, device="cpu")
    falsify(stored_runs(paths.user_store())[0], "log2_p3_primed", change)
    assert re.search(f",{outcome},.?12 probabilities", verify()[1])


@pytest.mark.parametrize(("command", "options"), [("words", ["--entropy"]), ("surprisal", [])])
def test_a_run_of_a_file_is_scored_again_by_repeating_its_command(tiny_folder, tmp_path, capsys, command, options):
    file, out = tmp_path / "items.csv", tmp_path / "out.csv"
    file.write_text("text\nbas bat bax\ndis fox\n")
    scoring = [command, str(file), "--sentence-column", "text", *options, "--out", str(out)]
    scoring += ["--model", str(tiny_folder("gpt2")), "--model", str(tiny_folder("llama"))]
    assert main(scoring) == 0
    out.unlink()
    assert main(["verify", *scoring]) == 0
    assert capsys.readouterr().out.count(",ok,") == 2
    assert not out.exists()

    falsify(stored_runs(paths.user_store())[0], "surprisal_bits", 0.1, "row")
    assert main(["verify", *scoring]) == 1
    assert capsys.readouterr().out.count(",failed,") == 1
    file.write_text("text\nbas bat\n")
    assert main(["verify", *scoring]) == 1
    assert "No run of" in capsys.readouterr().err


def test_an_empty_store_is_not_confirmed(verify):
    assert verify() == (1, "")


def test_beyond_the_tolerance_a_model_gets_a_bound_from_its_own_float64(run, verify, monkeypatch):
    monkeypatch.setattr(verification, "TOLERANCE_BITS", -1)  # as if it magnified its rounding
    assert re.search(r",ok,.*from its float64", verify()[1])
    falsify(run, "log2_p3_primed", 0.004)
    assert ",failed," in verify()[1]
