import io

import pandas as pd
import pytest

import asrlib
from asrlib.cli import main


def test_priming_writes_the_librarys_table_and_a_summary(tiny_folder, capsys, tmp_path):
    folder = tiny_folder("gpt2")
    arguments = ["priming", "--model", str(folder), "--cycles", "3", "--seed", "5", "--protocol", "thesis"]
    assert main(arguments) == 0
    out, err = capsys.readouterr()
    expected = asrlib.run_priming(folder, protocol="thesis", cycles=3, seed=5)
    assert pd.read_csv(io.StringIO(out))["log2_ratio"].tolist() == pytest.approx(expected["log2_ratio"].tolist())
    assert "AAB against ABB" in err

    assert main([*arguments, "--out", str(tmp_path / "scores.parquet")]) == 0
    assert capsys.readouterr().out == ""
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "scores.parquet"), expected)


def test_the_defaults_are_the_documented_ones(tiny_folder, capsys):
    assert main(["priming", "--model", str(tiny_folder("gpt2"))]) == 0
    expected = asrlib.run_priming(tiny_folder("gpt2"), "random/random", "corrected", 32, 0)
    assert capsys.readouterr().out == expected.to_csv(index=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--setting", "random"], "Unknown setting 'random'"),
        (["--protocol", "new"], "Unknown protocol 'new'"),
        (["--vocabulary", "nouns"], "Unknown vocabulary 'nouns'"),
        (["--cycles", "0"], "cycles must be a whole number from 1"),
        (["--cycles", "1000000000"], "cycles must be a whole number from 1 to 100,000"),
        (["--seed", "-1"], "seed must be"),
        (["--repeats", "100"], "1,603 tokens long"),
        (["--prime-design", "mixed"], "Unknown prime_design 'mixed'"),
        (["--prime-design", "marcus", "--repeats", "2"], "sets prime_tokens and repeats itself"),
        (["--prime-design", "varied", "--setting", "seen/random"], "needs random primes"),
        (["--varied-primes", "8"], "goes with the prime design 'varied'"),
        (["--neutral-primes", "--setting", "random/same"], "neutral_primes needs"),
        (["--dtype", "int8"], "Unknown dtype 'int8'"),
        (["--pause", "a b"], "The pause 'a b'"),
        (["--device", "abacus"], "The device 'abacus'"),
        (["--padding", "bas"], "for XLNet alone"),
        (["--setting", "seen/seen"], "asrlib mine"),
        (["--setting", "seen/seen", "--ranking", "absent.csv"], "no file 'absent.csv'"),
        (["--out", "scores.xls"], ".csv, .xlsx or .parquet"),
        (["--out", "absent/scores.csv"], "existing, writable folder"),
        (["--model", "./absent"], "no such folder"),
        (["--model", "not a name"], "Cannot load the model 'not a name'"),
    ],
)
def test_a_mistake_gets_one_message_before_any_scoring(tiny_folder, capsys, tmp_path, arguments, message):
    assert main(["priming", "--model", str(tiny_folder("gpt2")), *arguments]) == 1
    out, err = capsys.readouterr()
    assert message in err.splitlines()[-1]
    assert out == ""
    assert "Scoring" not in err
    assert not (tmp_path / "user-store").exists()


def test_a_mined_ranking_feeds_a_seen_setting(tiny_folder, tokenizer, tmp_path, capsys):
    words = tokenizer.convert_ids_to_tokens(range(20, 100))
    lines = [f"{a} {a} {b} {a} {b} {b}" for a, b in zip(words[:40], words[40:], strict=True)]
    (tmp_path / "corpus.txt").write_text("\n".join(lines * 2))
    model, ranking = ["--model", str(tiny_folder("gpt2"))], str(tmp_path / "ranking.csv")
    assert main(["mine", str(tmp_path / "corpus.txt"), *model]) == 0
    assert "`--min-count 2` gives that many" in capsys.readouterr().err
    assert main(["mine", str(tmp_path / "corpus.txt"), *model, "--min-count", "2", "--out", ranking]) == 0
    assert main(["priming", *model, "--setting", "seen/seen", "--ranking", ranking, "--cycles", "2"]) == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
    columns = ["token1", "token2", "token3"]
    assert len(scores.merge(pd.read_csv(ranking), on=columns)) == len(scores) == 2 * 9 * 16
