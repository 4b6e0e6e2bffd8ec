from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlib import UserError
from asrlib.stimuli.trigrams.design import SETTINGS, Design, draw_cycle
from asrlib.stimuli.trigrams.patterns import PATTERNS, pattern_of, spell

POOL = np.arange(10, 400)
RANKING = {
    name: [spell(name, A=a, B=a + 100) for a in range(10 + 32 * n, 42 + 32 * n)] for n, name in enumerate(PATTERNS)
}
seeds, cycles = st.integers(0, 2**40), st.integers(0, 10**5)


def tokens(trigrams):
    return {token for listed in trigrams.values() for trigram in listed for token in trigram}


@given(seeds, cycles, st.integers(1, 4), st.integers(2, 5), st.integers(1, 4))
def test_random_stimuli_follow_the_design(seed, cycle, prime_tokens, probe_tokens, repeats):
    primes, probes = draw_cycle(Design("random/random", prime_tokens, probe_tokens, repeats), POOL, seed, cycle)
    assert len(tokens(primes)) == 2 * prime_tokens
    assert len(tokens(probes)) == 2 * probe_tokens
    assert not tokens(primes) & tokens(probes)
    assert tokens(primes) | tokens(probes) <= set(POOL)
    assert list(Counter(primes["AAB"]).values()) == [repeats] * prime_tokens**2
    assert list(probes) == ["AAB", "ABA", "ABB", "ABC"]
    for name, listed in [*primes.items(), *probes.items()]:
        assert {pattern_of(trigram) for trigram in listed} == {name}
    assert all(len(set(listed)) == probe_tokens**2 for listed in probes.values())
    pairs = [(a, b) for a, _, b in primes["AAB"]]
    assert [trigram[:2] for trigram in primes["ABA"]] == [trigram[:2] for trigram in primes["ABB"]] == pairs
    assert {c for _, _, c in probes["ABC"]} == {a for a, _, _ in probes["ABC"]}


@given(seeds, cycles, st.sampled_from([name for name in SETTINGS if "seen" in name]))
def test_seen_stimuli_split_the_ranking_and_random_ones_avoid_them(seed, cycle, setting):
    primes, probes = draw_cycle(Design(setting), POOL, seed, cycle, RANKING)
    for source, trigrams in zip(SETTINGS[setting], (primes, probes), strict=True):
        if source == "seen":
            assert all(len(set(trigrams[name]) & set(RANKING[name])) == 16 for name in PATTERNS)
    if setting == "seen/seen":
        assert all(sorted(primes[name] + probes[name]) == RANKING[name] for name in PATTERNS)
    if "random" in setting:
        assert not tokens(primes) & tokens(probes)
    assert ("ABC" in probes) == setting.endswith("random")


@pytest.mark.parametrize("setting", ["random/same", "seen/same"])
def test_the_controls_probe_with_the_primes(setting):
    cycle = draw_cycle(Design(setting), POOL, 0, 0, RANKING)
    assert cycle.probes == cycle.primes


def test_every_cycle_and_seed_has_its_own_split():
    drawn = [draw_cycle(Design("seen/seen"), POOL, seed, cycle, RANKING) for seed in range(4) for cycle in range(4)]
    assert len({frozenset(cycle.primes["AAB"]) for cycle in drawn}) == 16


def test_too_small_a_vocabulary_is_refused():
    with pytest.raises(UserError, match="needs 12 distinct tokens"):
        draw_cycle(Design(), np.arange(11), 0, 0)


@pytest.mark.parametrize(
    ("name", "types", "tokens", "length"), [("thesis", 4, 4, 16), ("marcus", 16, 8, 48), ("varied", 16, 32, 16)]
)
def test_each_prime_design_has_its_shape_and_meets_the_same_probes(name, types, tokens, length):
    cycle, usual = (draw_cycle(design, np.arange(200), 3, 5) for design in (Design().with_primes(name), Design()))
    assert cycle.probes == usual.probes
    for pattern, primes in cycle.primes.items():
        assert (len(set(primes)), len(np.unique(primes)), len(primes)) == (types, tokens, length)
        assert {pattern_of(prime) for prime in primes} == {pattern}
        assert not np.isin(primes, list(cycle.probes.values())).any()


@pytest.mark.parametrize("name", ["thesis", "marcus", "varied"])
def test_neutral_primes_repeat_nothing_and_leave_the_others_as_they_are(name):
    plain, neutral = (
        draw_cycle(Design(neutral_primes=flag).with_primes(name), np.arange(200), 0, 0) for flag in (False, True)
    )
    abc = neutral.primes.pop("ABC")
    assert neutral == plain
    assert {pattern_of(prime) for prime in abc} == {"ABC"}
    assert [prime[:2] for prime in abc] == [prime[:2] for prime in plain.primes["ABA"]]
    assert not np.isin(abc, list(plain.probes.values())).any()
