"""What the book draws from the thesis's archive: statistics on its results, and its stimuli scored again.

They are stored with the published runs, so that the book builds without the archive.
"""

from __future__ import annotations

from collections import Counter
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
from tqdm import tqdm

from asrlib.analysis.effects import effect_breakdown
from asrlib.analysis.normalization import LOG_PROBABILITIES, normalize
from asrlib.errors import check_flag
from asrlib.experiments.probes import score_trigrams
from asrlib.stimuli.trigrams.design import SETTINGS
from asrlib.stimuli.trigrams.ranking import THESIS_RANKINGS, archived_ranking
from asrlib.stimuli.vocabulary import pause_id
from asrlib.store.tables import kept_table
from studies import archive
from studies.thesis_statistics import borrow_second_token, cell_statistics, repetition

if TYPE_CHECKING:
    from asrlib.subjects.protocol import Subject


class ArchiveStatistics(NamedTuple):
    """Each table has a column `model`: "bert", "xlnet" or "gpt2"."""

    cells: pd.DataFrame  # `cell_statistics` of each setting
    effects: pd.DataFrame  # `effect_breakdown` of each setting
    variety: pd.DataFrame  # how many of a setting's stimuli and values differ
    seen_kinds: pd.DataFrame  # what the seen tri-grams are made of
    replay: pd.DataFrame  # our scores for the first cycle of each setting


def archive_statistics(*, recompute: bool = False, device: str = "auto") -> ArchiveStatistics:
    """The stored statistics. Computing them downloads the archive and scores it with BERT-large and GPT-2."""
    check_flag("recompute", recompute)
    computed = cache(partial(_compute, device))
    if recompute:
        return computed()

    def kept(name: str) -> pd.DataFrame:
        models = [archive.MODELS[model] for model in THESIS_RANKINGS]
        return kept_table(
            "archive", {"table": name}, lambda: getattr(computed(), name), device, models=models, even_if_quick=True
        )

    return ArchiveStatistics(*map(kept, ArchiveStatistics._fields))


def _compute(device: str) -> ArchiveStatistics:
    from asrlib.subjects.loading import load_subject

    (cells, effects, variety), kinds, replays = summarize_archive(), [], []
    for model in THESIS_RANKINGS:
        subject = load_subject(archive.MODELS[model], device)
        kinds.append(seen_kinds(subject, model))
        replays += [replay(subject, model, setting) for setting in tqdm(SETTINGS, f"Replaying {model}", unit="setting")]
    return ArchiveStatistics(
        cells, effects, variety, *(pd.concat(each, ignore_index=True) for each in (kinds, replays))
    )


def summarize_archive() -> tuple[pd.DataFrame, ...]:
    """The tables `cells`, `effects` and `variety`."""
    cells, effects, variety = [], [], []
    held = [(model, setting) for model in archive.MODELS for setting in SETTINGS]
    for model, setting in tqdm([key for key in held if archive.archived_runs(*key)], "Reading the archive"):
        scores = archive.read_scores(model, setting)
        where = {"model": model, "setting": setting}
        cells += [where | cell for cell in cell_statistics(scores).to_dict("records")]
        effects += [where | {"part": part} | effect._asdict() for part, effect in effect_breakdown(scores).items()]
        cycles = [cycle for run in archive.archived_runs(model, setting) for cycle in archive.read_cycles(run)]
        draws = {
            "cycles": len(cycles),
            "distinct_primes": len({str(cycle.primes) for cycle in cycles}),
            "distinct_probes": len({str(cycle.probes) for cycle in cycles}),
        }
        variety.append(where | draws | repetition(scores))
    return tuple(pd.DataFrame(rows).rename(columns={"n": "cycles"}) for rows in (cells, effects, variety))


def seen_kinds(subject: Subject, model: str) -> pd.DataFrame:
    counts = Counter(
        (pattern, kind_of_text([subject.tokenizer.decode([token]) for token in trigram]))
        for pattern, top in archived_ranking(model).trigrams.items()
        for trigram in top
    )
    rows = [(model, *key, count) for key, count in sorted(counts.items())]
    return pd.DataFrame(rows, columns=["model", "pattern", "kind", "trigrams"])


def replay(subject: Subject, model: str, setting: str, probes_a_cell: int = 16) -> pd.DataFrame:
    """The archive's first cycle of a setting, scored under the thesis protocol.

    `error` is the largest difference in bits between a row's four log-probabilities and the archive's, once the ABB
    rows borrow as the archive's do. `error_unborrowed` is the same without the borrowing.
    """
    cycle = next(archive.read_cycles(archive.archived_runs(model, setting)[0]))
    archived = archive.read_scores(model, setting)
    archived = archived[(archived["cycle"] == 0) & (archived["row"] < probes_a_cell)].reset_index(drop=True)
    probes = [trigram for trigrams in cycle.probes.values() for trigram in trigrams[:probes_a_cell]]
    blocks = [(primes, probes) for primes in cycle.primes.values()]
    scores = score_trigrams(subject, blocks, "thesis", pause_id(subject.tokenizer, "."))
    ours = normalize(archived[["cycle", "prime", "probe", "row"]].assign(model=model, setting=setting).join(scores))

    def error(table: pd.DataFrame) -> pd.Series:
        return (table[LOG_PROBABILITIES] - archived[LOG_PROBABILITIES]).abs().max(axis=1, skipna=False)

    return ours.assign(error=error(borrow_second_token(ours)), error_unborrowed=error(ours))


def kind_of_text(decoded_tokens: list[str]) -> str:
    """What a tri-gram is made of, from its tokens decoded one by one."""
    text = "".join(token.strip().removeprefix("##") for token in decoded_tokens)
    if "\N{REPLACEMENT CHARACTER}" in text:
        return "byte fragments"
    if not any(character.isalnum() for character in text):
        return "punctuation and line art"
    if text.isascii() and text.isalpha():
        return "words and word pieces"
    return "digits" if text.isdigit() else "mixed"
