"""Where each row's word stands in its text, in a table with a row a word."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice

import numpy as np
import pandas as pd
import regex

from asrlib.errors import UserError
from asrlib.files.columns import column_named
from asrlib.stimuli.texts.columns import coded, groups, refuse_rows, rows_named
from asrlib.stimuli.texts.doubts import ask, letters_of, option
from asrlib.stimuli.texts.layout import WordLayout

# Usual names of columns, as `letters_of` gives them. The earlier are preferred.
_NUMBERED = "(?:id|index|idx|number|num|nr|no|n)"
_PLACES = (
    rf"(?:word|ia|interestarea|w)(?:{_NUMBERED}|position|pos|order)(?:(?:with)?in\w+)?|wordin\w+number",
    rf"zone{_NUMBERED}?|position|place|token(?:index|idx|number|num|position|pos)",
    rf"roi{_NUMBERED}?|pos|number",
)
_REGIONS = (rf"region{_NUMBERED}?",)
_TEXTS = tuple(
    rf"(?:{names})(?:{_NUMBERED}|name)?"
    for names in ("story|text|passage|article|document|doc", "item|stimulus", "trial", "paragraph|sentence|sent")
)
_VERSIONS = (rf"(?:condition|cond){_NUMBERED}?", rf"(?:reader|participant|subject|subj|worker|pp){_NUMBERED}?")
_PHRASE = 10  # words, which prose seldom says twice


class Rows:
    """The rows of a table of words. One that is empty or skipped has the word "", and still fills its place."""

    def __init__(self, table: pd.DataFrame, name: str, column: str, words: pd.Series, layout: WordLayout) -> None:
        self.table, self.name, self.layout, self.words = table, name, layout, words
        self.read = (words != "").to_numpy()
        self.texts = groups(table, layout.by, name)
        named = {column_named(table, each, name) for each in (column, *layout.by, *layout.order)}
        self.others = [each for at, each in enumerate(table) if at not in named and isinstance(each, str) and each]

    def numbers(self) -> np.ndarray:
        """For each row that is read, how many words of its text come before its own."""
        if self.layout.as_typed:
            return _counted(self.texts[self.read])
        usual = [] if self.layout.order else self._place_columns()
        ask(self.name, self._several_texts(self.layout.order or usual[:1]))
        if self.layout.order:
            return self._numbers_by(self.layout.order)
        if usual:
            return self._numbers_by_any(usual)
        ask(self.name, islice(self._repetitions(), 1))
        return _counted(self.texts[self.read])

    def _place_columns(self) -> list[str]:
        places, regions = (
            [each for each in self._usual(names) if self._is_numeric(each)] for names in (_PLACES, _REGIONS)
        )
        # A region is a place only where it is one row's worth of text.
        return places or [each for each in regions if self._clashes(self.texts, [self._values(each)]).empty]

    def _numbers_by_any(self, columns: Sequence[str]) -> np.ndarray:
        """Of several columns, some may count something else, such as the words of each sentence."""
        found = {}
        for column in columns:
            with suppress(UserError):
                found[column] = self._numbers_by([column])
        if not found:
            return self._numbers_by(columns[:1])  # which says why not
        first, *others = found
        if other := next((each for each in others if (found[each] != found[first]).any()), None):
            choice = f"{option('--order', first)} or {option('--order', other)}"
            ask(self.name, [f"The columns {first} and {other} put the words in different orders: add {choice}."])
        return found[first]

    def _numbers_by(self, columns: Sequence[str]) -> np.ndarray:
        places = [self._values(column) for column in columns]
        faults = {
            f"the {column} is no plain number, so the word has no place": self.table.index[np.isnan(each) & self.read]
            for column, each in zip(columns, places, strict=True)
        }
        refuse_rows(self.name, faults, "`--skip` leaves rows out, and `--order` names another column.")
        if len(rows := self._clashes(self.texts, places)):
            ask(self.name, [self._two_words(rows, columns, places)])
        if not self.layout.order and len(rows := self._after_gaps(self.texts, places[0])):
            ask(self.name, [self._missing_words(rows, columns[0], places[0])])
        ranks = pd.Series(_combined(places)[self.read]).groupby(self.texts[self.read]).rank(method="dense")
        return ranks.to_numpy(int) - 1

    def _clashes(self, texts: np.ndarray, places: Sequence[np.ndarray]) -> pd.Index:
        """Two rows with different words in one place, if there are any."""
        rows = pd.DataFrame({"place": _combined([texts, *places]), "word": self.words.array})[self.read]
        distinct = rows.drop_duplicates()["place"]
        return distinct.index[distinct.isin(distinct[distinct.duplicated()][:1])][:2]

    def _after_gaps(self, texts: np.ndarray, places: np.ndarray) -> pd.Index:
        """The rows whose place follows one that no row of their text fills."""
        rows = pd.DataFrame({"text": texts, "place": places, "read": self.read}).dropna()
        rows = rows[rows["place"] <= rows["place"].where(rows["read"]).groupby(rows["text"]).transform("max")]
        filled = rows.drop_duplicates(["text", "place"]).sort_values(["text", "place"])["place"]
        steps = filled.groupby(rows["text"]).diff()
        # A text begins at 0 or at 1, like the others, unless the count runs on from the end of another.
        ends = pd.Series(places).groupby(texts).max()
        begins = (filled <= (0 if places[self.read].min() < 1 else 1)) | (filled - 1).isin(ends)
        return filled.index[(steps != 1) & ~(steps.isna() & begins)]

    def _two_words(self, rows: pd.Index, columns: Sequence[str], places: Sequence[np.ndarray]) -> str:
        parting = (
            column
            for column in self._varying_labels()
            if self._clashes(self.texts, [groups(self.table, [column], self.name), *places]).empty
        )
        column = next(parting, "COLUMN")
        counter = column if column in self.others and self._is_numeric(column) else "SENTENCE_NUMBER"
        first, second = self.words.iloc[rows]
        return (
            f"Two words, {first!r} and {second!r} ({rows_named(self.table.index[rows])}), have the same "
            f"{' and '.join(columns)}. If they belong to different texts, add {option('--by', column)}. If the places "
            f"start again within a text, use {option('--order', counter, *columns)}."
        )

    def _missing_words(self, rows: pd.Index, column: str, places: np.ndarray) -> str:
        cause = f"No row fills the {column} before {places[rows[0]]:.12g} ({rows_named(self.table.index[rows[:1]])})."
        for reader in self.layout.by:
            texts = groups(self.table, rest := [each for each in self.layout.by if each != reader], self.name)
            if self._clashes(texts, [places]).empty and self._after_gaps(texts, places).empty:
                use = f"use {option('--by', *rest)} alone" if rest else "leave out `--by`"
                cause += f" Another {reader} has the missing words: {use}, which puts each text together from all."
                break
        return f"{cause} If nothing is missing, add {option('--order', column)}."

    def _several_texts(self, order: Sequence[str]) -> Iterator[str]:
        if not self.layout.by and (column := next(filter(self._varies, self._usual(_TEXTS)), None)):
            doubt = f"The column {column} has several values: add {option('--by', column)} to read each by itself."
            as_one = order and self._is_numeric(column)
            yield (
                f"{doubt} If they are parts of one text, use {option('--order', column, *order)}." if as_one else doubt
            )

    def _repetitions(self) -> Iterator[str]:
        """Without places, nothing shows that two rows are one word."""
        way_out = "or `--order` with a column of the words' places"
        for column in filter(self._varies, self._usual(_VERSIONS)):
            yield f"One text has several values of {column}: add {option('--by', column)}, {way_out}."
        for words in set(map(tuple, in_texts(self.texts[self.read], self.words[self.read]))):
            if _comes_again(words):
                by = option("--by", next(iter(self._varying_labels()), "COLUMN"))
                yield f"The text that begins {' '.join(words[:4])!r} comes several times over: add {by}, {way_out}."

    def _usual(self, names: Sequence[str]) -> list[str]:
        return [each for pattern in names for each in self.others if regex.fullmatch(pattern, letters_of(each))]

    def _varying_labels(self) -> list[str]:
        """The columns that might tell texts apart, the likeliest first."""
        counts = {column: len(coded(self.table, column, self.name)[1]) for column in self.others}
        few = sorted((column for column in counts if counts[column] <= len(self.table) // 2), key=counts.__getitem__)
        usual = self._usual([_VERSIONS[0], *_TEXTS])
        return [column for column in dict.fromkeys([*usual, *few]) if self._varies(column)]

    def _varies(self, column: str) -> bool:
        labels = pd.Series(groups(self.table, [column], self.name)[self.read])
        return bool(labels.groupby(self.texts[self.read]).nunique().max() > 1)

    def _is_numeric(self, column: str) -> bool:
        """A `position` may also be early or late, and `pos` a part of speech."""
        return bool(np.isfinite(self._values(column)[self.read]).mean() >= 0.5)

    def _values(self, column: str) -> np.ndarray:
        """As numbers, with NaN for anything else."""
        codes, typed = coded(self.table, column, self.name)
        if not (typed.str.fullmatch(r"[1-9]\d{0,2},\d{3}").any() and typed.str.fullmatch(r"\d{2,3}").any()):
            typed = typed.str.replace(",", ".")  # a decimal comma, as it cannot be one between thousands
        values = pd.to_numeric(typed.str.replace("−", "-"), errors="coerce").to_numpy(float)
        return np.where(np.isfinite(values), values, np.nan)[codes]


def in_texts(texts: np.ndarray, words: pd.Series) -> Iterator[list[str]]:
    """The words of each text, by rising number of the text."""
    order = np.argsort(texts, kind="stable")
    remaining = iter(words.iloc[order].tolist())
    return (list(islice(remaining, count)) for count in np.unique(texts, return_counts=True)[1])


def _counted(texts: np.ndarray) -> np.ndarray:
    return pd.Series(texts).groupby(texts).cumcount().to_numpy()


def _combined(keys: Sequence[np.ndarray]) -> np.ndarray:
    """One number a row, which sorts as the keys do."""
    return pd.Series(keys[0]).groupby(list(keys), dropna=False).ngroup().to_numpy()


def _comes_again(words: Sequence[str]) -> bool:
    """Whether the whole is said again from its start, or word by word, or most of its phrases are."""
    runs = [len(list(run)) for _, run in groupby(words)]
    if len(runs) < 3:
        return False
    text = "\n".join(["", *words])
    period = text.find(text[: len(text) // 2], 1)
    phrases = list(map(hash, zip(*(islice(words, start, None) for start in range(_PHRASE)), strict=False)))
    is_periodic = 0 < period <= len(text) // 2 and text.startswith(text[period:])
    return is_periodic or min(runs) > 1 or len(set(phrases)) < 0.55 * len(phrases)
