"""The six settings, and the primes and probes of one cycle (thesis §4.3 and §4.5)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np

from asrlib.errors import UserError, check_choice, check_flag, whole_number
from asrlib.stimuli.streams import cycle_stream
from asrlib.stimuli.trigrams.patterns import PATTERNS, PROBE_PATTERNS, Trigram, spell
from asrlib.stimuli.vocabulary import VOCABULARIES

RANKING_SIZE = 32  # seen tri-grams a pattern: half are a cycle's primes, half its probes
_SPLITTING, _CHOOSING, _ORDERING = range(3)  # what each of a cycle's random streams is for
PRIME_DESIGNS = ("thesis", "marcus", "varied")
VARIED_PRIMES = 16
_MAX_VARIED_PRIMES = 1024


class Sources(NamedTuple):
    primes: str
    probes: str


SETTINGS = {
    "random/random": Sources("random", "random"),
    "seen/random": Sources("seen", "random"),
    "random/seen": Sources("random", "seen"),
    "seen/seen": Sources("seen", "seen"),
    "random/same": Sources("random", "same"),
    "seen/same": Sources("seen", "same"),
}


@dataclass(frozen=True)
class Design:
    """All that the stimuli depend on, besides the seed, the tokenizer and the ranking."""

    setting: str = "random/random"
    prime_tokens: int = 2  # so many A tokens, crossed with as many B tokens
    probe_tokens: int = 4
    repeats: int = 4
    pause: str = "."
    vocabulary: str = "unreserved"
    varied_primes: int = 0  # so many primes that share no token, in place of the crossed ones
    neutral_primes: bool = False  # whether a fourth sequence, of ABC primes, is drawn

    def __post_init__(self) -> None:
        check_choice("setting", self.setting, SETTINGS)
        check_choice("vocabulary", self.vocabulary, VOCABULARIES)
        if not isinstance(self.pause, str):
            raise UserError(f"The pause must be text, such as '.', not {self.pause!r}.")
        # An ABC probe borrows its C from another A, so it takes two.
        for name, least, most in [("prime_tokens", 1, 32), ("probe_tokens", 2, 32), ("repeats", 1, 256)]:
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least, most))
        check_flag("neutral_primes", self.neutral_primes)
        if self.neutral_primes and self.setting not in ("random/random", "random/seen"):
            raise UserError(f"neutral_primes needs random primes and new probes, which {self.setting} does not have.")

    def with_primes(self, prime_design: str, varied_primes: int = VARIED_PRIMES) -> "Design":
        """This design with one of the named kinds of random primes."""
        check_choice("prime_design", prime_design, PRIME_DESIGNS)
        varied_primes = whole_number("varied_primes", varied_primes, 1, _MAX_VARIED_PRIMES)
        if prime_design != "varied" and varied_primes != VARIED_PRIMES:
            raise UserError(f"varied_primes goes with the prime design 'varied', not with {prime_design!r}.")
        if prime_design == "thesis":
            return self
        if self.sources.primes == "seen":
            raise UserError(f"The prime design {prime_design!r} needs random primes, and {self.setting} has seen ones.")
        if (self.prime_tokens, self.repeats) != (Design.prime_tokens, Design.repeats):
            raise UserError(f"The prime design {prime_design!r} sets prime_tokens and repeats itself. Leave them out.")
        if prime_design == "marcus":
            return replace(self, prime_tokens=4, repeats=3)
        return replace(self, varied_primes=varied_primes)

    @property
    def sources(self) -> Sources:
        return SETTINGS[self.setting]

    @property
    def needs_ranking(self) -> bool:
        return "seen" in self.sources

    @property
    def prime_count(self) -> int:
        if self.sources.primes == "seen":
            return RANKING_SIZE // 2
        return self.varied_primes or self.prime_tokens**2 * self.repeats

    @property
    def cells(self) -> dict[tuple[str, str], int]:
        """How many probes a cycle has, by (prime, probe) pattern."""
        counts = {"random": self.probe_tokens**2, "seen": RANKING_SIZE // 2, "same": self.prime_count}
        primes = PROBE_PATTERNS if self.neutral_primes else PATTERNS
        probes = PROBE_PATTERNS if self.sources.probes == "random" else PATTERNS
        return dict.fromkeys(product(primes, probes), counts[self.sources.probes])

    def idle_options(self) -> list[str]:
        """The options that were changed, though this setting has nothing for them to act on."""
        acts = {
            "prime_tokens": self.sources.primes == "random",
            "repeats": self.sources.primes == "random",
            "probe_tokens": self.sources.probes == "random",
            "vocabulary": "random" in self.sources,
        }
        return [name for name, acting in acts.items() if not acting and getattr(self, name) != getattr(Design, name)]


Trigrams = Mapping[str, Sequence[Trigram]]  # by pattern


class Cycle(NamedTuple):
    primes: Trigrams
    probes: Trigrams


def draw_cycle(design: Design, pool: np.ndarray, seed: int, cycle: int, ranking: Trigrams | None = None) -> Cycle:
    """The stimuli of one cycle. Random tokens come from `pool`, and seen tri-grams from `ranking`."""
    primes: dict[str, list[Trigram]] = {}
    probes: dict[str, list[Trigram]] = {}
    if ranking:
        splitting = cycle_stream(seed, cycle, _SPLITTING)
        for pattern, top in ranking.items():
            shuffled = [top[place] for place in splitting.permutation(RANKING_SIZE)]
            if design.sources.primes == "seen":
                primes[pattern] = shuffled[: RANKING_SIZE // 2]
            if design.sources.probes == "seen":
                probes[pattern] = shuffled[RANKING_SIZE // 2 :]

    each = design.varied_primes or design.prime_tokens
    ends = list(accumulate([design.probe_tokens] * 2 + [each, each, each if design.neutral_primes else 0]))
    seen = {token for trigrams in (*primes.values(), *probes.values()) for trigram in trigrams for token in trigram}
    enough = cycle_stream(seed, cycle, _CHOOSING).permutation(pool)[: ends[-1] + len(seen)]
    tokens = [token for token in enough.tolist() if token not in seen]
    if len(tokens) < ends[-1]:
        raise UserError(
            f"The design needs {ends[-1]} distinct tokens, but the vocabulary {design.vocabulary!r} "
            f"offers {len(tokens)}. Use fewer primes or probes, or another vocabulary."
        )
    # Probes are drawn first, so that designs which differ only in their primes meet the same probes.
    probe_a, probe_b, prime_a, prime_b, prime_c = (tokens[start:end] for start, end in pairwise([0, *ends]))

    if design.sources.primes == "random":
        if design.varied_primes:
            pairs = list(zip(prime_a, prime_b, strict=True))
        else:
            pairs = list(product(prime_a, prime_b)) * design.repeats
        pairs = [pairs[index] for index in cycle_stream(seed, cycle, _ORDERING).permutation(len(pairs))]
        primes = {pattern: [spell(pattern, A=a, B=b) for a, b in pairs] for pattern in PATTERNS}
        if design.neutral_primes:
            primes["ABC"] = [(a, b, prime_c[prime_a.index(a)]) for a, b in pairs]
    if design.sources.probes == "random":
        next_a = dict(zip(probe_a, probe_a[1:] + probe_a[:1], strict=True))
        probes = {
            pattern: [spell(pattern, A=a, B=b, C=next_a[a]) for a, b in product(probe_a, probe_b)]
            for pattern in PROBE_PATTERNS
        }
    return Cycle(primes, primes if design.sources.probes == "same" else probes)
