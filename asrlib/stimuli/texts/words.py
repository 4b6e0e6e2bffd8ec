"""Running text, sentences or a row a word, as texts with the place of every word."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import pandas as pd

from asrlib.errors import UserError
from asrlib.files import delimited
from asrlib.files.columns import column_named
from asrlib.files.fingerprints import fingerprint
from asrlib.files.inputs import FilePath, existing_file, read_text
from asrlib.files.tables import read_table
from asrlib.stimuli.spacing import ENDS_IN_HYPHEN, UNSURE, Span, as_scored, evenly_spaced, touching
from asrlib.stimuli.texts import doubts
from asrlib.stimuli.texts.columns import (
    SKIPPED,
    cell_fault,
    check_free,
    check_unrivalled,
    coded,
    columns_of,
    groups,
    refuse_rows,
    rows_matching,
)
from asrlib.stimuli.texts.layout import WordLayout
from asrlib.stimuli.texts.places import Rows, in_texts

MAX_WORDS = 1_000_000
MAX_WORD_LENGTH = 10_000  # characters
MAX_TEXT_BYTES = 15_000_000  # of the distinct texts, as a tokenizer takes over a hundred times as much memory
NO_WORD = "not scored: the row has no word"
AFTER_HYPHEN = "joined to the row before it, which ends in a hyphen"
UNSURE_SPACE = "the table does not show whether a space stands beside this mark"
_USUAL = ("word", "sentence")
_OTHER_COLUMNS = "`--word-column` or `--sentence-column` names another."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Text:
    words: tuple[str, ...]
    touching: frozenset[int] = frozenset()  # the words, counted from 0, that have no space before them

    @property
    def characters(self) -> str:
        return "".join(self._spaced())

    @property
    def spans(self) -> list[Span]:
        stops = accumulate(map(len, self._spaced()))
        return [(stop - len(word), stop) for word, stop in zip(self.words, stops, strict=True)]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([self.words, sorted(self.touching)] if self.touching else self.words)

    def _spaced(self) -> list[str]:
        return [word if not at or at in self.touching else f" {word}" for at, word in enumerate(self.words)]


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
    if isinstance(source, pd.DataFrame):
        return _texts_of(source, "the table", layout)
    if not isinstance(source, str | os.PathLike):
        raise UserError(f"The text must be a DataFrame or the name of a file, not {type(source)}.")
    path, named = existing_file(source), layout.word_column or layout.sentence_column
    if path.suffix.lower() == ".txt" and not named and not delimited.is_table(path, _USUAL):
        return _running_text(path, layout)
    required, optional = ([named], []) if named else ([], _USUAL)
    table = read_table(
        path,
        required,
        optional,
        MAX_WORDS,
        sheet=layout.sheet,
        hint=_OTHER_COLUMNS,
        keep_case=True,
        as_typed=layout.as_typed,
    )
    return _texts_of(table, path.name, layout)


def _running_text(path: Path, layout: WordLayout) -> Texts:
    name = path.name
    if {column.lower() for column in (*layout.by, *(layout.skip or ()))} - {"line"}:
        raise UserError(f"{name} is plain text, whose only column is line. `--by line` makes each line a text.")
    text = read_text(existing_file(path, MAX_TEXT_BYTES))
    _check_length(len(text.split(maxsplit=MAX_WORDS)), name)
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    table = pd.DataFrame({"line": list(lines)}, index=list(lines))
    read = pd.Series([evenly_spaced(layout.replaced(as_scored(line))) for line in lines.values()], table.index, "str")
    read = read.mask(skipped := rows_matching(table, layout.skip or {}, name), "")
    if not layout.as_typed:
        if delimited.is_like_table(path, _USUAL):
            doubts.ask(
                name, ["It looks like a table: add `--word-column` or `--sentence-column` with a column's name."]
            )
        doubts.ask(name, doubts.software_marks(read))
    if not layout.by and len(lines) > 1:
        log.warning(f"{name} is read as one running text. `--by line` makes each line a text of its own.")
    shown = skipped | (read != "").to_numpy()
    return _split(table[shown], name, read[shown], skipped[shown], groups(table[shown], layout.by, name), layout)


def _texts_of(table: pd.DataFrame, name: str, layout: WordLayout) -> Texts:
    _check_length(len(table), name)
    if not (column := layout.word_column or layout.sentence_column):
        if not (column := next((each for each in _USUAL if column_named(table, each, name) is not None), "")):
            raise UserError(f"{name} has no column word or sentence, but: {columns_of(table)}. {_OTHER_COLUMNS}")
        check_unrivalled(table, column, name)
    has_words = bool(layout.word_column) or (column == "word" and not layout.sentence_column)
    skipped = rows_matching(table, layout.skip or {}, name)
    read = _cells_read(table, name, column, skipped, layout)
    is_read = (read != "").to_numpy()
    if not layout.as_typed:
        more = doubts.non_words(table, column, read) if has_words else doubts.stimulus_marks(read, has_targets=False)
        doubts.ask(name, chain(doubts.software_marks(read), more, doubts.answers(table, is_read)))
    if not has_words:
        if layout.by and is_read.any() and not (layout.as_typed or layout.order):
            Rows(table, name, column, read, layout).check_sentences()
        return _split(
            table, name, read, skipped, groups(table, layout.by, name) if layout.by else np.arange(len(table)), layout
        )
    _check_length(is_read.sum(), name)
    rows = Rows(table, name, column, read, layout)
    return _gathered(table, name, read, skipped, rows.texts, rows.numbers(), join=not layout.as_typed)


def _cells_read(table: pd.DataFrame, name: str, column: str, skipped: np.ndarray, layout: WordLayout) -> pd.Series:
    """Each row's text, which is empty where it has none or is skipped."""
    codes, typed = coded(table, column, name)
    _check_bytes(typed, name)
    distinct = list(map(layout.replaced, typed))
    found = np.array([cell_fault(cell, column, name) for cell in distinct], object)
    faults = {fault: table.index[(found == fault)[codes] & ~skipped] for fault in dict.fromkeys(found) if fault}
    read = pd.Series(pd.array(list(map(evenly_spaced, distinct)), "str")[codes], table.index).mask(skipped, "")
    for each in layout.by:
        codes, labels = coded(table, each, name)
        unlabelled = (labels == "")[codes] & (read != "").to_numpy()
        faults[f"the {each} is empty, so the row belongs to no text"] = table.index[unlabelled]
    refuse_rows(name, faults)
    return read


def _split(
    table: pd.DataFrame, name: str, sentences: pd.Series, skipped: np.ndarray, texts: np.ndarray, layout: WordLayout
) -> Texts:
    """A row for each word of the sentences, and one for a sentence that has none."""
    if layout.order:
        raise UserError(f"`--order` is for a table with a row a word. The sentences of {name} are read as they come.")
    check_free(table, ["word_number", "word"], name)
    counts = np.array([sentence.count(" ") + 1 for sentence in sentences], int)
    _check_length(counts[sentences != ""].sum(), name)
    places = np.repeat(np.arange(len(table)), counts)
    words = pd.Series(" ".join(sentences).split(" "), dtype="str")
    is_read, texts = words != "", texts[places]
    numbers = words[is_read].groupby(texts[is_read]).cumcount()
    shown = numbers + 1 if is_read.all() else (numbers + 1).astype("Int64").reindex(words.index)
    table = table.iloc[places].assign(word_number=shown.array, word=words.array)
    return _gathered(table, name, words, skipped[places], texts, numbers.to_numpy(), join=False)


def _gathered(
    table: pd.DataFrame,
    name: str,
    words: pd.Series,
    skipped: np.ndarray,
    texts: np.ndarray,
    numbers: np.ndarray,
    *,
    join: bool,
) -> Texts:
    """A text that many participants read is scored once. `numbers` count the words of each text, in the rows read."""
    too_long = table.index[(words.str.len() > MAX_WORD_LENGTH).to_numpy()]
    refuse_rows(name, {f"a word has more than the limit of {MAX_WORD_LENGTH:,} characters": too_long})
    is_read = (words != "").to_numpy()
    rows = pd.DataFrame({"text": pd.factorize(texts[is_read])[0], "number": numbers, "word": words.array[is_read]})
    once = rows.drop_duplicates(["text", "number"]).sort_values("number")
    first_units: dict[tuple[str, ...], int] = {}
    starts, count = [], 0
    for each in map(tuple, in_texts(once["text"].to_numpy(), once["word"])):
        if each not in first_units:
            first_units[each], count = count, count + len(each)
        starts.append(first_units[each])
    _check_bytes(chain.from_iterable(first_units), name)
    distinct = [Text(each, frozenset(touching(each) if join else ())) for each in first_units]
    units = np.full(len(table), -1)
    units[is_read] = np.array(starts)[rows["text"]] + numbers
    unsure = words.isin(UNSURE if join else ()).to_numpy()
    return Texts(name, table, distinct, units, _notes(distinct, first_units.values(), units, skipped, unsure))


def _notes(
    texts: Sequence[Text], first_units: Iterable[int], units: np.ndarray, skipped: np.ndarray, unsure: np.ndarray
) -> pd.Series:
    after_hyphen = [
        first + at
        for text, first in zip(texts, first_units, strict=True)
        for at in text.touching
        if ENDS_IN_HYPHEN.search(text.words[at - 1])
    ]
    notes = pd.Series(None, range(len(units)), "str")
    causes = [(skipped, SKIPPED), (units < 0, NO_WORD), (np.isin(units, after_hyphen), AFTER_HYPHEN)]
    return notes.case_when([*causes, (unsure, UNSURE_SPACE)]).dropna().astype("str")


def _check_length(words: int, name: str) -> None:
    if not words:
        raise UserError(f"{name} has no words to score.")
    if words > MAX_WORDS:
        raise UserError(f"{name} has more than the limit of {MAX_WORDS:,} words. Split it.")


def _check_bytes(parts: Iterable[str], name: str) -> None:
    if any(size > MAX_TEXT_BYTES for size in accumulate(len(part.encode()) for part in parts)):
        raise UserError(f"{name} has more than the limit of {MAX_TEXT_BYTES // 10**6} MB of text. Split it.")
