"""The surprisal of every word of a text."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

import pandas as pd

from asrlib.errors import check_flag, whole_number
from asrlib.experiments.several import one_or_several
from asrlib.experiments.word_run import WordRun, WordScorer
from asrlib.files.columns import column_names
from asrlib.files.fingerprints import fingerprint
from asrlib.stimuli.texts.columns import check_free
from asrlib.stimuli.texts.words import read_texts
from asrlib.store.finding import Store
from asrlib.store.scoring import stored_or_scored
from asrlib.store.sources import AnySubject, source_of


@one_or_several
def score_words(
    subject: AnySubject,
    table_or_file: str | os.PathLike[str] | pd.DataFrame,
    *,
    by: str | Sequence[str] = (),
    bos: bool = True,
    word_boundary: bool = False,
    leading_space: bool = False,
    entropy: bool = False,
    window: int | None = None,
    least_context: int | None = None,
    word_column: str = "",
    sentence_column: str = "",
    sheet: str = "",
    store: Store = None,
    device: str = "auto",
    revision: str = "main",
    dtype: str = "float32",
    padding: str = "",
) -> pd.DataFrame:
    """Give the surprisal of every word, in bits. A word is what stands between spaces.

    Args:
        subject: As in `run_priming`.
        table_or_file: A .txt file of running text, or a table with a column `word` or `sentence`.
        by: The column or columns that tell texts apart. Without it, each sentence of a table is a text, and a .txt
            file or a table of words is one. A .txt file has the column `line`.
        bos: As in `score_sentences`.
        word_boundary: Likewise.
        leading_space: Puts a space before the first word of a text, so that it is the same tokens as elsewhere.
        entropy: Adds `entropy_bits`, that of the model's prediction for the word's first token.
        window: The most tokens that the model reads at once. By default its context, up to 4,096.
        least_context: In a text longer than the window, how many tokens each word has before it at the least. By
            default half the window. More takes longer.
        word_column: The column of words, if it has another name.
        sentence_column: The column of sentences, if it has another name or there is a column `word` too.
        sheet: The sheet of a workbook.
        store: As in `run_priming`.
        device: Likewise.
        revision: Likewise.
        dtype: Likewise.
        padding: Likewise.

    Returns:
        A row a word, with the input's columns, `word_number` and `word` where the input was split, `surprisal_bits`,
        `surprisal_tokens` (its pieces), `context_tokens` (how many the model saw before it) and `surprisal_note`.
    """
    for name, flag in dict(bos=bos, word_boundary=word_boundary, leading_space=leading_space, entropy=entropy).items():  # noqa: C408
        check_flag(name, flag)
    window = None if window is None else whole_number("window", window, 4, 10**6)
    least_context = None if least_context is None else whole_number("least_context", least_context, 1, 10**6)
    texts = read_texts(table_or_file, column_names("by", by), word_column, sentence_column, sheet)
    added = ["surprisal_bits", "surprisal_tokens", *["entropy_bits"] * entropy, "context_tokens", "surprisal_note"]
    check_free(texts.table, added, texts.name)

    source = source_of(subject, device, revision=revision, dtype=dtype, padding=padding, identify=store is not False)
    names = list(map(fingerprint, texts.texts))
    run = WordRun(
        source.checkpoint, fingerprint(names), bos, word_boundary, leading_space, entropy, window, least_context
    )
    keys = [f"{name}{number}" for name, words in zip(names, texts.texts, strict=True) for number in range(len(words))]
    scores, _ = stored_or_scored(run, source, len(keys), partial(WordScorer, run, texts), store, keys=keys)
    table = texts.table.assign(**{column: scores[column].array[texts.units] for column in added})
    kept_its_rows = isinstance(table_or_file, pd.DataFrame) and table.index.equals(table_or_file.index)
    return table if kept_its_rows else table.reset_index(drop=True)
