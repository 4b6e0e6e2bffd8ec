"""The model-written NPI items in further conditions, each with the baseline that differs from it in one word."""

from typing import NamedTuple

import pandas as pd

from asrlib.analysis.intervals import Interval, t_interval
from asrlib.experiments.sentence_run import ITEM_SOURCES, among
from asrlib.experiments.surprisal import score_sentences
from asrlib.publish.names import model_names
from asrlib.stimuli.texts.sentences import Items, items_of
from studies.conditions import by_item
from studies.npi_items import EMBEDDED_NO, MATRIX_NO, NO_LICENSOR, item_parts, own_sentences

NON_LICENSORS = ["some", "many", "most"]
ASIDES = {"short aside": "it seems", "long aside": "as the local newspaper mentioned in an article last week"}

_PLURAL = "{embedded_subject} have {embedded_predicate}"
_SINGULAR = "{embedded_singular} has {embedded_predicate}"
_CLAUSES = {
    **{f"embedded {word}": f"{word} {_PLURAL}" for word in [*NON_LICENSORS, "few"]},
    "embedded not a single": f"not a single {_SINGULAR}",
    "embedded a single": f"a single {_SINGULAR}",
    **{
        f"embedded {word}": f"the {{embedded_subject}} have {word} {{embedded_predicate}}"
        for word in ("never", "often")
    },
    **{f"embedded {word}": f"the {{embedded_subject}} {word} {{infinitive}}" for word in ("didn't", "did")},
}
_POSITIONS = {MATRIX_NO: ("No", "the"), EMBEDDED_NO: ("The", "no"), NO_LICENSOR: ("The", "the")}

# What stands before "have ever", by condition.
SUBJECTS = {name: f"The {{plural}} that {clause}" for name, clause in _CLAUSES.items()} | {
    f"{name}, {distance}": f"{matrix} {{plural}} that {embedded} {_PLURAL}, {aside},"
    for distance, aside in ASIDES.items()
    for name, (matrix, embedded) in _POSITIONS.items()
}
ADJACENT = {MATRIX_NO: "No {plural}", NO_LICENSOR: "The {plural}"}

# Each word inside the relative clause, and the condition that it is measured against.
BASELINES = dict.fromkeys(["no", "few", *NON_LICENSORS], NO_LICENSOR) | {
    "not a single": "embedded a single",
    "didn't": "embedded did",
    "never": "embedded often",
}


def control_sentences(items: int | None = None, subjects: dict[str, str] = SUBJECTS) -> pd.DataFrame:
    rows = []
    for item in item_parts(items):
        infinitive = " ".join([item["embedded_verb"], *item["embedded_predicate"].split()[1:]])
        for condition, subject in subjects.items():
            sentence = f"{subject.format(**item, infinitive=infinitive)} have ever {item['continuation']}."
            rows.append((item["item"], condition, sentence))
    return pd.DataFrame(rows, columns=["item", "condition", "sentence"]).assign(target="ever")


class Results(NamedTuple):
    """Each by the model's short name, with a row an item."""

    bits: dict[str, pd.DataFrame]  # the surprisal at *ever*, in each of these conditions and the paper's
    gains: dict[str, pd.DataFrame]  # how far each embedded word lowers it from that of its baseline

    def gain(self, word: str) -> dict[str, Interval]:
        return {name: t_interval(each[word]) for name, each in self.gains.items()}


def results(models: list[str], items: int, device: str) -> Results:
    tables = (own_sentences(items), control_sentences(items))
    bits = {
        name: by_item(pd.concat(score_sentences(model, sentences, device=device) for sentences in tables))
        for name, model in model_names(models).items()
    }
    return Results(bits, {name: _lowering(each) for name, each in bits.items()})


def _lowering(bits: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({word: bits[baseline] - bits[f"embedded {word}"] for word, baseline in BASELINES.items()})


def stored_sets() -> dict[str, Items]:
    sets = {"our NPI items, further conditions": SUBJECTS, "our NPI items, adjacent licensor": ADJACENT}
    return {name: items_of(control_sentences(None, subjects)) for name, subjects in sets.items()}


ITEM_SOURCES.append(among(stored_sets))
