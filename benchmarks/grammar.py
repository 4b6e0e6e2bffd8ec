"""Times marcus-1 against minicons on the same strings, and a token's cost against priming's. Use a quiet machine."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from against_minicons import GPT2, minicons_strings
from measuring import record, timed
from minicons.scorer import IncrementalLMScorer

import asrlib
from asrlib.experiments.grammar import GrammarScorer
from asrlib.stimuli.grammars.reading import read_grammar
from asrlib.subjects.network import NetworkSubject

DESIGN, CYCLES, ROUNDS = "marcus-1", 4, 3


def minicons_ratios(scorer: IncrementalLMScorer, subject: NetworkSubject) -> np.ndarray:
    """A ratio a string. The unprimed probes are the same in every cycle, so they are scored once."""
    stimuli = GrammarScorer(read_grammar(DESIGN), 0, subject)
    blocks = [block for cycle in range(CYCLES) for block in stimuli.blocks(stimuli.draw(cycle))]
    probes = [[piece for word in probe for piece in word] for probe in blocks[0].probes]
    start, pieces = subject.framing.special("bos"), len(probes[0])
    unprimed = minicons_strings(scorer, [start], probes, pieces)
    return np.concatenate(
        [minicons_strings(scorer, [start, *primes], probes, pieces) - unprimed for primes, _ in blocks]
    )


def milliseconds_a_token(subject: NetworkSubject, work: Callable[[], object]) -> float:
    fed: list[int] = []
    with subject.model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: fed.append(ids[0].numel())):
        return 1000 * timed(work)[0] / sum(fed)


def one_round(scorer: IncrementalLMScorer, subject: NetworkSubject) -> dict[str, float]:
    grammar = partial(asrlib.run_grammar, subject, DESIGN, store=False)
    (slow, expected), (fast, scores) = timed(partial(minicons_ratios, scorer, subject)), timed(partial(grammar, CYCLES))
    ours = scores.groupby((scores["position"] == 1).cumsum())["log2_ratio"].sum()
    np.testing.assert_allclose(ours, expected, rtol=0, atol=0.002)
    in_grammar = milliseconds_a_token(subject, partial(grammar, 10))
    in_priming = milliseconds_a_token(subject, partial(asrlib.run_priming, subject, cycles=16, store=False))
    return {
        "minicons seconds": slow,
        "asrlib seconds": fast,
        "times as fast": slow / fast,
        "largest difference": np.abs(ours - expected).max(),
        "ms a token": in_grammar,
        "times priming's": in_grammar / in_priming,
    }


def main() -> None:
    subject, scorer = asrlib.load_subject(GPT2, "cpu"), IncrementalLMScorer(GPT2, "cpu")
    minicons_strings(scorer, [0], [[1]], 1)  # reads the weights from disk
    rounds = pd.DataFrame(one_round(scorer, subject) for _ in range(ROUNDS))
    print(rounds.to_string(index=False))
    record([{"task": f"{CYCLES} cycles of {DESIGN}", "model": GPT2} | rounds.median().to_dict()])


if __name__ == "__main__":
    main()
