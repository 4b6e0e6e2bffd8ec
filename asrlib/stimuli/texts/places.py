"""Where each row's word stands in its text, in a table with a row a word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise

import numpy as np
import pandas as pd
import regex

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
    for names in ("story|text|passage|article|document|doc", "item|stim|stimulus", "trial", "paragraph|sentence|sent")
)
_CONDITIONS = (rf"(?:condition|cond){_NUMBERED}?",)
_READERS = (rf"(?:reader|participant|subject|subj|worker|pp){_NUMBERED}?",)
_TYPES = (r"(?:word|w)(?:id|index|idx)",)  # may also number the entries of a vocabulary
_BLOCKS = 1_000  # which are enough to see whether they are alike
_PHRASE = 10  # words, which prose seldom says twice


class Rows:
    """The rows of a table of words or sentences. An empty or skipped one has the word "", and fills its place."""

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
        if not usual:
            named = filter(self._varies, self._usual([*_CONDITIONS, *_READERS]))
            doubts = chain(self._repetitions(self._read_rows(), named), self._returning_regions())
            ask(self.name, (f"{each}, or `--order` with a column of the words' places." for each in islice(doubts, 1)))
            return _counted(self.texts[self.read])
        return self._numbers_by_any(usual)

    def check_sentences(self) -> None:
        """Those of one text may differ in their condition, and in a `subject` that is no reader."""
        rows = self._read_rows()
        has_twins = pd.DataFrame({"text": self.texts, "sentence": self.words.array})[self.read].duplicated().any()
        named = filter(self._varies, self._usual(_READERS) if has_twins else [])
        ask(self.name, (f"{each}." for each in islice(self._repetitions(rows, named), 1)))

    def _read_rows(self) -> np.ndarray:
        """Text by text, in the order of the file."""
        return np.flatnonzero(self.read)[np.argsort(self.texts[self.read], kind="stable")]

    def _place_columns(self) -> list[str]:
        places, regions = (
            [each for each in self._usual(names) if self._is_numeric(each)] for names in (_PLACES, _REGIONS)
        )
        # A region is a place only where it is one row's worth of text.
        return places or [each for each in regions if self._clashes(self.texts, [self._values(each)]).empty]

    def _numbers_by_any(self, columns: Sequence[str]) -> np.ndarray:
        """Of several columns, some may count something else: the words of each sentence, letters, or types."""
        possible = (list(filter(self._may_be_places, columns)) if columns[1:] else []) or columns[:1]
        first, *others = counting = (list(filter(self._is_dense, possible)) if possible[1:] else []) or possible
        numbers = self._numbers_by([first])
        if other := next((each for each in others if (self._numbers_by([each]) != numbers).any()), None):
            choice = f"{option('--order', first)} or {option('--order', other)}"
            ask(self.name, [f"The columns {first} and {other} put the words in different orders: add {choice}."])
        if first != possible[0] and (self._numbers_by(possible[:1]) == numbers).all():
            counting = [possible[0], *counting]  # the likeliest column shows that most words are missing
        doubts = chain(self._types(first), self._running_count(first, numbers), *map(self._gaps, counting))
        ask(self.name, islice(doubts, 1))
        return numbers

    def _may_be_places(self, column: str) -> bool:
        places = self._values(column)
        is_single = np.isfinite(places[self.read]).all() and self._clashes(self.texts, [places]).empty
        return bool(is_single) and not any(self._types(column))

    def _is_dense(self, column: str) -> bool:
        places = self._values(column)
        return 2 * len(self._after_gaps(self.texts, places)) <= len(set(_combined([self.texts, places])[self.read]))

    def _numbers_by(self, columns: Sequence[str]) -> np.ndarray:
        places = [self._values(column) for column in columns]
        faults = {
            f"the {column} is no plain number, so the word has no place": self.table.index[np.isnan(each) & self.read]
            for column, each in zip(columns, places, strict=True)
        }
        refuse_rows(self.name, faults, "`--skip` leaves rows out, and `--order` names another column.")
        if len(rows := self._clashes(self.texts, places)):
            ask(self.name, [self._two_words(rows, columns, places)])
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

    def _gaps(self, column: str) -> Iterator[str]:
        if (rows := self._after_gaps(self.texts, places := self._values(column))).empty:
            return
        cause = f"No row fills the {column} before {places[rows[0]]:.12g} ({rows_named(self.table.index[rows[:1]])})."
        for reader in self.layout.by:
            texts = groups(self.table, rest := [each for each in self.layout.by if each != reader], self.name)
            if self._clashes(texts, [places]).empty and self._after_gaps(texts, places).empty:
                use = f"use {option('--by', *rest)} alone" if rest else "leave out `--by`"
                cause += f" Another {reader} has the missing words: {use}, which puts each text together from all."
                break
        yield f"{cause} If nothing is missing, add {option('--order', column)}."

    def _several_texts(self, order: Sequence[str]) -> Iterator[str]:
        if not self.layout.by and (column := next(filter(self._varies, self._usual(_TEXTS)), None)):
            doubt = f"The column {column} has several values: add {option('--by', column)} to read each by itself."
            as_one = order and self._is_numeric(column)
            yield (
                f"{doubt} If they are parts of one text, use {option('--order', column, *order)}." if as_one else doubt
            )

    def _types(self, column: str) -> Iterator[str]:
        """Each word has one number, and some come more often than others, though no label tells their rows apart."""
        if column not in self._usual(_TYPES):
            return
        rows = pd.DataFrame({"text": self.texts, "place": self._values(column), "word": self.words.array})[self.read]
        counts = rows.value_counts()
        if counts.index.droplevel("place").is_unique and counts.groupby("text").nunique().max() > 1:
            labels = [each for each in self._varying_labels() if each != column]
            again = rows.index[rows.assign(label=groups(self.table, labels, self.name)[self.read]).duplicated()]
            if len(again):
                yield (
                    f"The {column} comes back with its word ({rows_named(self.table.index[again[:1]])}), so it may "
                    f"number a vocabulary. If it is the word's place, add {option('--order', column)}."
                )

    def _running_count(self, column: str, numbers: np.ndarray) -> Iterator[str]:
        """Where no place of a text has two rows, the count may run on through its readers or conditions."""
        texts = self.texts[self.read]
        order = np.lexsort([numbers, texts])
        rows = np.flatnonzero(self.read)[order]
        has_twins = pd.DataFrame({"text": texts, "number": numbers}).duplicated()
        if len(rows := rows[~np.isin(texts[order], texts[has_twins])]):
            # A condition that comes and goes is one of words, not of the whole text.
            named = (each for each in self._usual(_CONDITIONS) if self._varies(each) and self._holds_on(rows, each))
            for doubt in self._repetitions(rows, named):
                yield f"{doubt}, or {option('--order', column)} if it is meant as one."

    def _returning_regions(self) -> Iterator[str]:
        rows = self._read_rows()
        for region in filter(self._is_numeric, self._usual(_REGIONS)):
            if not self._holds_on(numbered := rows[np.isfinite(self._values(region)[rows])], region):
                parting = (each for each in self._varying_labels() if self._holds_on(numbered, region, within=[each]))
                by = option("--by", next((each for each in parting if each != region), "COLUMN"))
                yield f"A number of {region} comes back within one text: add {by}"

    def _holds_on(self, rows: np.ndarray, column: str, within: Sequence[str] = ()) -> bool:
        """Whether each of the column's values is one stretch of these rows, in each text."""
        texts = groups(self.table, [*self.layout.by, *within], self.name)[rows]
        labels = _combined([texts, groups(self.table, [column], self.name)[rows]])[np.argsort(texts, kind="stable")]
        return np.count_nonzero(np.diff(labels)) + 1 == len(set(labels))

    def _repetitions(self, rows: np.ndarray, named: Iterable[str]) -> Iterator[str]:
        """Signs that these rows, in the order of reading, hold a text more than once. So do the columns `named`."""
        for column in named:
            yield f"One text has several values of {column}: add {option('--by', column)}"
        texts, words = self.texts[rows], self.words.iloc[rows]
        labels = self._varying_labels()
        for column in sorted(labels, key=lambda each: each not in self._usual(_READERS)):
            if _has_like_blocks(texts, groups(self.table, [column], self.name)[rows], words):
                yield f"The column {column} parts one text into blocks that are alike: add {option('--by', column)}"
        for each in dict.fromkeys(map(tuple, in_texts(texts, words))):
            if _comes_again(each):
                start, by = " ".join(each[:4])[:60], option("--by", next(iter(labels), "COLUMN"))
                yield f"The text that begins {start!r} comes several times over: add {by}"

    def _usual(self, names: Sequence[str]) -> list[str]:
        return [each for pattern in names for each in self.others if regex.fullmatch(pattern, letters_of(each))]

    def _varying_labels(self) -> list[str]:
        """The columns that might tell texts apart, the likeliest first."""
        counts = {column: len(coded(self.table, column, self.name)[1]) for column in self.others}
        few = sorted((column for column in counts if counts[column] <= len(self.table) // 2), key=counts.__getitem__)
        usual = self._usual([*_CONDITIONS, *_TEXTS])
        return [column for column in dict.fromkeys([*usual, *few, *self._usual(_READERS)]) if self._varies(column)]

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


def _has_like_blocks(texts: np.ndarray, labels: np.ndarray, words: pd.Series) -> bool:
    """Whether half the blocks of one label begin or end as the one before does, which sentences of prose do not."""
    borders = [0, *np.flatnonzero(np.diff(texts) | np.diff(labels)) + 1, len(texts)][:_BLOCKS]
    blocks = [(texts[start], " ".join(words.array[start:stop]).split()) for start, stop in pairwise(borders)]
    alike = [
        len(one) > 1 and (one[:2] == other[:2] or one[-3:] == other[-3:])
        for (text, one), (next_text, other) in pairwise(blocks)
        if text == next_text
    ]
    return 2 * sum(alike) >= len(alike) > 0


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
