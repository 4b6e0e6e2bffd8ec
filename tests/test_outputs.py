"""Nothing of the user's is overwritten."""

import io
import stat
import subprocess

import openpyxl
import pandas as pd
import pytest

from asrlib import UserError
from asrlib.cli import main
from asrlib.files import paths
from asrlib.files.outputs import write_table
from asrlib.files.tables import read_table
from asrlib.store.finding import stored_runs


@pytest.fixture
def run(tiny_folder, tmp_path, monkeypatch, capsys):
    (tmp_path / "corpus").mkdir()
    pd.DataFrame({"text": ["bas bas bat"] * 3}).to_parquet(tmp_path / "corpus" / "a.parquet")
    (tmp_path / "items.csv").write_text("sentence\nbas bat\n")
    (tmp_path / "link.csv").symlink_to("items.csv")
    monkeypatch.chdir(tmp_path)
    return lambda line: (main([*line.split(), "--model", str(tiny_folder("gpt2"))]), *capsys.readouterr())


@pytest.mark.parametrize(
    "line",
    [
        "mine corpus/a.parquet --out corpus/a.parquet",
        "mine corpus --out corpus/../corpus/a.parquet",
        "surprisal items.csv --out items.csv",
        "words items.csv --out link.csv",
        "priming --setting seen/seen --ranking link.csv --out items.csv",
    ],
)
def test_an_input_is_never_the_output(run, tmp_path, line):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    status, _, message = run(line)
    assert (status, "is an input" in message) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_ranking_in_the_corpuss_folder_is_not_mined(run, tmp_path):
    first = run("mine corpus --min-count 1")[1]
    (tmp_path / "corpus" / "redirected.txt").write_text(first)
    for _ in range(2):
        assert run("mine corpus --min-count 1 --out corpus/ranking.parquet")[0] == 0
    pd.testing.assert_frame_equal(pd.read_parquet("corpus/ranking.parquet"), pd.read_csv(io.StringIO(first)))


def test_a_link_and_a_files_permissions_stay(run, tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (tmp_path / "out.csv").symlink_to(private)
    assert run("surprisal items.csv --out out.csv")[0] == 0
    assert (tmp_path / "out.csv").is_symlink()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert "surprisal_bits" in private.read_text()


def test_a_workbook_holds_text_as_text_and_scores_as_numbers(run, tmp_path):
    typed = ["=1+1", "1/2", "007", "#N/A", "TRUE", "a\x01b", "_x0041_", "a\nb"]
    pd.DataFrame({"sentence": "bas bat", "=label": typed}).to_csv("typed.csv", index=False)
    assert run("surprisal typed.csv --out out.xlsx")[0] == 0
    _, labels, bits, *_, notes = openpyxl.load_workbook("out.xlsx").active.columns
    assert {(cell.data_type, cell.number_format) for cell in labels} == {("s", "@")}
    assert read_table("out.xlsx", ["sentence"])["=label"].tolist() == typed
    as_csv = pd.read_csv(io.StringIO(run("surprisal typed.csv")[1]), keep_default_na=False)
    assert as_csv["=label"].tolist() == typed
    assert [cell.value for cell in bits[1:]] == pytest.approx(as_csv["surprisal_bits"].tolist(), rel=1e-14)
    assert {cell.value for cell in notes[1:]} == {None}


def test_a_cell_that_a_workbook_would_cut_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"32,767.*\.csv"):
        write_table(pd.DataFrame({"text": ["a" * 40_000]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_checkout_with_windows_line_endings_has_intact_scores(tmp_path):
    files = subprocess.run(["git", "ls-files", "book/scores/archive"], cwd=paths.installed_book(), capture_output=True)
    if files.returncode:
        pytest.skip("needs a Git checkout")
    command = ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/", "--stdin"]
    subprocess.run(command, cwd=paths.installed_book(), input=files.stdout, check=True)
    assert len([stored.read() for stored in stored_runs(tmp_path / "book" / "scores")]) == 5
