"""Model-written files that stand for real stimulus files, through the commands, with their right values in bits."""

import io
import re
import shlex
from math import nan
from pathlib import Path

import pandas as pd
import pytest

from asrlib.cli import main

CASES = Path(__file__).with_name("cases")
PATIENT = 6.698
FERRY = [6.558, 11.164, 14.084, 10.655, 3.163, 5.404]


@pytest.fixture
def run(capsys, pretrained, monkeypatch):
    monkeypatch.chdir(CASES)
    subject = pretrained("distilbert/distilgpt2")
    monkeypatch.setattr("asrlib.subjects.loading.load_checkpoint", lambda *_: subject)
    return lambda line: (main([*shlex.split(line), "--model", "distilbert/distilgpt2"]), *capsys.readouterr())


@pytest.mark.parametrize(
    ("file", "right_options", "named", "bits"),
    [
        ("double-space.csv", "", "--keep-spacing", [PATIENT] * 2),
        ("context-column.csv", "--context-column context", "--context-column", [6.625, 18.483]),
        ("region-marks.csv", "--marks *", "--marks", [PATIENT] * 3),
        ("prefix-and-target.csv", "--target-is continuation", "--target-is continuation", [PATIENT]),
        ("target-by-position.csv", "--target-column word_number --target-is number", "--target-is number", [PATIENT]),
        (
            "other-column-names.csv",
            "--sentence-column acceptable unacceptable --target-column critical_word",
            "acceptable, unacceptable, critical_word. `--sentence-column`",
            [17.238, 18.244],
        ),
        ("workbook-sheets.xlsx", "--sheet critical", "--sheet", [PATIENT]),
        ("workbook-sheets.xlsx", "--sheet Fillers", "--sheet", [15.114]),
        ("unused-context.csv", "--context-column context", "--context-column context", [0.76]),
        ("double-space.csv", "--keep-spacing", "evened out", [PATIENT, 34.87]),
    ],
)
def test_the_plain_command_names_the_option_that_gives_the_right_value(run, file, right_options, named, bits):
    assert named in run(f"surprisal {file}")[2]
    status, out, _ = run(f"surprisal {file} {right_options}")
    assert status == 0
    assert pd.read_csv(io.StringIO(out))["surprisal_bits"].tolist() == pytest.approx(bits, abs=0.005)


def bits_of(out):
    return pd.read_csv(io.StringIO(out))["surprisal_bits"]


def assert_bits(out, right):
    """`right` is a list for all rows, or a dict for some."""
    bits = bits_of(out)[list(right)] if isinstance(right, dict) else bits_of(out)
    right = list(right.values()) if isinstance(right, dict) else right
    assert bits.tolist() == pytest.approx(right, abs=0.002, nan_ok=True)


@pytest.mark.parametrize(
    ("line", "right"),
    [
        ("rows-out-of-order.tsv --by story", {5: 11.164, 1: 7.626, 4: 8.694}),
        ("text-per-reader.csv --by text", FERRY * 2),
        ("pieces-as-rows.csv", [6.558, 13.567, 1.133, 16.450, 5.554, 8.858, 0.028, 9.582, 11.084]),
        ("unspaced-words.csv", [39.051, 26.507, 8.839, 24.918, 5.240]),
        ("empty-word.csv", [6.558, 11.164, nan, 14.084, 10.655]),
        ("psychopy-blank-rows.csv", [nan, 6.558, 17.295, 10.202, 13.726, nan]),
        ("columns-differ-in-case.csv --word-column Word", FERRY[:3]),
        ("r-row-names.tsv", [13.809, 9.843, 8.080, 10.085]),
        ("r-write-table.txt", FERRY[:4]),
        ("semicolons.txt", FERRY[:4]),
        ("quoted-speech.tsv", {2: 23.036}),
    ],
)
def test_each_word_gets_the_value_that_it_has_in_the_text_as_written(run, line, right):
    assert_bits(run(f"words {line}")[1], right)


@pytest.mark.parametrize(
    ("line", "asked", "right"),
    [
        ("skipped-words.csv --by reader --by text", ["--by text"], {9: 5.404}),
        ("items-without-by.csv", ["--by item"], {3: 1.740, 8: 1.740}),
        ("ibex-percent-comma.csv", ["--replace %2C=,"], {3: 21.829, 4: 2.078}),
        ("linger-underscores.csv", ["--replace '_= '", "--skip 'roi=?'"], [12.342, 33.919, 9.585, 21.569, 21.347, nan]),
        ("end-tags.csv", ["--replace '<EOS>='"], {4: 12.296}),
        ("aligner-pauses.csv", ["--skip word=sp"], [nan, 9.977, 14.323, 12.587, nan, 2.444, 5.537]),
    ],
)
def test_a_text_in_doubt_is_scored_only_with_the_options_that_the_message_names(run, line, asked, right):
    status, out, message = run(f"words {line}")
    assert (status, out, [each for each in asked if f"`{each}`" in message]) == (1, "", asked)
    file = line.split()[0]
    out = run(f"words {file} {' '.join(asked)}")[1]
    assert_bits(out, right)
    assert pd.read_csv(io.StringIO(out))["word"].tolist() == pd.read_csv(file)["word"].tolist()


@pytest.mark.parametrize(
    ("line", "place", "bits"),
    [
        ("words rows-out-of-order.tsv", 5, 22.96),
        ("words pieces-as-rows.csv", 2, 13.57),
        ("words ibex-percent-comma.csv", 3, 58.99),
        ("surprisal unused-context.csv", 0, 7.51),
    ],
)
def test_as_typed_scores_the_cells_as_they_stand(run, line, place, bits):
    assert bits_of(run(f"{line} --as-typed")[1])[place] == pytest.approx(bits, abs=0.01)


def test_no_word_is_lost_above_a_supposed_header(run):
    assert "seem to be: token. `--word-column`" in run("words header-like-word.tsv")[2]
    assert_bits(run("words header-like-word.tsv --word-column token")[1], [6.558, 7.824, 7.604, 5.122, 16.146])


def test_raw_results_of_pcibex_are_named(run):
    assert re.search("PCIbex.*Tidy it first", run("words pcibex-raw.csv")[2])


def test_a_row_a_word(run):
    assert "asrlib words" in run("surprisal word-per-row.tsv")[2]
    scores = pd.read_csv(io.StringIO(run("words word-per-row.tsv --by story")[1]))
    assert scores["surprisal_bits"].tolist() == pytest.approx(
        [6.558, 15.635, 15.114, 3.047, PATIENT, 15.756], abs=0.002
    )


def test_unnamed_columns_reach_a_parquet_file(run, tmp_path):
    assert run(f"surprisal unnamed-columns-parquet.csv --out '{tmp_path / 'x.parquet'}'")[0] == 0
    row = pd.read_parquet(tmp_path / "x.parquet").iloc[0]
    assert row.tolist()[1:5] == ["yes", "no", "patient", pytest.approx(PATIENT, abs=0.002)]


def test_an_unspaced_sentence_is_masked_token_by_token(capsys):
    assert (
        main(["surprisal", str(CASES / "unspaced-whole-sentence.csv"), "--model", "FacebookAI/xlm-roberta-base"]) == 0
    )
    # The sum of twelve plain forward passes, each with one token masked.
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).at[0, "surprisal_bits"] == pytest.approx(31.305, abs=0.002)
