"""The priming experiment."""

from __future__ import annotations

import logging
import os
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from asrlib.analysis.normalization import LOG_PROBABILITIES, normalize
from asrlib.errors import check_choice, check_flag, whole_number
from asrlib.experiments.priming_run import PrimingRun, with_seen_ids, with_text
from asrlib.experiments.several import one_or_several
from asrlib.experiments.strings import MAX_CYCLES, warn_of_extremes
from asrlib.stimuli.streams import MAX_SEED
from asrlib.stimuli.trigrams.design import VARIED_PRIMES, Design
from asrlib.stimuli.trigrams.ranking import THESIS, read_ranking, thesis_ranking_at_hand
from asrlib.store.finding import Store
from asrlib.store.scoring import stored_or_scored
from asrlib.store.sources import source_of
from asrlib.subjects.checkpoint import PROTOCOLS

if TYPE_CHECKING:
    from asrlib.store.sources import AnySubject

log = logging.getLogger(__name__)


@one_or_several
def run_priming(
    subject: AnySubject,
    setting: str = "random/random",
    protocol: str = "corrected",
    cycles: int = 32,
    seed: int = 0,
    *,
    prime_design: str = "thesis",
    varied_primes: int = VARIED_PRIMES,
    neutral_primes: bool = False,
    prime_tokens: int = 2,
    probe_tokens: int = 4,
    repeats: int = 4,
    pause: str = ".",
    vocabulary: str = "unreserved",
    ranking: str | os.PathLike[str] = THESIS,
    text: bool = False,
    store: Store = None,
    device: str = "auto",
    revision: str = "main",
    dtype: str = "float32",
    padding: str = "",
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Prime a model with AAB, ABA and ABB tri-grams, and score probes of every pattern after each.

    Args:
        subject: From `load_subject`, or a hub name or folder, which is loaded only if a cycle has to be scored.
            A list of them adds a column `model`.
        setting: Where primes/probes come from: "random/random", "seen/random", "random/seen", "seen/seen", or the
            controls "random/same" and "seen/same".
        protocol: "corrected" to learn what the model predicts, "thesis" to compare with the published numbers.
        cycles: How many times the stimuli are drawn. Cycle k is the same however many are asked for.
        seed: Chooses the stimuli.
        prime_design: The random primes: "thesis" (2 × 2 tokens, 4 times each), "marcus" (4 × 4 tokens, 3 times
            each, as for the infants) or "varied" (no token shared, once each).
        varied_primes: How many primes the design "varied" has.
        neutral_primes: Adds a fourth priming sequence, of ABC tri-grams.
        prime_tokens: The design "thesis" crosses so many A tokens with as many B tokens.
        probe_tokens: The same for random probes.
        repeats: How often each prime of the design "thesis" occurs.
        pause: The token that follows each prime.
        vocabulary: Where random tokens come from: "unreserved" (no untrained slots), "all" (as in the thesis) or
            "words".
        ranking: Where seen tri-grams come from: "thesis", or a file written by `asrlib mine`.
        text: Adds the stimuli as text, in `primes_text` and `probe_text`.
        store: The folder for new scores. None is the user's own store. False reads and keeps nothing.
        device: As in `load_subject`, for a model given by name.
        revision: Likewise.
        dtype: Likewise.
        padding: Likewise.
        scheduler: The address of a Dask scheduler, whose workers then score the cycles of a model given by name.

    Returns:
        A row a probe, with `cycle`, the patterns `prime` and `probe`, the stimuli, and the columns of `score_probes`.
    """
    check_choice("protocol", protocol, PROTOCOLS)
    check_flag("text", text)
    cycles = whole_number("cycles", cycles, 1, MAX_CYCLES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    design = Design(setting, prime_tokens, probe_tokens, repeats, pause, vocabulary, neutral_primes=neutral_primes)
    design = design.with_primes(prime_design, varied_primes)
    for name in design.idle_options() + ([] if ranking == THESIS or design.needs_ranking else ["ranking"]):
        log.warning(f"{name} has no effect in the setting {setting}, which has no stimuli that it applies to.")
    mined = read_ranking(ranking) if design.needs_ranking and ranking != THESIS else None
    ranking_name = mined.fingerprint if mined else THESIS if design.needs_ranking else None
    source = source_of(subject, device, revision=revision, dtype=dtype, padding=padding, identify=store is not False)
    run = PrimingRun(source.checkpoint, protocol, design, seed, ranking_name)

    scores, manifest = stored_or_scored(run, source, cycles, partial(run.scorer, mined), store, scheduler=scheduler)
    seen = mined or thesis_ranking_at_hand(manifest["ranking_fingerprint"])
    warn_of_extremes(scores, LOG_PROBABILITIES, source.checkpoint.model)
    scores = with_seen_ids(normalize(scores), seen.trigrams) if seen else normalize(scores)
    return with_text(scores, source.tokenizer(), pause) if text else scores
