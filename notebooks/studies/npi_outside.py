"""Surprisal on the public NPI sets. Their stored scores open without the sets themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from asrlib.experiments.sentence_run import SentenceRun, SentenceScorer
from asrlib.store.scoring import stored_or_scored
from asrlib.store.sources import source_of
from asrlib.store.tables import kept_table
from studies.npi_items import OUTSIDE_SETS, zhang_table

if TYPE_CHECKING:
    from asrlib.store.sources import AnySubject

# The models whose values Zhang et al. published and we can run: their name for it, and whether it had a start token.
ZHANG_MODELS = {"openai-community/gpt2": ("gpt2", False), "google-bert/bert-base-cased": ("bert-base-cased", True)}


def score_outside(
    subject: AnySubject, name: str, *, bos: bool = True, rows: int | None = None, device: str = "auto"
) -> pd.DataFrame:
    """The first `rows` sentences of a set, or all, each named by its place in the source."""
    read, size, labels = OUTSIDE_SETS[name]
    source = source_of(subject, device)
    run = SentenceRun(source.checkpoint, name, bos)
    scores, _ = stored_or_scored(
        run, source, rows or size, lambda loaded: SentenceScorer(run, read(), loaded, labels), store=None
    )
    return scores.drop(columns="row")


def zhang_agreement(device: str = "auto") -> pd.DataFrame:
    """A row a model: how far our surprisal at *ever* lies from Zhang et al.'s per-item values."""

    def compare() -> pd.DataFrame:
        published, rows = zhang_table(), []
        for model, (name, bos) in ZHANG_MODELS.items():
            ours = score_outside(model, "zhang", bos=bos, device=device)
            both = ours.merge(published[published["model"] == name], on=OUTSIDE_SETS["zhang"].labels, validate="1:1")
            rows.append((name, len(both), (both["surprisal_bits"] - both["rating"]).abs().max()))
        return pd.DataFrame(rows, columns=["model", "sentences", "largest_difference"])

    return kept_table("zhang-agreement", {"models": ZHANG_MODELS}, compare, device, models=list(ZHANG_MODELS))
