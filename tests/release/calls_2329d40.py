"""Calls that the manual of 2329d40 shows. With that asrlib, this file writes their record."""

import json
import os
from pathlib import Path

import pandas as pd

import asrlib
from asrlib.cli import main

RECORDED = Path(__file__).with_name("recorded") / "2329d40"
CAUSAL, MASKED = "distilbert/distilgpt2", "distilbert/distilbert-base-uncased"
SMALL = {"cycles": 2, "seed": 77, "probe_tokens": 2}
SENTENCES = pd.DataFrame(
    {
        "item": ["01", "02", "03"],
        "sentence": ["No pilot has ever slept.", "They were flimbering all day.", "He had had enough."],
        "target": ["ever", "flimbering", "had"],
        "occurrence": ["", "", "2"],
    }
)

STORED_CALLS = {
    "priming": lambda **more: asrlib.run_priming(CAUSAL, **SMALL, **more),
    "priming-options": lambda **more: asrlib.run_priming(
        CAUSAL, prime_design="varied", varied_primes=3, neutral_primes=True, pause=",", **SMALL, **more
    ),
    "priming-masked": lambda **more: asrlib.run_priming(MASKED, "random/same", "thesis", 1, 77, repeats=1, **more),
    "sentences": lambda **more: asrlib.score_sentences(CAUSAL, SENTENCES, word_boundary=True, **more),
    "sentences-whole": lambda **more: asrlib.score_sentences(CAUSAL, SENTENCES[["sentence"]], bos=False, **more),
    "sentences-masked": lambda **more: asrlib.score_sentences(MASKED, SENTENCES[["sentence"]], **more),
}


def probes():
    subject = asrlib.load_subject(CAUSAL, "cpu", revision="main", dtype="float32", padding="")
    return asrlib.score_probes(subject, [[500, 600, 500]], [[900, 1000, 900], [900, 900, 1000]], "thesis", pause=",")


def other_tables(folder):
    """What `score_probes` gives, and what each command writes."""
    SENTENCES.to_csv(folder / "items.csv", index=False)
    (folder / "corpus.txt").write_text("".join(f" {n} {n} and {n} and and\n" for n in range(33)) * 2)
    commands = {
        "mine": ["mine", folder / "corpus.txt", "--min-count", 2, "--max-tokens", 9999, "--column", "text"],
        "seen": ["priming", "--setting", "seen/random", "--ranking", folder / "mine.csv", "--cycles", 1],
        "surprisal": ["surprisal", folder / "items.csv", "--no-bos", "--device", "cpu"],
    }
    for name, words in commands.items():
        assert main([*map(str, words), "--model", CAUSAL, "--out", str(folder / f"{name}.csv")]) == 0
    return {"probes": probes()} | {f"command-{name}": pd.read_csv(folder / f"{name}.csv") for name in commands}


if __name__ == "__main__":
    import tempfile

    from asrlib.publish.chapters import all_chapters
    from asrlib.publish.parameters import declared

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ASRLIB_STORE"] = f"{scratch}/store"
        tables = {name: call(store=RECORDED / "store") for name, call in STORED_CALLS.items()}
        for name, table in (tables | other_tables(Path(scratch))).items():
            table.to_parquet(RECORDED / f"{name}.parquet", compression="zstd")
    chapters = {
        chapter.name: {name: own.value for name, own in declared(chapter.notebook).items()} | chapter.parameters
        for chapter in all_chapters()
    }
    lines = (f"{json.dumps(name)}: {json.dumps(each, ensure_ascii=False)}" for name, each in chapters.items())
    (RECORDED / "chapters.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
