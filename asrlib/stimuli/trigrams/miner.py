"""Ranks a corpus's AAB, ABA and ABB tri-grams by pointwise mutual information (thesis §4.3, Equation 4.5)."""

from __future__ import annotations

import copy
import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from asrlib.errors import UserError, whole_number
from asrlib.stimuli.trigrams.design import RANKING_SIZE
from asrlib.stimuli.trigrams.patterns import PATTERNS, TOKEN_COLUMNS
from asrlib.stimuli.trigrams.ranking import tokenizer_label
from asrlib.stimuli.vocabulary import pause_id, special_ids

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from transformers import PreTrainedTokenizerBase

_BREAK = -1  # stands for the end of a line and for a special token: no window may hold one
_STRETCH = 1_000_000  # characters of a line that are tokenized at once, as each costs about a hundred bytes
_LEAD = 100
_WORD_END = re.compile(r"\S ")
_ID_BITS = 21  # three ids make one 63-bit key, which sorts as the tri-gram does

log = logging.getLogger(__name__)


def mine(
    batches: Iterable[list[str]],
    tokenizer: PreTrainedTokenizerBase,
    *,
    min_count: int = 20,
    pause: str = ".",
    max_tokens: int | None = None,
) -> pd.DataFrame:
    """Every tri-gram that occurs `min_count` times in the batches of lines, by pattern, falling PMI and token ids."""
    whole_number("min_count", min_count, 1, 10**12)
    if max_tokens is not None:
        whole_number("max_tokens", max_tokens, 1, 10**15)
    pause_token = pause_id(tokenizer, pause)
    unigrams = np.zeros(max(tokenizer.get_vocab().values()) + 1, dtype=np.int64)
    tally = _Tally()
    tail = np.empty(0, dtype=np.int64)  # a window may begin in the last batch, where that ended within a line
    for ids in _token_batches(batches, tokenizer, max_tokens):
        unigrams += np.bincount(ids[ids != _BREAK], minlength=len(unigrams))
        tally.add(_sameness_keys(joined := np.concatenate([tail, ids]), pause_token))
        tail = joined[-2:]
    if not unigrams.any():
        raise UserError("The corpus holds no text.")

    keys, counts = tally.totals()
    trigrams = (keys[:, None] >> (_ID_BITS * np.array([2, 1, 0]))) & (2**_ID_BITS - 1)
    first, second, third = trigrams.T
    table = pd.DataFrame(trigrams, columns=TOKEN_COLUMNS)
    table.insert(0, "pattern", np.select([first == second, first == third], ["AAB", "ABA"], "ABB"))
    pmi = 2 * np.log2(unigrams.sum()) + np.log2(counts) - np.log2(unigrams[trigrams]).sum(axis=1)
    # Rounded, so that equal values tie on every machine and after a spreadsheet has saved them.
    table = table.assign(count=counts, pmi=pmi.round(9))
    _report(table, int(unigrams.sum()), min_count)

    table = table[table["count"] >= min_count]
    table = table.sort_values(["pattern", "pmi"], ascending=[True, False], kind="stable", ignore_index=True)
    # A JSON list shows spaces, and a spreadsheet never takes it for a formula.
    text = [
        json.dumps([tokenizer.decode([token]) for token in trigram], ensure_ascii=False)
        for trigram in table[TOKEN_COLUMNS].to_numpy().tolist()
    ]
    return table.assign(text=text, tokenizer=tokenizer_label(tokenizer))


def _token_batches(
    batches: Iterable[list[str]], tokenizer: PreTrainedTokenizerBase, max_tokens: int | None
) -> Iterator[np.ndarray]:
    if not tokenizer.is_fast:
        raise UserError("Mining needs a tokenizer from the `tokenizers` library, and this model's is not one.")
    backend = copy.deepcopy(tokenizer.backend_tokenizer)
    backend.no_truncation()
    backend.no_padding()
    special = list(special_ids(tokenizer))
    counted = 0
    with tqdm(total=max_tokens, desc="Mining", unit="token", unit_scale=True) as progress:
        for ids in _stream(batches, backend):
            ids[np.isin(ids, special)] = _BREAK
            ordinary = np.flatnonzero(ids != _BREAK)
            if max_tokens and counted + len(ordinary) >= max_tokens:
                progress.update(max_tokens - counted)
                yield ids[: ordinary[max_tokens - counted - 1] + 1]
                return
            counted += len(ordinary)
            progress.update(len(ordinary))
            yield ids


def _stream(batches: Iterable[list[str]], backend: Tokenizer) -> Iterator[np.ndarray]:
    """The ids of the lines, each followed by a break."""
    for lines in batches:
        for is_long, alike in groupby(lines, lambda line: len(line) > _STRETCH):
            if is_long:
                yield from (ids for line in alike for ids in _stretches(line, backend))
                continue
            flat: list[int] = []
            for encoding in backend.encode_batch_fast(list(alike), add_special_tokens=False):
                flat += encoding.ids
                flat.append(_BREAK)
            yield np.array(flat, dtype=np.int64)


def _stretches(line: str, backend: Tokenizer) -> Iterator[np.ndarray]:
    """A long line, cut at the ends of words. Each stretch is led by a little of the last, so that it begins no text."""
    start = 0
    while start < len(line):
        word_end = _WORD_END.search(line, start + _STRETCH // 2, start + _STRETCH)
        stop, lead = word_end.start() + 1 if word_end else start + _STRETCH, max(0, start - _LEAD)
        before, whole = backend.encode_batch_fast([line[lead:start], line[lead:stop]], add_special_tokens=False)
        yield np.array(whole.ids[len(before.ids) :] + ([_BREAK] if stop >= len(line) else []), dtype=np.int64)
        start = stop


def _sameness_keys(ids: np.ndarray, pause: int) -> np.ndarray:
    """The keys of the windows in which exactly two tokens are the same."""
    first, second, third = ids[:-2], ids[1:-1], ids[2:]
    usable = (ids != _BREAK) & (ids != pause)
    one_pair = ((first == second) ^ (second == third)) | ((first == third) & (first != second))
    kept = np.flatnonzero(one_pair & usable[:-2] & usable[1:-1] & usable[2:])
    return first[kept] << 2 * _ID_BITS | second[kept] << _ID_BITS | third[kept]


class _Tally:
    """Counts keys in memory that grows with the distinct keys alone."""

    def __init__(self) -> None:
        self._keys = self._counts = np.empty(0, dtype=np.int64)
        self._waiting: list[np.ndarray] = []

    def add(self, keys: np.ndarray) -> None:
        self._waiting.append(keys)
        if sum(map(len, self._waiting)) > len(self._keys):  # so that merging stays linear overall
            self.totals()

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        keys = np.concatenate([self._keys, *self._waiting])
        weights = np.concatenate([self._counts, np.ones(len(keys) - len(self._keys))])
        self._keys, index = np.unique(keys, return_inverse=True)
        self._counts, self._waiting = np.bincount(index, weights).astype(np.int64), []
        return self._keys, self._counts


def _report(table: pd.DataFrame, tokens: int, min_count: int) -> None:
    counts = {pattern: table.loc[table["pattern"] == pattern, "count"] for pattern in PATTERNS}
    found = ", ".join(f"{(count >= min_count).sum():,} {pattern}" for pattern, count in counts.items())
    log.info(f"In {tokens:,} tokens, with a count of at least {min_count}: {found}.")
    if any(len(count) < RANKING_SIZE for count in counts.values()):
        log.warning(f"A seen setting needs {RANKING_SIZE} tri-grams a pattern. This corpus is too small for that.")
    elif (enough := min(count.nlargest(RANKING_SIZE).min() for count in counts.values())) < min_count:
        log.warning(f"A seen setting needs {RANKING_SIZE} tri-grams a pattern. `--min-count {enough}` gives that many.")
