"""What the chapter on a reader's own sentences needs to suit any table."""

from pathlib import Path

import pandas as pd

import asrlib
from asrlib.analysis.predictions import items_passed
from asrlib.errors import UserError, check_choice
from asrlib.experiments.sentence_run import ITEM_SOURCES, among
from asrlib.files import paths
from asrlib.publish.page import code
from asrlib.stimuli.texts.layout import Layout
from asrlib.stimuli.texts.sentences import Items, read_items
from studies.conditions import pairs_to_compare

EXAMPLE_FACTORS, EXAMPLE_REGIONS = ["agreement", "lure"], ["subject", "modifier", "verb", "rest"]
MAX_CONDITIONS = 40


def example_file() -> Path:
    """The sentences that the chapter shows until it is given some."""
    return paths.book_root() / "book" / "example-items.csv"


def with_conditions(scores: pd.DataFrame, factors: list[str], item: list[str]) -> pd.DataFrame:
    """The table with the columns `item`, `condition` and `region`, where it has anything to make them of."""
    usual = {"region", *map(str.lower, factors + item)}
    scores = scores.rename(columns=lambda name: name.lower() if name.lower() in usual else name)
    for factor in factors:
        check_choice("factor", factor.lower(), scores.columns)
    if item != ["item"]:
        for name in item:
            check_choice("item", name.lower(), scores.columns)
        scores = scores.assign(item=_joined(scores, item))
    if factors:
        scores = scores.assign(condition=_joined(scores, factors))
    elif "sentence_column" in scores and "condition" not in scores:
        scores = scores.assign(condition=scores["sentence_column"])
    if "condition" in scores and (count := scores["condition"].nunique()) > MAX_CONDITIONS:
        raise UserError(f"The chapter draws up to {MAX_CONDITIONS} conditions, and the file has {count:,}.")
    return scores


def _joined(scores: pd.DataFrame, columns: list[str]) -> pd.Series:
    return scores[[name.lower() for name in columns]].astype(str).agg(", ".join, axis=1)


def of_region(scores: pd.DataFrame, region: str) -> pd.DataFrame:
    """The rows of one region. Without a choice they all stay, and a suite also gets its whole sentences."""
    if region:
        if "region" not in scores:
            raise UserError("This file has no regions to choose from.")
        check_choice("region", region, scores["region"].unique().tolist())
        return scores[scores["region"] == region]
    if "region_name" not in scores:
        return scores
    sentences = scores[scores["target"] != ""].groupby(["model", "item", "condition"], sort=False)["surprisal_bits"]
    return pd.concat([scores, sentences.sum(skipna=False).reset_index().assign(region="whole sentence")])


def levels_of(scores: pd.DataFrame, factor: str, levels: dict[str, list[str]]) -> list[str]:
    """In the order in which `contrasts` takes them."""
    given = {name.lower(): each for name, each in levels.items()}.get(factor.lower(), [])
    return [level for level in dict.fromkeys(map(str, [*given, *scores[factor.lower()].dropna()])) if level]


def pairs_of_conditions(scores: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """As `asrlib.contrasts`, with a `direction` for each pair of conditions, or for each against the baseline."""
    conditions = [name for name in scores["condition"].unique() if name]
    tables = []
    for pair in pairs_to_compare(conditions, baseline):
        rows = pd.concat(scores[scores["condition"] == condition] for condition in pair)
        if (rows.groupby("item")["condition"].nunique() == 2).any():
            tables.append(asrlib.contrasts(rows).assign(direction=f"“{pair[1]}” − “{pair[0]}”"))
    if not tables:
        raise UserError(f"No item occurs both in the baseline {baseline or conditions[0]!r} and in another condition.")
    return pd.concat(tables, ignore_index=True)


def predictions_met(scores: pd.DataFrame) -> list[str]:
    """A paragraph for each model, on a SyntaxGym suite's predictions."""
    return [f"{code(name)}: {items_passed(rows)}" for name, rows in scores.groupby("model")]


def example_sets() -> dict[str, Items]:
    sets = {"the example items": read_items(example_file())}
    if set(EXAMPLE_REGIONS) <= set(sets["the example items"].table):
        sets["the example items, by region"] = read_items(example_file(), Layout(region_columns=EXAMPLE_REGIONS))
    return sets


ITEM_SOURCES.append(among(example_sets))
