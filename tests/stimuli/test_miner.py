import gzip
import json
import math
from collections import Counter

import datasets
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from asrlib import UserError
from asrlib.stimuli.trigrams import corpus, miner
from asrlib.stimuli.trigrams.corpus import line_batches
from asrlib.stimuli.trigrams.miner import mine
from asrlib.stimuli.trigrams.patterns import pattern_of

LINES = ["bas bas bat", "dis bas dis dis", "fox"]


def brute_force(lines, tokenizer, min_count):
    special, pause = set(tokenizer.all_special_ids), tokenizer.convert_tokens_to_ids(".")
    unigrams, trigrams = Counter(), Counter()
    for ids in tokenizer(lines, add_special_tokens=False)["input_ids"]:
        unigrams.update(token for token in ids if token not in special)
        trigrams.update(zip(ids, ids[1:], ids[2:], strict=False))
    rows = [
        (pattern_of(tri), *tri, n, math.log2(unigrams.total() ** 2 * n / math.prod(unigrams[token] for token in tri)))
        for tri, n in trigrams.items()
        if len(set(tri)) == 2 and n >= min_count and pause not in tri and special.isdisjoint(tri)
    ]
    return sorted(rows, key=lambda row: (row[0], -round(row[-1], 9), row[1:4]))


def assert_counts(table, expected):
    assert table.iloc[:, :5].to_numpy().tolist() == [list(row[:5]) for row in expected]
    assert table["pmi"].tolist() == pytest.approx([row[5] for row in expected], abs=1e-8)


def read(*names, **options):
    return [line for batch in line_batches([str(name) for name in names], **options) for line in batch]


line = st.lists(st.sampled_from(["bas", "bat", "dis", ".", "<sep>", "unheard"]), max_size=25).map(" ".join)


@given(st.lists(line, max_size=30), st.integers(1, 3), st.integers(1, 10))
def test_counts_equal_a_brute_force_count(tokenizer, lines, min_count, size):
    lines = ["bas", *lines]
    batches = (lines[start : start + size] for start in range(0, len(lines), size))
    assert_counts(mine(batches, tokenizer, min_count=min_count), brute_force(lines, tokenizer, min_count))


def test_counts_on_novels_equal_a_brute_force_count(outside_data, tmp_path):
    source = outside_data / "eltec" / "eltec_eng_3.jsonl.gz"
    if not source.exists():
        pytest.skip("needs ELTeC in $ASRLIB_DATA/eltec")
    with gzip.open(source, "rt", encoding="utf-8") as file:
        novels = [next(file) for _ in range(3)]
    (tmp_path / "novels.jsonl").write_text("".join(novels), encoding="utf-8")
    lines = [line for novel in novels for line in json.loads(novel)["text"].split("\n")]
    gpt2 = AutoTokenizer.from_pretrained("openai-community/gpt2")
    assert_counts(mine(line_batches([str(tmp_path)]), gpt2, min_count=2), brute_force(lines, gpt2, 2))


def test_the_size_limit_counts_tokens(tokenizer):
    table = mine([["bas bas bat"], ["<sep> dis dis bas bas"], ["fox fox bas"]], tokenizer, min_count=1, max_tokens=6)
    assert_counts(table, brute_force(["bas bas bat", "dis dis bas"], tokenizer, 1))
    assert table["text"].map(json.loads).tolist() == [["bas", "bas", "bat"], ["dis", "dis", "bas"]]


def test_every_format_gives_the_same_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "_BATCH_CHARACTERS", 12)
    documents = pd.DataFrame({"id": [1, 2, 3], "Text": ["\r\n".join(LINES[:2]), None, LINES[2]]})
    (tmp_path / "a [1].TXT").write_bytes(("\ufeff" + "\r\n\r\n".join(LINES)).encode())
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("\n".join(LINES).encode()))
    documents.to_json(tmp_path / "c.jsonl", orient="records", lines=True)
    documents.to_json(tmp_path / "d.jsonl.gz", orient="records", lines=True)
    documents.to_parquet(tmp_path / "e.parquet")
    assert [read(path) for path in sorted(tmp_path.iterdir())] == [LINES] * 5
    assert read(tmp_path) == LINES * 5


def test_hidden_files_and_folders_are_no_part_of_a_corpus(tmp_path):
    folder = tmp_path / ".data"
    for name in ("a.txt", "more/b.txt", ".a.txt", ".ipynb_checkpoints/a.txt", "more/.git/x/b.txt", "__MACOSX/a.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    assert read(folder) == ["a.txt", "more/b.txt"]
    assert read(folder / ".a.txt") == [".a.txt"]


@pytest.mark.parametrize("characters", [20_000, 400_000, 3_000_000])
def test_a_record_may_be_as_long_as_a_novel(tmp_path, characters):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "x" * characters}) + '\n\n{"text": "y", "year": 1900}\n')
    assert read(tmp_path / "a.jsonl") == ["x" * characters, "y"]


def test_a_hub_data_set_is_streamed_no_further_than_the_limit(tokenizer, monkeypatch):
    def endless():
        while True:
            yield {"body": "bas bas bat"}

    def load_dataset(*arguments, **options):
        assert (arguments, options) == (("some/corpus", "en"), {"split": "test", "streaming": True})
        return datasets.IterableDataset.from_generator(endless)

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    monkeypatch.setattr(corpus, "_BATCH_CHARACTERS", 100)
    table = mine(line_batches(["some/corpus"], column="body", config="en", split="test"), tokenizer, max_tokens=300)
    assert table["count"].tolist() == [100]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "café".encode("cp1252"), "not UTF-8"),
        ("a.txt", "bas".encode("utf-16"), "not UTF-8"),
        ("a.jsonl", b'{"body": "bas"}', "needs one column 'text' but has body"),
        ("a.jsonl", b'{"text": 5}', "holds int, not text"),
        ("a.jsonl", b'{"text": "bas"}\n{"text"', "one JSON object a line"),
        ("a.parquet", b"bas", "Cannot read"),
        ("a.docx", b"bas", "is not a .txt"),
        ("a.txt", b"", "holds no text"),
        ("a.txt", None, "no file"),
    ],
)
def test_a_faulty_corpus_is_refused_with_the_cause(tmp_path, tokenizer, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        mine(line_batches([str(tmp_path / name)]), tokenizer)


@pytest.mark.parametrize("model", ["openai-community/gpt2", "FacebookAI/xlm-roberta-base"])
def test_a_long_line_is_tokenized_in_stretches_with_the_same_counts(model, monkeypatch):
    lines = ["no no yes", " ".join(f"ha ha  hooray{n % 7}, ha hooray ha" for n in range(300)), "yes yes no"]
    tokenizer = AutoTokenizer.from_pretrained(model)
    monkeypatch.setattr(miner, "_STRETCH", 300)
    assert_counts(mine([lines], tokenizer, min_count=1), brute_force(lines, tokenizer, 1))
    assert max(map(len, miner._stream([lines], tokenizer.backend_tokenizer))) < 200
