"""The surprisal of every word of a text."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from asrlib.errors import check_flag, whole_number
from asrlib.experiments.several import one_or_several
from asrlib.experiments.windows import checked_sizes
from asrlib.experiments.word_run import WordRun, WordScorer, top_columns
from asrlib.stimuli.texts.columns import check_free
from asrlib.stimuli.texts.layout import WordLayout
from asrlib.stimuli.texts.words import Texts, read_texts
from asrlib.store.finding import Store
from asrlib.store.scoring import stored_or_scored
from asrlib.store.sources import AnySubject, source_of

MOST_TOP = 100


@one_or_several
def score_words(
    subject: AnySubject,
    table_or_file: str | os.PathLike[str] | pd.DataFrame,
    *,
    by: str | Sequence[str] = (),
    order: str | Sequence[str] = (),
    bos: bool = True,
    word_boundary: bool = False,
    leading_space: bool = False,
    entropy: bool = False,
    top: int = 0,
    per_token: bool = False,
    window: int | None = None,
    least_context: int | None = None,
    word_column: str = "",
    sentence_column: str = "",
    sheet: str = "",
    replace: Mapping[str, str] | None = None,
    skip: Mapping[str, object] | None = None,
    as_typed: bool = False,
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
        order: The column or columns that give each word's place in its text. By default one with a usual name, such
            as `zone` or `word_index`, or else the order of the rows. Rows with the same place are one word.
        bos: As in `score_sentences`.
        word_boundary: Likewise.
        leading_space: Puts a space before the first word of a text, so that it is the same tokens as elsewhere.
        entropy: Adds `entropy_bits`, that of the model's prediction for the word's first token.
        top: Adds `top_1`, ... and `top_1_bits`, ...: so many of the likeliest tokens where the word begins, as text,
            and their surprisal.
        per_token: Gives a row a token, with `token` and its `token_number` within the word. All values are then the
            token's.
        window: The most tokens that the model reads at once. By default its context, up to 4,096.
        least_context: In a text longer than the window, how many tokens each word has before it at the least. By
            default half the window. More takes longer.
        word_column: The column of words, if it has another name.
        sentence_column: The column of sentences, if it has another name or there is a column `word` too.
        sheet: The sheet of a workbook.
        replace: As in `score_sentences`.
        skip: Likewise. A skipped row is no part of its text.
        as_typed: Reads the cells as they stand, in the order of the rows and with a space between them, where the
            table would otherwise be put in order, joined or refused as doubtful.
        store: As in `run_priming`.
        device: Likewise.
        revision: Likewise.
        dtype: Likewise.
        padding: Likewise.

    Returns:
        A row a word, with the input's columns, `word_number` and `word` where the input was split, `surprisal_bits`,
        `surprisal_tokens` (its pieces), `context_tokens` (how many the model saw before it) and `surprisal_note`.
    """
    flags = {"bos": bos, "word_boundary": word_boundary, "leading_space": leading_space, "entropy": entropy}
    for name, flag in {**flags, "per_token": per_token}.items():
        check_flag(name, flag)
    sizes, top = checked_sizes(window, least_context), whole_number("top", top, 0, MOST_TOP)
    layout = WordLayout(by, order, word_column, sentence_column, sheet, replace=replace, skip=skip, as_typed=as_typed)
    texts = read_texts(table_or_file, layout)
    added = [
        *(["token_number", "token"] if per_token else []),
        *["surprisal_bits", "surprisal_tokens"],
        *(["entropy_bits"] if entropy else []),
        *top_columns(top),
        *["context_tokens", "surprisal_note"],
    ]
    check_free(texts.table, added, texts.name)

    source = source_of(subject, device, revision=revision, dtype=dtype, padding=padding, identify=store is not False)
    options = bos, word_boundary, leading_space, entropy, *sizes, top, per_token
    run, keys = WordRun(source.checkpoint, texts.fingerprint, *options, parts=True), texts.keys
    scorer = partial(WordScorer, run, texts)
    scores, _ = stored_or_scored(run, source, len(keys), scorer, store, keys=None if per_token else keys)
    table = _by_row(texts, scores, added)
    kept_its_rows = isinstance(table_or_file, pd.DataFrame) and table.index.equals(table_or_file.index)
    return table if kept_its_rows and not per_token else table.reset_index(drop=True)


def _by_row(texts: Texts, scores: pd.DataFrame, added: Sequence[str]) -> pd.DataFrame:
    """Each row with the scores of its word or its tokens, and the scorer's note after that on how the row was read."""
    rows = pd.DataFrame({"row": texts.units}).reset_index(names="place").merge(scores, on="row", how="left")
    if "token" in added:
        rows["token_number"] = (rows.groupby("place").cumcount() + 1).astype("Int64").where(rows["token"].notna())
    if (texts.units < 0).any():
        rows["context_tokens"] = rows["context_tokens"].astype("Int64")
    rows["surprisal_tokens"] = rows["surprisal_tokens"].fillna(0).astype("int64")
    read, scored = texts.notes.reindex(rows["place"]).set_axis(rows.index), rows["surprisal_note"].astype("str")
    rows["surprisal_note"] = (read + "; " + scored).fillna(read).fillna(scored)
    return texts.table.iloc[rows["place"]].assign(**{column: rows[column].array for column in added})
