"""Reads a SyntaxGym test suite (Gauthier et al. 2020) as a row an item, condition and region."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from asrlib.errors import UserError
from asrlib.files.inputs import FilePath, existing_file, read_text
from asrlib.stimuli.spacing import as_scored, evenly_spaced
from asrlib.stimuli.texts import doubts
from asrlib.stimuli.texts.layout import Layout
from asrlib.stimuli.texts.sentences import MAX_CELL, MAX_ROWS, PLAIN_LAYOUT, RESPACED, Items
from asrlib.stimuli.texts.targets import Target

MAX_BYTES = 50_000_000
_COLUMNS = ["item", "condition", "region", "region_name", "sentence", "target"]
_RELATIONS = {"lessthan": "<", "greaterthan": ">", "equals": "="}


@dataclass(frozen=True)
class Suite(Items):
    formulas: list[str]
    metric: str  # how the tokens of a region are combined in a formula


def read_suite(file: FilePath, layout: Layout = PLAIN_LAYOUT) -> Suite:
    if replace(layout, keep_spacing=False, skip_bad_rows=False, replace=None, as_typed=False) != Layout():
        raise UserError(
            "A SyntaxGym suite has its own regions, so it goes with no option for columns, marks, rows or sheets."
        )
    path = existing_file(file, MAX_BYTES)
    try:
        suite = json.loads(read_text(path))
        typed = list(_rows(suite, lambda text: layout.replaced(as_scored(text))))
        tidy = list(_rows(suite, lambda text: evenly_spaced(layout.replaced(as_scored(text)))))
        rows = typed if layout.keep_spacing else tidy
        formulas = [_formula(prediction) for prediction in suite.get("predictions", [])]
        metric = suite.get("meta", {}).get("metric", "sum")
    except json.JSONDecodeError as error:
        raise UserError(f"{path.name} is not valid JSON: {error}.") from error
    except KeyError as error:
        raise UserError(f"{path.name} is not a SyntaxGym suite: it lacks the field {error}.") from error
    except (TypeError, AttributeError, RecursionError) as error:
        raise UserError(f"{path.name} is not a SyntaxGym suite: a field is of the wrong kind ({error}).") from error
    if metric not in ("sum", "mean"):
        raise UserError(f"The metric of {path.name} is {metric!r}. Only 'sum' and 'mean' are evaluated.")
    if not 0 < len(rows) <= MAX_ROWS:
        raise UserError(f"{path.name} has {len(rows):,} regions, and must have from 1 to {MAX_ROWS:,}.")
    table = pd.DataFrame([cells for cells, _ in rows], columns=_COLUMNS)
    table.index = [f"{item}/{condition}/{region}" for item, condition, region, *_ in table.to_numpy()]
    if table.index.has_duplicates:
        raise UserError(f"{path.name} has item/condition/region {table.index[table.index.duplicated()][0]} twice.")
    if not layout.as_typed:
        doubts.ask(path.name, doubts.software_marks(table["sentence"].str.replace("\n", " ")))
    notes = {place: RESPACED for place, row in enumerate(rows) if row != typed[place]}
    return Suite(path.name, table, [target for _, target in rows], formulas, metric, notes=notes)


def _rows(suite: Mapping[str, Any], tidy: Callable[[str], str]) -> Iterator[tuple[tuple[str, ...], Target]]:
    names = suite.get("region_meta", {})
    for item in suite["items"]:
        for condition in item["conditions"]:
            regions = sorted((_region_number(region), tidy(region["content"])) for region in condition["regions"])
            sentence = " ".join(text for _, text in regions if text)
            if len(sentence) > MAX_CELL:
                raise UserError(f"A sentence of the suite has more than the limit of {MAX_CELL:,} characters.")
            start = 0
            for number, text in regions:
                place = str(item["item_number"]), condition["condition_name"].strip(), str(number)
                yield (*place, names.get(str(number), ""), sentence, text), Target(sentence, (start, start + len(text)))
                start += len(text) + bool(text)


def _region_number(region: Mapping[str, Any]) -> int:
    try:
        return int(region["region_number"])
    except ValueError as error:
        raise TypeError(f"region_number {region['region_number']!r}") from error


def _formula(prediction: str | Mapping[str, Any]) -> str:
    if isinstance(prediction, str):
        return prediction
    if "relation" not in prediction:
        return prediction["formula"].strip()
    left, right = (f"({prediction['region_number']};%{prediction[side]}%)" for side in ("l_operand", "r_operand"))
    return f"{left} {_RELATIONS[prediction['relation']]} {right}"  # the format's first version
