"""The sentences of the NPI study: our own model-written items, and three public sets."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

import pandas as pd

from asrlib.errors import whole_number
from asrlib.experiments.sentence_run import ITEM_SOURCES
from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint
from asrlib.stimuli.texts.sentences import Items, items_of
from asrlib.stimuli.texts.suites import read_suite
from studies.outside_files import fetch, files_of

MATRIX_NO, SINGULAR_NO, EMBEDDED_NO, NO_LICENSOR = "no", "no (singular)", "embedded no", "no licensor"
EXPERIMENT_1 = [MATRIX_NO, "few", "some", "most", "every"]
EXPERIMENT_2 = [MATRIX_NO, EMBEDDED_NO, NO_LICENSOR]

# Each condition's matrix determiner, number, and embedded determiner.
_CONDITIONS = {
    MATRIX_NO: ("No", "plural", "the"),
    "few": ("Few", "plural", "the"),
    "some": ("Some", "plural", "the"),
    "most": ("Most", "plural", "the"),
    "every": ("Every", "singular", "the"),
    SINGULAR_NO: ("No", "singular", "the"),
    EMBEDDED_NO: ("The", "plural", "no"),
    NO_LICENSOR: ("The", "plural", "the"),
}

BLIMP_PARADIGMS = 7

# What each of the four SyntaxGym suites predicts at the NPI. Conditions are named matrix_embedded.
SYNTAXGYM_REGION = "8"
SYNTAXGYM_CRITERIA = [
    f"({SYNTAXGYM_REGION};%{licensed}%) < ({SYNTAXGYM_REGION};%{unlicensed}%)"
    for licensed, unlicensed in [("neg_pos", "pos_pos"), ("neg_neg", "pos_neg"), ("neg_pos", "pos_neg")]
]


def item_parts(items: int | None = None) -> list[dict[str, str]]:
    """The first so many items of `book/npi-items.csv`."""
    parts = pd.read_csv(paths.book_root() / "book" / "npi-items.csv", dtype="str", keep_default_na=False)
    return (parts if items is None else parts.head(whole_number("items", items, 2, len(parts)))).to_dict("records")


def own_sentences(items: int | None = None) -> pd.DataFrame:
    """The items in the conditions of Shin and Song's two experiments."""
    rows = [
        (
            item["item"],
            condition,
            f"{matrix} {item[number]} that {embedded} {item['embedded_subject']} have {item['embedded_predicate']} "
            f"{'has' if number == 'singular' else 'have'} ever {item['continuation']}.",
        )
        for item in item_parts(items)
        for condition, (matrix, number, embedded) in _CONDITIONS.items()
    ]
    return pd.DataFrame(rows, columns=["item", "condition", "sentence"]).assign(target="ever")


def syntaxgym_files() -> list[str]:
    return files_of("cpllab/syntactic-generalization/")


def zhang_table() -> pd.DataFrame:
    """Zhang et al.'s sentences, a row a sentence and model, with their surprisal at *ever* as `rating`."""
    (file,) = files_of("forrestdavis/LanguageIllusions/")
    table = pd.read_csv(fetch(file), sep="\t", dtype={"expNum": "str", "itemNum": "str"})
    names = {"expNum": "experiment", "itemNum": "item", "sent": "sentence"}
    return table[table["measure"] == "ever"].rename(columns=names)


def _syntaxgym() -> Items:
    tables, targets = [], []
    for file in syntaxgym_files():
        suite = read_suite(fetch(file))
        at_npi = (suite.table["region"] == SYNTAXGYM_REGION).to_numpy()
        tables.append(suite.table[at_npi].assign(suite=PurePosixPath(file).stem))
        targets += [target for target, wanted in zip(suite.targets, at_npi, strict=True) if wanted]
    return Items("SyntaxGym", pd.concat(tables), targets)


def _zhang() -> Items:
    return items_of(zhang_table().query("model == 'gpt2'").assign(target="ever"), "Zhang et al.'s items")


def _blimp() -> Items:
    pairs = pd.concat(pd.read_json(fetch(file), lines=True) for file in files_of("alexwarstadt/blimp/"))
    pairs = pairs.rename(columns={"UID": "paradigm", "pairID": "item", "sentence_good": "good", "sentence_bad": "bad"})
    table = pairs.melt(["paradigm", "item"], ["good", "bad"], "condition", "sentence")
    # By pair number first, so that the first rows are a sample of every paradigm.
    return items_of(table.sort_values(["item", "paradigm", "condition"], ignore_index=True), "BLiMP")


class OutsideSet(NamedTuple):
    read: Callable[[], Items]
    rows: int
    labels: list[str]  # name a sentence by its place in the source


OUTSIDE_SETS = {
    "syntaxgym": OutsideSet(_syntaxgym, 4 * 38 * 4, ["suite", "item", "condition", "region"]),
    "zhang": OutsideSet(_zhang, 408, ["experiment", "item", "condition"]),
    "blimp": OutsideSet(_blimp, BLIMP_PARADIGMS * 1000 * 2, ["paradigm", "item", "condition"]),
}


def book_items(name: str) -> Items | None:
    """The sentences of one of the book's stored runs, by the name that the run has for them."""
    if name in OUTSIDE_SETS:
        return OUTSIDE_SETS[name].read()
    own = items_of(own_sentences())
    return own if fingerprint(own.targets) == name else None


ITEM_SOURCES.append(book_items)
