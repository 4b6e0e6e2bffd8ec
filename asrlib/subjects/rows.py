"""Lays readings out as rows of model input: one row a sequence, or many sequences in one prefix tree."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from operator import itemgetter, ne
from typing import NamedTuple

Tokens = tuple[int, ...]
Reads = dict[int, list[int]]  # by position or column, the numbers of the readings that it answers

# Attention is quadratic in a row's length, and a matrix product is slow on very short rows.
_SMALL_TREE = 64
_FEW_BRANCHES, _MANY_BRANCHES = 512, 8192  # in tokens, beside a tree's trunk
_USUAL_BRANCH = 3  # neighbours mostly differ in their last few tokens, so the rest is compared at once
_LEAST_FILL = 0.9  # of a batch's width, for a tree


class Reading(NamedTuple):
    """An input, and the position at which the model's output is read."""

    ids: Tokens
    position: int


@dataclass(slots=True)
class Row:
    ids: list[int] = field(default_factory=list)
    reads: Reads = field(default_factory=dict)
    depths: list[int] = field(default_factory=list)  # in a tree, each token's position in its own sequence

    @property
    def branches(self) -> bool:
        return bool(self.depths) and self.depths[-1] < len(self.depths) - 1


def longest(readings: Sequence[Reading]) -> int:
    return max(map(len, map(itemgetter(0), readings)))


def plain_rows(readings: Sequence[Reading]) -> list[Row]:
    return [Row(list(ids), reads) for ids, reads in _sequences(readings).items()]


def tree_rows(readings: Sequence[Reading]) -> list[Row]:
    """Prefix trees in depth-first order, so that a prefix which sequences share is computed once."""
    trees: list[Row] = []
    previous: Tokens = ()
    columns: list[int] = []  # where the tokens of `previous` are in the last tree
    sequences = sorted(_sequences(readings).items(), key=itemgetter(0))
    # Short sequences come first, so that they fill trees of their own and do not lie as scraps between the long ones.
    for ids, reads in sorted(sequences, key=lambda sequence: len(sequence[0]) >= _SMALL_TREE):
        shared = _shared_length(previous, ids)
        if not trees or _better_apart(len(trees[-1].ids), shared, len(ids)):
            trees.append(Row())
            shared = 0
        tree = trees[-1]
        columns[shared:] = range(len(tree.ids), len(tree.ids) + len(ids) - shared)
        tree.ids += ids[shared:]
        tree.depths += range(shared, len(ids))
        for position, numbers in reads.items():
            tree.reads.setdefault(columns[position], []).extend(numbers)
        previous = ids
    return trees


def subtree_ends(depths: Sequence[int]) -> list[int]:
    """For each token of a tree, the column after its last descendant. The tokens up to there are those that see it."""
    ends = [len(depths)] * len(depths)
    path: list[int] = []
    for column, depth in enumerate(depths):
        while len(path) > depth:
            ends[path.pop()] = column
        path.append(column)
    return ends


def batches(rows: Sequence[Row], tokens: int, reads: int = sys.maxsize) -> Iterator[list[Row]]:
    """Rows of like length, longest first, in batches of at most `tokens` tokens and `reads` reads (or of one row).

    Only trees are ever padded: no token of theirs sees the padding, which could change what any other model computes.
    """
    groups: list[list[Row]] = []
    for row in sorted(rows, key=lambda row: -len(row.ids)):
        if not groups or len(row.ids) < (_LEAST_FILL if row.depths else 1) * len(groups[-1][0].ids):
            groups.append([])
        groups[-1].append(row)
    for group in groups:
        # Even batches, because a last one of a row or two would run at half the rate.
        fitting = min(tokens // len(group[0].ids), reads // max(len(row.reads) for row in group))
        parts = math.ceil(len(group) / max(1, fitting))
        yield from (group[len(group) * part // parts : len(group) * (part + 1) // parts] for part in range(parts))


def _sequences(readings: Sequence[Reading]) -> dict[Tokens, Reads]:
    sequences: dict[Tokens, Reads] = {}
    met: dict[int, Reads] = {}  # many readings hold one tuple, which would take long to hash for each
    for number, reading in enumerate(readings):
        ids = reading.ids
        if (reads := met.get(id(ids))) is None:
            reads = met[id(ids)] = sequences.setdefault(ids, defaultdict(list))
        reads[reading.position].append(number)
    return sequences


def _shared_length(first: Tokens, second: Tokens) -> int:
    shorter = min(len(first), len(second))
    start = max(0, shorter - _USUAL_BRANCH)
    if first[:start] != second[:start]:
        start = 0
    return next(compress(count(start), map(ne, first[start:], second[start:])), shorter)


def _better_apart(tree_size: int, shared: int, length: int) -> bool:
    if shared < _SMALL_TREE // 4:  # starting anew repeats little work
        return tree_size >= _SMALL_TREE or length >= _SMALL_TREE
    # A long trunk is run again only once it has served branches of twice its size.
    return tree_size >= length + min(max(_FEW_BRANCHES, 2 * shared), _MANY_BRANCHES)
