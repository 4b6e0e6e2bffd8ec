"""Finds the heads that react to repetition, and runs the priming experiment without them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import asrlib
from asrlib.errors import UserError, whole_number
from asrlib.stimuli.streams import MAX_SEED
from asrlib.stimuli.vocabulary import drawable_ids, pause_id
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from studies.model_tables import kept_for

if TYPE_CHECKING:
    from asrlib.subjects.heads import Head
    from asrlib.subjects.network import NetworkSubject

DUPLICATE, INDUCTION, BOTH = "duplicate-token heads", "induction heads", "both kinds"
FOUND = "these heads"
_LENGTH = 24  # of the random sequence that is shown twice


def head_scores(subject: NetworkSubject, sequences: int, seed: int) -> pd.DataFrame:
    """A row a head and kind, with the share of its attention that goes where that kind looks.

    On a random sequence shown twice, a duplicate-token head looks from a token to its first occurrence, and an
    induction head to the token after that.
    """
    from studies.patched_heads import attention_maps

    if not subject.framing.predicts_next:
        raise UserError(f"Heads are sought in causal models, and {subject.checkpoint.model} is none.")
    random = np.random.RandomState(np.random.MT19937(whole_number("search_seed", seed, 0, MAX_SEED)))
    pool = drawable_ids(
        subject.tokenizer, "unreserved", pause=pause_id(subject.tokenizer, "."), embeddings=subject.embeddings
    )
    start = subject.framing.frame((), to_come=1, pause=0, protocol="corrected").ids
    ids = [
        [*start, *random.choice(pool, _LENGTH, replace=False).tolist() * 2]
        for _ in range(whole_number("sequences", sequences, 1, 256))
    ]
    maps = attention_maps(subject.model, ids)
    again = len(start) + np.arange(_LENGTH, 2 * _LENGTH)
    rows = [
        (kind, layer, head, score)
        for kind, back in [(DUPLICATE, _LENGTH), (INDUCTION, _LENGTH - 1)]
        for (layer, head), score in np.ndenumerate(maps[:, :, again, again - back].mean(-1))
    ]
    return pd.DataFrame(rows, columns=["kind", "layer", "head", "score"])


def kept_head_scores(model: str, sequences: int, seed: int, device: str) -> pd.DataFrame:
    def measure() -> pd.DataFrame:
        return head_scores(asrlib.load_subject(model, device), sequences, seed)

    return kept_for(model, "heads", measure, device, table="repetition", sequences=sequences, seed=seed)


def top_heads(scores: pd.DataFrame, count: int) -> dict[str, list[Head]]:
    """The `count` strongest heads of each kind, and the two sets together."""
    count = whole_number("heads", count, 1, len(scores) // 2)
    chosen = {
        kind: sorted(map(tuple, rows.nlargest(count, "score")[["layer", "head"]].to_numpy().tolist()))
        for kind, rows in scores.groupby("kind")
    }
    return chosen | {BOTH: sorted({*chosen[DUPLICATE], *chosen[INDUCTION]})}


def matched_heads(heads: Sequence[Head], barred: Sequence[Head], per_layer: int, draw: int) -> list[Head]:
    """As many other heads, at random but from the same layers, because some layers matter more than others."""
    random = np.random.RandomState(draw)
    matched = []
    for layer, needed in zip(*np.unique([layer for layer, _ in heads], return_counts=True), strict=True):
        others = [head for head in range(per_layer) if (layer, head) not in barred]
        if len(others) < needed:
            raise UserError(f"Layer {layer} has too few other heads for a random control. Choose fewer heads.")
        matched += [(int(layer), head) for head in random.choice(others, needed, replace=False).tolist()]
    return sorted(matched)


def written(heads: Sequence[Head]) -> str:
    return " ".join(f"{layer}.{head}" for layer, head in heads)


def without_heads(model: str, heads: Sequence[Head]) -> Checkpoint:
    return replace(name_checkpoint(model), ablated=written(heads))


def ablation_runs(
    model: str, scores: pd.DataFrame, heads: int, random_draws: int, **options: Any
) -> dict[tuple[str, str, str], pd.DataFrame]:
    """The priming run without each set of heads, by (kind, FOUND or "random heads N", the heads)."""
    chosen = top_heads(scores, heads)
    plan = []
    for kind, found in chosen.items():
        plan.append((kind, FOUND, found))
        for draw in range(1, whole_number("random_draws", random_draws, 1, 100) + 1):
            matched = matched_heads(found, chosen[BOTH], scores["head"].nunique(), draw)
            plan.append((kind, f"random heads {draw}", matched))
    return {
        (kind, which, written(each)): asrlib.run_priming(without_heads(model, each), **options)
        for kind, which, each in plan
    }
