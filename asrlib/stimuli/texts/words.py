"""Running text, sentences or a row a word, as texts with the place of every word."""

import logging
import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd

from asrlib.errors import UserError
from asrlib.files.columns import column_named
from asrlib.files.fingerprints import fingerprint
from asrlib.files.inputs import FilePath, existing_file, read_text
from asrlib.files.tables import read_table
from asrlib.stimuli.spacing import Span, as_scored, evenly_spaced
from asrlib.stimuli.texts.columns import cells, check_cell, check_free, columns_of, refuse_rows
from asrlib.stimuli.texts.layout import WordLayout

MAX_WORDS = 1_000_000
_OTHER_COLUMNS = "`--word-column` or `--sentence-column` names another."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Text:
    words: tuple[str, ...]
    characters: str

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    @property
    def spans(self) -> list[Span]:
        starts = accumulate((len(word) + 1 for word in self.words), initial=0)
        return [(start, start + len(word)) for start, word in zip(starts, self.words, strict=False)]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.words)


@dataclass(frozen=True)
class Texts:
    name: str
    table: pd.DataFrame  # a row a word
    texts: list[Text]  # each distinct text once
    units: np.ndarray  # for each row, the place of its word among those of all the texts, or -1 if it has none
    notes: pd.Series  # on how a row was read, by its place

    @property
    def fingerprint(self) -> str:
        return fingerprint([text.fingerprint for text in self.texts])

    @property
    def keys(self) -> list[str]:
        """A name for each word, which it has in any file that holds its text."""
        return [f"{text.fingerprint}{number}" for text in self.texts for number in range(len(text.words))]


def read_texts(source: FilePath | pd.DataFrame, layout: WordLayout) -> Texts:
    by, word_column, sentence_column, sheet = layout.by, layout.word_column, layout.sentence_column, layout.sheet
    if isinstance(source, pd.DataFrame):
        return _texts_of(source, "the table", by, word_column, sentence_column)
    if not isinstance(source, str | os.PathLike):
        raise UserError(f"The text must be a DataFrame or the name of a file, not {type(source)}.")
    path, named = existing_file(source), word_column or sentence_column
    if path.suffix.lower() == ".txt" and not named:
        lines = read_text(path).split("\n")
        header = [cell.strip().lower() for cell in lines[0].split("\t")]
        if not (len(header) > 1 and {"word", "sentence"} & set(header)):  # a spreadsheet saves a table so, too
            return _running_text(lines, path.name, by)
    required, optional = ([named], []) if named else ([], ["word", "sentence"])
    table = read_table(path, required, optional, MAX_WORDS, sheet=sheet, hint=_OTHER_COLUMNS, keep_case=True)
    return _texts_of(table, path.name, by, word_column, sentence_column)


def _running_text(lines: list[str], name: str, by: Sequence[str]) -> Texts:
    if [column.lower() for column in by] not in ([], ["line"]):
        raise UserError(f"{name} is plain text, whose only column is line. `--by line` makes each line a text.")
    words = [evenly_spaced(as_scored(line)).split() for line in lines]
    if not by and sum(map(bool, words)) > 1:
        log.warning(f"{name} is read as one running text. `--by line` makes each line a text of its own.")
    table = pd.DataFrame({"line": range(1, len(lines) + 1)}, index=range(1, len(lines) + 1))
    return _split(table, name, words, range(len(lines)) if by else [0] * len(lines))


def _texts_of(table: pd.DataFrame, name: str, by: Sequence[str], word_column: str, sentence_column: str) -> Texts:
    has_words = bool(word_column) or (not sentence_column and column_named(table, "word", name) is not None)
    column = word_column or sentence_column or ("word" if has_words else "sentence")
    if not (word_column or sentence_column) and column_named(table, column, name) is None:
        raise UserError(f"{name} has no column word or sentence, but: {columns_of(table)}. {_OTHER_COLUMNS}")
    typed, labels = cells(table, column, name), [cells(table, each, name) for each in by]
    faults = defaultdict(list)
    for place, row in enumerate(table.index):
        try:
            check_cell(typed[place], column)
            if not evenly_spaced(typed[place]):
                raise UserError(f"the {column} is empty")
            if empty := [each for each, label in zip(by, labels, strict=True) if not label[place]]:
                raise UserError(f"the {empty[0]} is empty, so the row belongs to no text")
        except UserError as fault:
            faults[str(fault)].append(row)
    refuse_rows(name, faults)

    keys: Sequence[Hashable] = list(zip(*labels, strict=True))
    if not has_words:
        return _split(table, name, [evenly_spaced(cell).split() for cell in typed], keys or range(len(table)))
    if not by and len(table.columns) > 1:
        log.warning(f"{name} is read as one text. `--by` names the column that tells texts apart: {columns_of(table)}.")
    return _gathered(table, name, list(map(evenly_spaced, typed)), keys or [0] * len(table))


def _split(table: pd.DataFrame, name: str, words: list[list[str]], keys: Sequence[Hashable]) -> Texts:
    check_free(table, ["word_number", "word"], name)
    _check_length(sum(map(len, words)), name)
    places = [place for place, row in enumerate(words) for _ in row]
    flat, keys = [word for row in words for word in row], [keys[place] for place in places]
    texts = pd.Series(keys, dtype=object).factorize()[0]
    numbers = pd.Series(texts).groupby(texts).cumcount().to_numpy() + 1
    return _gathered(table.iloc[places].assign(word_number=numbers, word=flat), name, flat, keys)


def _gathered(table: pd.DataFrame, name: str, words: list[str], keys: Sequence[Hashable]) -> Texts:
    """A text that many participants read is scored once."""
    _check_length(len(words), name)
    rows_by_text = defaultdict(list)
    for place, key in enumerate(keys):
        rows_by_text[key].append(place)
    first_units: dict[tuple[str, ...], int] = {}
    units, count = [0] * len(words), 0
    for rows in rows_by_text.values():
        if (text := tuple(words[place] for place in rows)) not in first_units:
            first_units[text], count = count, count + len(text)
        for unit, place in enumerate(rows, first_units[text]):
            units[place] = unit
    texts = [Text(text, " ".join(text)) for text in first_units]
    return Texts(name, table, texts, np.array(units), pd.Series(dtype="str"))


def _check_length(words: int, name: str) -> None:
    if not 0 < words <= MAX_WORDS:
        raise UserError(f"{name} has {words:,} words, and must have from 1 to {MAX_WORDS:,}.")
