"""Reads the stimuli in the thesis's archive, lmthoma/computation_ASRs, where its seen tri-grams come from."""

import re
from collections.abc import Iterator
from pathlib import Path

from asrlib.stimuli.trigrams.design import Cycle
from asrlib.stimuli.trigrams.patterns import Trigram

RESULTS = "lmthoma/computation_ASRs/3d0618fb7c52b66edc8bdcf9cb51fa68bbaaa076/Results"
_LISTING = re.compile(r"(Prime|Probe) (\w{3}):\s*\[(\[[\d\s\[\]]*\])\]")


def archived_cycles(file: Path) -> Iterator[Cycle]:
    for section in file.read_text(encoding="utf-8").split("Cycle: ")[1:]:
        listings: dict[str, dict[str, list[Trigram]]] = {"Prime": {}, "Probe": {}}
        for role, pattern, listing in _LISTING.findall(section):
            rows = (row.split() for row in re.findall(r"\[([\d\s]+)\]", listing))
            listings[role][pattern] = [(int(a), int(b), int(c)) for a, b, c, *_pause in rows]
        yield Cycle(listings["Prime"], listings["Probe"])
