import re
from collections import Counter
from itertools import pairwise, product

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from asrlib import UserError
from asrlib.stimuli.grammars.drawing import choose_strings, in_order
from asrlib.stimuli.grammars.lexicon import Lexicon
from asrlib.stimuli.grammars.reading import read_grammar, shipped_grammars

REBER = re.compile("(TP*T(XX*VP)*(S|XX*VS))|(VX*V(PXX*V)*(S|PS))")
OTHER = {"other": "z z"}


def derives(rules, form, string):
    """A recognizer of its own: it marks each stretch that a rule derives, until it finds no more."""
    spans = {(word, start, start + 1) for start, word in enumerate(string)}
    places = range(len(string) + 1)

    def ends(symbols, start):
        reached = {start}
        for symbol in symbols.split():
            reached = {end for at in reached for end in places if (symbol, at, end) in spans}
        return reached

    while True:
        found = {(name, at, end) for name in rules for each in rules[name] for at in places for end in ends(each, at)}
        if found <= spans:
            return len(string) in ends(form, 0)
        spans |= found


def texts(strings, space=" "):
    return [space.join(string) for string in strings]


def changed_places(first, second):
    return [place for place, pair in enumerate(zip(first, second, strict=True)) if len(set(pair)) > 1]


forms = st.lists(st.sampled_from(["a", "b", "c", "C", "S", "T"]), max_size=3).map(" ".join)
random_rules = st.fixed_dictionaries({name: st.lists(forms, min_size=2, max_size=4) for name in "ST"})


def grammar_of(rules, probes):
    try:
        return read_grammar({"words": {"C": ["a", "b"]}, "rules": rules, "primes": {"t": "z"}, "probes": probes})
    except UserError as error:
        assume(not re.search("never ends|no string|cannot sample|no foil", str(error)))
        raise


@given(random_rules)
def test_a_language_is_all_that_a_recognizer_accepts_each_string_once(rules):
    grammar = grammar_of(rules, {"all": {"strings": "S", "length": {"most": 4}}} | OTHER)
    every = [string for length in range(1, 5) for string in product("abc", repeat=length)]
    accepted = [string for string in every if derives(rules | {"C": ["a", "b"]}, "S", string)]
    assert choose_strings(grammar, 0, 0).probes["all"] == accepted
    assert [string for string in every if string in grammar.language(grammar.probes[0])] == accepted


@settings(max_examples=60)
@given(random_rules, st.sampled_from(["replace", "swap"]))
def test_a_recognizer_accepts_every_sampled_string_and_rejects_every_foil(rules, violate):
    probes = {
        "good": {"strings": "S c T", "length": {"least": 2, "most": 7}, "sample": 2},
        "bad": {"like": "good", "violate": violate},
    }
    drawn, rules = choose_strings(grammar_of(rules, probes), 0, 0).probes, rules | {"C": ["a", "b"]}
    assert len(set(drawn["good"])) == 2
    for good, bad in zip(drawn["good"], drawn["bad"], strict=True):
        assert derives(rules, "S c T", good)
        assert not derives(rules, "S c T", bad)
        first, *more = changed_places(good, bad)
        assert (more, sorted(good) == sorted(bad)) == (([first + 1], True) if violate == "swap" else ([], False))


def test_rebers_grammar_has_43_strings_and_its_samples_are_even_and_unseen():
    grammar, times = read_grammar("reber"), Counter()
    every = ("".join(letters) for length in range(1, 8) for letters in product("TPVX", repeat=length))
    language = {string + "S" for string in every if REBER.fullmatch(string + "S")}
    assert len(language) == 43
    for cycle in range(200):
        primes, probes = (
            {name: texts(each, "") for name, each in part.items()} for part in choose_strings(grammar, 1, cycle)
        )
        assert (len(set(primes["training"])), len(set(probes["grammatical"]))) == (20, 10)
        assert set(probes["grammatical"]) <= {each for each in language if len(each) >= 6} - set(primes["training"])
        assert not any(map(REBER.fullmatch, probes["ungrammatical"]))
        times.update(primes["training"])
    assert times.keys() == language
    assert stats.chisquare(list(times.values())).pvalue > 0.05


def test_a_string_that_has_many_derivations_is_no_likelier():
    primes = {"t": {"strings": ["S", "b", "a a"], "length": {"most": 9}, "sample": 1}}
    grammar = read_grammar({"rules": {"S": ["S S", "a", "S"]}, "primes": primes, "probes": {"x": "z"} | OTHER})
    times = Counter(choose_strings(grammar, 0, cycle).primes["t"][0] for cycle in range(500))
    assert len(times) == 10
    assert stats.chisquare(list(times.values())).pvalue > 0.05


def test_a_vast_language_is_sampled_without_being_spelt_out():
    primes = {"t": {"strings": "A W W W W W W W W A", "sample": 50}}
    design = {"words": {"A": {"random": 3}, "B": {"random": 999}}, "rules": {"W": "B"}, "primes": primes}
    grammar = read_grammar(design | {"probes": {"x": "z"} | OTHER})
    assert grammar.sizes(grammar.primes[0]) == {10: 3 * 999**8}
    strings = choose_strings(grammar, 0, 0).primes["t"]
    assert len({string[0] for string in strings}) == 3
    assert all(string[0] == string[-1] and len(set(string)) > 5 for string in strings)


def test_length_keeps_the_order_and_the_doubles_of_listed_strings():
    probes = {"x": {"strings": ["c b", "a", "b a", "a b c", "c b"], "length": 2}} | OTHER
    drawn = choose_strings(read_grammar({"primes": {"t": "a"}, "probes": probes}), 0, 0)
    assert texts(drawn.probes["x"]) == ["c b", "b a", "c b"]


def test_a_seed_gives_the_same_strings_in_every_process_and_release():
    primes, probes = choose_strings(read_grammar("reber"), 2026, 7)
    first = [*primes["training"][:2], probes["grammatical"][0], probes["ungrammatical"][0]]
    assert texts(first, "") == ["TTS", "VVS", "TTXXVS", "TTXXVT"]
    saffran = read_grammar("saffran")
    stream = in_order(saffran.primes[0], choose_strings(saffran, 2026, 7).primes["stream"], 2026, 7)
    assert "".join(word[0][0] for word in stream[:12]) == "gtgdgtpgpgtp"


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=7), st.integers(1, 3), st.integers(0, 99))
def test_no_string_comes_twice_in_a_row_wherever_such_an_order_exists(strings, repeats, cycle):
    primes = {"t": {"strings": strings, "repeats": repeats, "order": "no-repeats"}}
    design, counts = {"primes": primes, "probes": {"x": "z"} | OTHER}, Counter(strings * repeats)
    if (most := max(counts.values())) - 1 > counts.total() - most:
        with pytest.raises(UserError, match=r"primes\.t.*no order"):
            read_grammar(design)
    else:
        grammar = read_grammar(design)
        order = texts(in_order(grammar.primes[0], choose_strings(grammar, 0, cycle).primes["t"], 0, cycle))
        assert Counter(order) == counts
        assert all(first != second for first, second in pairwise(order))


def test_a_foil_of_renamed_strings_leaves_the_first_language_once_the_names_are_undone():
    design = yaml.safe_load(shipped_grammars()["reber"].read_text())
    design["probes"] = {
        "last": {"like": "renamed", "violate": "replace", "rename": {"M": "Q"}},
        "renamed": {"like": "grammatical", "rename": {"T": "P", "P": "T", "S": "M"}},
        "grammatical": design["probes"]["grammatical"],
    }
    for cycle in range(20):
        probes = choose_strings(read_grammar(design), 0, cycle).probes
        assert list(probes) == ["last", "renamed", "grammatical"]
        for last, renamed, good in zip(*(texts(strings, "") for strings in probes.values()), strict=True):
            assert renamed == good.translate(str.maketrans("TPS", "PTM"))
            assert not REBER.fullmatch(undone := last.translate(str.maketrans("PTQ", "TPS")))
            assert len(changed_places(undone, good)) == 1
            assert set(last) <= set("TPVXQ")


def test_groups_share_a_cycles_random_renaming(tokenizer):
    design = yaml.safe_load(shipped_grammars()["reber-transfer"].read_text())
    design["words"] = {"T": ["bas"], "P": ["bat"], "V": ["dis"], "X": {"random": 1}, "S": {"random": 1}}
    lexicon, new_words = Lexicon(read_grammar(design), tokenizer, 999), set()
    for cycle in range(3):
        words = [[word for probe in group for word in probe] for group in lexicon.draw(0, cycle).probes.values()]
        pairs = set(zip(words[0] + words[1], words[2] + words[3], strict=True))
        assert len(pairs) == 5
        assert len({word.pieces for pair in pairs for word in pair}) == 10
        new_words.add(frozenset(new for _, new in pairs))
    assert len(new_words) == 3


def test_probes_can_be_like_the_primes_and_a_class_can_be_renamed():
    words = {"A": ["a", "b", "c"], "X": ["x", "y", "z"]}
    probes = {"old": {"like": "t"}, "new": {"like": "t", "rename": {"A": "X"}}}
    design = {"words": words, "primes": {"t": {"strings": "A A q", "sample": 2, "repeats": 2}}, "probes": probes}
    primes, probes = choose_strings(read_grammar(design), 0, 1)
    assert probes["old"] == primes["t"]
    assert texts(probes["new"]) == [each.translate(str.maketrans("abc", "xyz")) for each in texts(primes["t"])]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[P S1, T S3]", "[P S1]", r"line 6 \(rules.S1\): this rule never ends"),
        ("[P S1, T S3]", "[P S1, T S5]", r"line 6 \(rules.S1\): there is no rule S5"),
        ("[P S1, T S3]", "[P S1, ε]", 'line 6.*written ""'),
        ("length: {least: 3, most: 8}, ", "", r"line 11 \(primes.training\): the rule S\d recurs"),
        ("least: 3, most: 8", "most: 2", "line 11.*no string of this length"),
        ("sample: 20", "sample: 44", "line 11.*44 of its 43 distinct strings"),
        ("sample: 20", "sample: 40", r"line 13 \(probes.grammatical\): it needs 10 unseen strings"),
        ("sample: 20, repeats: 2", "sample: 1, repeats: 2, order: no-repeats", "line 11.*no order"),
        ("most: 8}, sample: 20", "most: 40}", "line 11.*limit of 10,000 strings"),
        ("most: 8}, sample: 20", "most: 201}", "line 11.*from 3 to 200"),
        ("[T S1, V S2]", "[S0 S0, T, P, V, X, S]", r"line 14 \(probes.ungrammatical\).*has no foil"),
        ("like: grammatical", "like: ungrammatical", "line 14.*circle"),
        ("{strings: S0, length: {least: 6, most: 8}, sample: 10, unseen: true}", "{like: ungrammatical}", "circle"),
        ("like: grammatical", "like: good", "line 14.*no group 'good'"),
        ("like: grammatical", "strings: S0", "line 14.*need `like`"),
        ("violate: replace", "violate: replace, sample: 2", "line 14.*takes no sample"),
        (", violate: replace", "", "line 14.*the same as grammatical"),
        ("violate: replace", "rename: {T: M, P: M}", "line 14.*merges 'P' and 'T'"),
        ("violate: replace", "rename: {T: P}", "line 14.*merges 'P' and 'T'"),
        ("violate: replace", "rename: {t: M}", "line 14.*'t', which is no word"),
        ("violate: replace", "rename: [T, M]", "line 14.*expected `random`"),
        ("score_pause: true", 'score_pause: true\npause: ""', "line 3.*no pause to score"),
        ("score_pause: true", "words: {S1: [a]}", "line 6.*both a class and a rule"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_in_a_language_is_named_by_its_line(tmp_path, old, new, message):
    (tmp_path / "mine.yml").write_bytes(shipped_grammars()["reber"].read_text().replace(old, new).encode())
    with pytest.raises(UserError, match=message):
        read_grammar(tmp_path / "mine.yml")


def test_a_language_too_intricate_to_count_is_refused():
    mirror = {"S": ["", *(f"{word} S {word}" for word in "abcdefg")]}
    primes = {"t": {"strings": "S", "length": 40, "sample": 1}}
    with pytest.raises(UserError, match=r"primes\.t.*limit of 300,000 steps"):
        read_grammar({"rules": mirror, "primes": primes, "probes": {"x": "z"} | OTHER})
