"""One cycle of a grammar as a model will see it. No weights are loaded."""

import pandas as pd

from asrlib.errors import whole_number
from asrlib.experiments.grammar import GrammarScorer, pieces_of, text_of
from asrlib.experiments.strings import MAX_CYCLES
from asrlib.stimuli.grammars.grammar import Grammar
from asrlib.stimuli.streams import MAX_SEED
from asrlib.subjects.checkpoint import Checkpoint


def first_cycle(grammar: Grammar, checkpoint: Checkpoint, seed: int, cycles: int = 1) -> pd.DataFrame:
    """A row for each priming sequence and each probe, with its `words` and `pieces`, and one for a whole input.

    It refuses what a run of so many `cycles` would refuse.
    """
    from asrlib.subjects.loading import load_outline

    subject = load_outline(checkpoint)
    cycles, seed = whole_number("cycles", cycles, 1, MAX_CYCLES), whole_number("seed", seed, 0, MAX_SEED)
    scorer = GrammarScorer(grammar, seed, subject, cycles=cycles)
    cycle = scorer.draw(0)

    def spelt(ids: tuple[int, ...]) -> str:
        return " ".join(subject.tokenizer.convert_ids_to_tokens(list(ids)))

    strings = [("primes", name, cycle.sequence(name, scorer.lexicon.pause)) for name in cycle.primes]
    strings += [("probe", name, probe + scorer.ending) for name, probes in cycle.probes.items() for probe in probes]
    rows = [(role, name, text_of(string), spelt(pieces_of(string))) for role, name, string in strings]

    _, name, probe = strings[len(cycle.primes)]
    last = probe[-1].pieces
    ids, at = subject.framing.frame(
        pieces_of(probe[:-1]), to_come=len(last), pause=scorer.readout.pause, protocol="corrected"
    )
    framed = " ".join(filter(None, [spelt(ids[:at]), f"⟦{spelt(ids[at : at + 1])}⟧", spelt(ids[at + 1 :])]))
    rows.append(("input", name, f"for the last word of “{text_of(probe)}”, unprimed, read at ⟦ ⟧", framed))
    return pd.DataFrame(rows, columns=["role", "group", "words", "pieces"])
