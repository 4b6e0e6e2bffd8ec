"""Calls that the manual of 4bdcd44 shows. With that asrlib, this file writes their record."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers

import asrlib
from asrlib.cli import main
from asrlib.store.tables import kept_table
from asrlib.subjects.training import Progress, train

RECORDED = Path(__file__).with_name("recorded") / "4bdcd44"
CAUSAL, MASKED = "distilbert/distilgpt2", "distilbert/distilbert-base-uncased"
GRAMMAR = {
    "title": "ABBA against ABAB",
    "words": {"A": {"random": 2}, "B": ["flimber", "ti"], "X": {"random": 2}, "F": {"random": 8}},
    "gap": {"words": "F", "least": 0, "most": 2},
    "primes": {
        "ABBA": {"strings": "A B B A", "combine": "paired", "repeats": 2},
        "ABAB": {"strings": "A B A B", "order": "given"},
    },
    "probes": {"ABBA": "X go go X", "ABAB": "X go X go", "ABC": ["X go stop", "X stop"]},
}
WORDS = pd.DataFrame(
    {
        "story": ["a"] * 7 + ["b"] * 3,
        "word": ["The", "old", "ferry", "left", "the", "harbour", "early.", "Nobody", "was", "flimbering."],
    }
)
ITEMS = pd.DataFrame(
    [
        (item, ambiguity, length, f"The {noun}{more}{that} sent the file | was | ready.")
        for item, noun in enumerate(["clerk", "judge", "nurse"], 1)
        for ambiguity, that in [("plain", " who was"), ("ambiguous", "")]
        for length, more in [("short", ""), ("long", " from the town")]
    ],
    columns=["item", "ambiguity", "length", "sentence"],
)
MARKED = pd.DataFrame({"before": ["It rained.", "It was dry."], "text": ["The road was *wet*.", "He *never* came."]})


def curve(store):
    """`kept_table` takes its store from the environment."""
    before, os.environ["ASRLIB_STORE"] = os.environ["ASRLIB_STORE"], str(store or os.environ["ASRLIB_STORE"])
    try:
        return kept_table("my-curve", {"steps": 3, "seed": 0}, lambda: pd.DataFrame({"row": [3.5, 2, 1]}), method=2)
    finally:
        os.environ["ASRLIB_STORE"] = before


STORED_CALLS = {
    "priming": lambda store: asrlib.run_priming(CAUSAL, cycles=2, seed=78, probe_tokens=2, store=store),
    "grammar": lambda store: asrlib.run_grammar(CAUSAL, GRAMMAR, 3, 78, store=store),
    "grammar-masked": lambda store: asrlib.run_grammar(MASKED, GRAMMAR, 1, 78, from_position=2, store=store),
    "grammar-shipped": lambda store: asrlib.run_grammar([CAUSAL], "marcus-3", 2, 78, store=store),
    "regions": lambda store: asrlib.score_sentences(CAUSAL, ITEMS, region_marks="|", store=store),
    "marked": lambda store: asrlib.score_sentences(
        MASKED, MARKED, sentence_columns="text", context_column="before", marks="*", show_targets=True, store=store
    ),
    "words": lambda store: asrlib.score_words(CAUSAL, WORDS, by="story", leading_space=True, entropy=True, store=store),
    "words-window": lambda store: asrlib.score_words(
        CAUSAL, WORDS, by="story", window=9, least_context=2, word_boundary=True, store=store
    ),
    "words-masked": lambda store: asrlib.score_words(MASKED, MARKED, sentence_column="before", store=store),
    "table": curve,
}


def statistics():
    grammar, priming, regions = (
        pd.read_parquet(RECORDED / f"{name}.parquet") for name in ("grammar", "priming", "regions")
    )
    return {
        "effects": asrlib.effects(grammar),
        "effects-priming": asrlib.effects(priming),
        "effects-at-a-word": asrlib.effects(grammar[grammar["position"] == 3]),
        "effects-against": asrlib.effects(grammar, against=grammar.assign(log2_ratio=grammar["log2_p_primed"] / 2)),
        "contrasts": asrlib.contrasts(regions, factors=["ambiguity", "length"]),
    }


def trained(folder):
    """A model in memory as a subject, and the losses of a training."""
    loaded = asrlib.load_subject(CAUSAL, "cpu")
    torch.manual_seed(0)
    config = transformers.GPT2Config(n_layer=1, n_embd=8, n_head=1, resid_pdrop=0.0, embd_pdrop=0.0, attn_pdrop=0.0)
    subject = asrlib.load_subject(transformers.GPT2LMHeadModel(config), tokenizer=loaded.tokenizer)
    options = {"steps": 4, "learning_rate": 0.01, "tests": 2, "label": "it", "progress": Progress(folder / "progress")}
    losses = pd.DataFrame(train(subject.model, lambda: np.arange(12).reshape(2, 6), **options), columns=["at", "loss"])
    return {"training": losses, "trained": asrlib.score_words(subject, WORDS, by="story")}


def other_tables(folder):
    (folder / "story.txt").write_text("The ferry left.\nNobody waved.\n")
    commands = {
        "grammar": ["grammar", "aab-abb", "--cycles", 2, "--seed", 78, "--figure", folder / "effects.svg"],
        "words": ["words", folder / "story.txt", "--by", "line", "--no-bos"],
    }
    for name, words in commands.items():
        assert main([*map(str, words), "--model", CAUSAL, "--out", str(folder / f"{name}.csv")]) == 0
    written = {f"command-{name}": pd.read_csv(folder / f"{name}.csv") for name in commands}
    return written | statistics() | trained(folder)


if __name__ == "__main__":
    import tempfile

    from asrlib.build.plan import all_chapters, chapter_parameters

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ASRLIB_STORE"] = f"{scratch}/store"
        for name, call in STORED_CALLS.items():
            call(RECORDED / "store").to_parquet(RECORDED / f"{name}.parquet", compression="zstd")
        for name, table in other_tables(Path(scratch)).items():
            table.to_parquet(RECORDED / f"{name}.parquet", compression="zstd")
    lines = (f"{json.dumps(each.name)}: {json.dumps(chapter_parameters(each.name))}" for each in all_chapters())
    (RECORDED / "chapters.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
