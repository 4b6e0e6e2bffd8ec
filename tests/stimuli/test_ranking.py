import pandas as pd
import pytest
from transformers import AutoTokenizer

from asrlib import UserError
from asrlib.stimuli.trigrams.ranking import THESIS_RANKINGS, read_ranking, thesis_ranking
from studies.archive import MODELS

SAVED_AS = {
    "semicolons and decimal commas": lambda rows: [row.replace(",", ";").replace(".5", ",5") for row in rows],
    "tabs": lambda rows: [row.replace(",", "\t") for row in rows],
    "a title and empty rows": lambda rows: ["My ranking, final", "", *rows[:5], ",,,,,,", "", *rows[5:]],
    "other letter case": lambda rows: [rows[0].upper(), *(row.lower() for row in rows[1:])],
    "a byte-order mark and CRLF": lambda rows: ["\ufeff" + rows[0] + "\r", *(row + "\r" for row in rows[1:])],
    "spaces and quotes": lambda rows: [", ".join(f'"{cell}"' for cell in row.split(",")) for row in rows],
    "ids as floats": lambda rows: [row.replace(",20,", ",20.0,") for row in rows],
    "sorted otherwise": lambda rows: [rows[0], *reversed(rows[1:])],
    "with R's row names": lambda rows: [f",{rows[0]}", *(f"{n},{row}" for n, row in enumerate(rows[1:]))],
}


def test_the_top_32_by_pmi_are_kept_in_the_order_of_their_ids(ranking_file):
    assert read_ranking(ranking_file).trigrams["ABA"] == [(a, a + 51, a) for a in range(20, 52)]


@pytest.mark.parametrize("change", SAVED_AS)
def test_a_file_saved_another_way_gives_the_same_ranking(ranking_file, ranking_rows, tokenizer, change):
    clean = read_ranking(ranking_file)
    ranking_file.write_bytes("\n".join(SAVED_AS[change](ranking_rows)).encode())
    assert read_ranking(ranking_file).fitted_to(tokenizer, ".").trigrams == clean.trigrams


def test_parquet_gives_the_same_ranking(ranking_file, tmp_path):
    pd.read_csv(ranking_file).to_parquet(tmp_path / "ranking.parquet")
    assert read_ranking(tmp_path / "ranking.parquet") == read_ranking(ranking_file)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:-9], "has 31 ABB tri-grams.*--min-count"),
        (lambda rows: rows[:1], "has 0 AAB tri-grams"),
        (lambda rows: rows[1:], "no header row"),
        (lambda rows: [], "no header row"),
        (lambda rows: [*rows, "AAB,1,2,1,5,3.5,"], "Row 122.*pattern is 'AAB'"),
        (lambda rows: [*rows, "AAB,1.000,1.000,2,5,3.5,"], "Row 122.*token1 is '1.000'"),
        (lambda rows: [*rows, "AAB,1,1,2,5,,"], "Row 122.*pmi is ''"),
        (lambda rows: [*rows, "AAB,1,1,2,5,3,5,x,y"], "Row 122.*more cells"),
        (lambda rows: [*rows, "AAB,1,1,2,5,3.5,other@1"], "several tokenizers"),
        (lambda rows: [rows[0], '"' + rows[1], *rows[2:]], "quotation mark"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(ranking_file, ranking_rows, change, message):
    ranking_file.write_text("\n".join(change(ranking_rows)))
    with pytest.raises(UserError, match=message):
        read_ranking(ranking_file)


def test_a_ranking_must_suit_the_tokenizer_and_the_pause(ranking_file, tokenizer, make_tokenizer):
    ranking = read_ranking(ranking_file)
    words = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    with pytest.raises(UserError, match=r"another tokenizer.*asrlib mine"):
        ranking.fitted_to(make_tokenizer(words[:7] + words[:6:-1]), ".")
    with pytest.raises(UserError, match="holds the pause"):
        ranking.fitted_to(tokenizer, words[20])


@pytest.mark.parametrize("model", THESIS_RANKINGS)
def test_the_thesis_rankings_have_their_pinned_fingerprints(outside_data, model):
    tokenizer = AutoTokenizer.from_pretrained(MODELS[model])
    assert thesis_ranking(tokenizer).fitted_to(tokenizer, ".").fingerprint == THESIS_RANKINGS[model].ranking
