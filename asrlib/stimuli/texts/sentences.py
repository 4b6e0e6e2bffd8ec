"""A table of sentences, with the place of each one's target."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import regex

from asrlib.errors import UserError
from asrlib.files.columns import column_named
from asrlib.files.inputs import FilePath
from asrlib.files.tables import read_table
from asrlib.stimuli.spacing import evenly_spaced, joined
from asrlib.stimuli.texts import targets
from asrlib.stimuli.texts.columns import cell_fault, cells, check_cell, check_free, columns_of, refuse_rows, rows_named
from asrlib.stimuli.texts.layout import Layout
from asrlib.stimuli.texts.targets import Target

MAX_ROWS = 500_000
RESULT_COLUMNS = ["surprisal_bits", "surprisal_tokens", "surprisal_note"]
SKIP_THEM = "`--skip-bad-rows` scores the others."
RESPACED = "doubled or invisible spaces were evened out (`--keep-spacing` keeps them)"
NO_TARGET = Target("", (0, 0))  # stands for a faulty row
_USUAL = ("sentence", "target", "occurrence", "item", "condition")
_OTHER_COLUMNS = (
    "`--sentence-column` or `--region-columns` names others, and `asrlib words` takes a table with a row a word."
)
_LIKELY_MARK = regex.compile(r"[*|]| / |\b_[^_]+_\b|\[[^\]]+\]|\{[^}]+\}|<[^>]+>")
PLAIN_LAYOUT = Layout()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Items:
    name: str
    table: pd.DataFrame  # its index names the rows in messages
    targets: Sequence[Target]
    notes: Mapping[int, str] = field(default_factory=dict, kw_only=True)  # by a row's place
    places: Sequence[int] = field(default=(), kw_only=True)  # of the file's row that each came from
    # Each row's sentence as it is read, without a context. It is known also where only the target is at fault.
    sentences: Sequence[str] = field(default=(), kw_only=True)


class _Found(NamedTuple):
    target: Target
    labels: dict[str, str]  # tell apart the rows that one row of the file gives
    note: str = ""
    sentence: str = ""


def read_items(file: FilePath, layout: Layout = PLAIN_LAYOUT) -> Items:
    table = read_table(file, layout.required, _USUAL, MAX_ROWS, sheet=layout.sheet, hint=_OTHER_COLUMNS)
    return items_of(table, Path(file).name, layout)


def items_of(table: pd.DataFrame, name: str = "the table", layout: Layout = PLAIN_LAYOUT) -> Items:
    """Find every row's targets, or refuse with all the rows at fault."""
    _check_length(len(table), name)
    reader = _Reader(table, name, layout)
    check_free(table, [*RESULT_COLUMNS, *reader.added], name)
    places: list[int] = []
    found: list[_Found] = []
    for place in range(len(table)):
        found += reader.found_in(place)
        places += [place] * (len(found) - len(places))
    _check_length(len(found), name)
    reader.warn_of_doubts()
    if not layout.skip_bad_rows or all(each.target is NO_TARGET for each in found):
        refuse_rows(name, reader.faults, "" if layout.skip_bad_rows else SKIP_THEM)
    if reader.added:
        table = table.iloc[places].assign(**{key: [each.labels.get(key, "") for each in found] for key in reader.added})
    notes = {place: each.note for place, each in enumerate(found) if each.note}
    sentences = [each.sentence for each in found]
    return Items(name, table, [each.target for each in found], notes=notes, places=places, sentences=sentences)


def _check_length(rows: int, name: str) -> None:
    if not 0 < rows <= MAX_ROWS:
        raise UserError(f"{name} has {rows:,} rows of sentences, and must have from 1 to {MAX_ROWS:,}.")


class _Reader:
    def __init__(self, table: pd.DataFrame, name: str, layout: Layout) -> None:
        self.table, self.name, self.layout = table, name, layout
        self.columns = {column: cells(table, column, name) for column in layout.required}
        self.target = layout.target_column or "target"
        for column in () if layout.has_regions else (self.target, "occurrence"):
            if column_named(table, column, name) is not None:
                self.columns[column] = cells(table, column, name)
        several = len(layout.sentence_columns) > 1
        self.added = ["sentence_column"] * several + ["region", "region_text"] * layout.has_regions
        self.faults: dict[str, list[Hashable]] = defaultdict(list)
        self.marked: list[Hashable] = []
        self.recounted: list[Hashable] = []

    def found_in(self, place: int) -> Iterator[_Found]:
        typed = {column: column_cells[place] for column, column_cells in self.columns.items()}
        row = typed if self.layout.keep_spacing else {column: evenly_spaced(cell) for column, cell in typed.items()}
        sentences = self.layout.region_columns[:1] or self.layout.text_columns
        for column in sentences:
            used = [each for each in typed if each == column or each not in sentences]
            note, labels = RESPACED * any(row[each] != typed[each] for each in used), {"sentence_column": column}
            try:
                for each in used:
                    check_cell(typed[each], each)
                context = row.get(self.layout.context_column, "")
                found = list(
                    self._regions(row, column) if self.layout.has_regions else [self._target(row, column, place)]
                )
            except UserError as fault:
                self.faults[str(fault)].append(self.table.index[place])
                yield _Found(NO_TARGET, labels, f"not scored: {fault}", self._readable(typed, row, column))
            else:
                yield from (
                    _Found(each.target.after(context), labels | each.labels, note, each.target.sentence)
                    for each in found
                )

    def _readable(self, typed: Mapping[str, str], row: Mapping[str, str], column: str) -> str:
        """The sentence of a faulty row, unless the fault lies in it."""
        if self.layout.has_regions or cell_fault(typed[column], column):
            return ""
        return targets.without_marks(row[column], self.layout.marks)[0] if self.layout.marks else row[column]

    def _regions(self, row: Mapping[str, str], column: str) -> Iterator[_Found]:
        if names := self.layout.region_columns:
            sentence, spans = joined([row[name] for name in names])
        else:
            sentence, spans = joined(row[column].split(self.layout.region_marks), cut_at_marks=True)
            names = [str(number) for number in range(1, len(spans) + 1)]
        if not sentence:
            raise UserError("the sentence is empty")
        for name, (start, stop) in zip(names, spans, strict=True):
            yield _Found(Target(sentence, (start, stop)), {"region": name, "region_text": sentence[start:stop]})

    def _target(self, row: Mapping[str, str], column: str, place: int) -> _Found:
        sentence, text, marked = row[column], row.get(self.target), None
        if self.layout.marks:
            sentence, marked = targets.without_marks(sentence, self.layout.marks)
        elif _LIKELY_MARK.search(sentence):
            self.marked.append(self.table.index[place])
        if not sentence:
            raise UserError("the sentence is empty")
        if self.layout.marks and (not text or (marked and sentence[slice(*marked)].lower() == text.lower())):
            if not marked:
                raise UserError(f"the sentence does not have exactly one stretch between the marks {self.layout.marks}")
            span = marked
        elif text is None:
            span = None
        elif not text:
            raise UserError("the target is empty")
        elif self.layout.target_is == "continuation":
            sentence, (_, span) = joined([sentence, text])
        elif self.layout.target_is == "number":
            span = targets.by_number(sentence, text)
        else:
            span = targets.by_text(sentence, text, row.get("occurrence", ""))
            if row.get("occurrence") and targets.counts_otherwise_by_spaces(sentence, span):
                self.recounted.append(self.table.index[place])
        return _Found(Target(sentence, span), {})

    def warn_of_doubts(self) -> None:
        name, layout = self.name, self.layout
        if not (self.target in self.columns or layout.marks or layout.has_regions):
            log.warning(
                f"There is no column named target in {name}, so each whole sentence is scored. Its columns are: "
                f"{columns_of(self.table)}. `--target-column` names another, and `--target-is number` counts words."
            )
        if not layout.context_column and "context" in (str(column).strip().lower() for column in self.table):
            log.warning(f"The column context of {name} is not used. `--context-column context` puts it first.")
        if self.marked:
            log.warning(
                f"In {name}, what look like marks are scored as text ({rows_named(self.marked)}). `--marks` takes out "
                "those around a target, and `--region-marks` those between regions."
            )
        if self.recounted:
            log.warning(
                f"In {name}, the occurrence also counts the target where punctuation touches it "
                f"({rows_named(self.recounted)}). `--show-targets` shows which one was scored."
            )
