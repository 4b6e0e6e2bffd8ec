import re
from collections import Counter

import pytest
import transformers
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from asrlib import UserError
from asrlib.stimuli.grammars.cautions import cautions
from asrlib.stimuli.grammars.lexicon import Lexicon
from asrlib.stimuli.grammars.reading import read_grammar, shipped_grammars

FILE = """title: Small
words:
  A: [bas, bat]
  B: [dis, dit]
  X: [fos, fot]
  Y: [gus, gut]
primes:
  ABA: {strings: A B A, repeats: 3}
  ABB: {strings: A B B, repeats: 3}
probes:
  ABA: {strings: X Y X, combine: paired}
  ABB: {strings: X Y Y, combine: paired}
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "mine.yml").write_bytes(text.encode())
        return read_grammar(tmp_path / "mine.yml")

    return from_text


@pytest.fixture(params=["openai-community/gpt2", "google-bert/bert-base-uncased"])
def real_tokenizer(request):
    return transformers.AutoTokenizer.from_pretrained(request.param)


def texts(strings):
    return [" ".join(word.text for word in string) for string in strings]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("strings", "Strings").replace("primes", "PRIMES").replace("paired", "Paired"),
        lambda text: "# My design\n\n---\n" + text.replace("A B A", "'A  B   A '").replace("3", '"3"'),
        lambda text: text.replace(" ", "\xa0").replace("bas", "bas\u200b"),
        lambda text: yaml.safe_dump(yaml.safe_load(text), sort_keys=False),
    ],
)
def test_a_file_typed_another_way_is_the_same_grammar(read, change):
    assert read(change(FILE)) == read(FILE) == read_grammar(yaml.safe_load(FILE))


def test_words_stay_text(read):
    words = ["no", "on", "null", "~", "007", "1e3", "1.0", "2001-01-01", "true"]
    assert read(FILE.replace("bas, bat", ", ".join(words))).classes[0].listed == tuple(words)
    with pytest.raises(UserError, match=r"words\.A.*False"):
        read_grammar(yaml.safe_load(FILE.replace("bas", "no")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats: 3}\n  ABB", "repeat: 3}\n  ABB", r"line 8 \(primes.ABA\): unknown key 'repeat'"),
        ("title", "titel", "line 1.*unknown key 'titel'"),
        ("  B: [dis", "  A: [dis", "line 4.*'A' is repeated"),
        ("Y X, combine: paired", "Y X, repeats: 2", r"line 11 \(probes.ABA\): unknown key"),
        ("gus, gut", "gus", "line 11.*X has 2, Y has 1"),
        ("  ABB: {strings: X", "  BAA: {strings: X", "at least two groups"),
        ("bas, bat", "bas bat", "line 3.*Put commas"),
        ("[bas, bat]", "bas, bat", "line 3.*in brackets"),
        ("bas, bat", "bas, !bat x", "line 3.*in quotes"),
        ("[bas, bat]", "[bas, bat", "not valid YAML at line 3"),
        ("[bas, bat]", "{random: 0}", "whole number from 1"),
        ("[bas, bat]\n  B: [dis, dit]", "{random: 40000}\n  B: {random: 40000}", "line 8.*limit of 10,000 strings"),
        ("A B A", "A B A " * 2000, "limit for each is 50,000"),
        ("title: Small", "gap: {words: F, most: 1}", "'F' is no class"),
        ("title: Small", "gap: {words: A, most: 1}", "A needs 12 words"),
        ("title: Small", "gap: {words: A, least: 2, most: 1}", "gap.most"),
        (FILE, "", "is empty"),
        ("{strings: A B A, repeats: 3}", "\n    strings:\n      A B A\n      B A B", "line 10.*several lines"),
        ("{strings: A B A, repeats: 3}", "\n    - A B A\n      B A B", "line 9.*several lines"),
        ("{strings: A B A, repeats: 3}", "|\n    A B A\n    B A B", "line 8.*several lines"),
        ("{strings: A B A, repeats: 3}", ">\n    A B A\n    B A B", "line 8.*several lines"),
        ("A B A,", "[A B A\n    B A B],", "line 8.*several lines"),
        ("bas, bat", "bas，bat", "line 3.*'，'"),
        ("bas, bat", "bas、bat", "line 3.*'、'"),
        ("A B A,", "[A B A， B A B],", "line 8.*'，'"),
        ("{strings: A B A, repeats: 3}", "A B A, B A B", "line 8.*A list has brackets"),
        ("title: Small", "rules: {S: A B | A S B}", r"line 1.*'\|'"),
        ("{strings: A B A, repeats: 3}", "A B #A", "line 8.*'#A' would be dropped"),
        ("{strings: A B A, repeats: 3}", "A # B A", "line 8.*'# B A' would be dropped"),
        ("{strings: A B A, repeats: 3}", "A B A #", "line 8.*'#' would be dropped"),
        ("bas, bat", "bas, #bax,\n    bat", "line 3.*'#bax,' would be dropped"),
        ("bas, bat", " #bas,\n    bat", "line 3.*'#bas,' would be dropped"),
        ("title: Small", "pause: #", "line 1.*would be dropped"),
        ("title: Small", "title: Study #2", "line 1.*would be dropped"),
        ("  X:", "  \xe9: [bax]\n  e\u0301: [baz]\n  X:", "line 6.*Unicode form"),
        ("  X:", "  A\u200b: [bax]\n  X:", "line 5.*Unicode form"),
        ("A B A,", "A B Ａ,", "line 8.*Unicode form"),
        ("  ABA: {strings: X", "  ＡBA: {strings: X", "line 11.*Unicode form"),
        ("title: Small", r'pause: "\n"', "line 1.*not the token that it seems"),
        ("title: Small", r"pause: \n", "line 1.*not the token that it seems"),
        ("title: Small", 'pause: " ."', "line 1.*not the token that it seems"),
        ("{strings: A B B, repeats: 3}", "{<<: {repeats: 3}, strings: A B B}", "line 9.*merge key"),
        ("  X:", "  <<: {C: [bax]}\n  X:", "line 5.*merge key"),
        ("  ABA: {strings: X Y X, combine: paired}\n  ABB", "  aba: X Y X\n  abb", "the very same name"),
        ("[bas, bat]", "[" * 50 + "]" * 50, "line 3.*20 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_by_its_place(read, old, new, message):
    with pytest.raises(UserError, match=message):
        read(FILE.replace(old, new))


@pytest.mark.parametrize(
    ("written", "template"),
    [
        ("A B A  # the first rule", "A B A"),
        ('"A # B，"  #quoted', "A # B，"),
        ('"A B\n    A"', "A B A"),
        ("A C#", "A C#"),
    ],
)
def test_comments_and_quoted_marks_are_read_as_they_look(read, written, template):
    assert read(FILE.replace("{strings: A B A, repeats: 3}", written)).primes[0].templates == (template,)


@settings(max_examples=300)
@given(st.sampled_from(["reber-transfer", "anbn", "saffran", "aab-abb-gaps"]), st.randoms())
def test_no_mistake_ends_in_another_error(tmp_path_factory, name, random):
    parts = re.findall(r"\w+|.", shipped_grammars()[name].read_text().partition("title")[2], re.DOTALL)
    for _ in range(random.randint(1, 3)):
        parts[random.randrange(len(parts))] = random.choice(
            [*parts, "", "[]", "{}", "*a", "&a ", "!!int ", '"\\0"', "0"]
        )
    (file := tmp_path_factory.getbasetemp() / "changed.yml").write_text("title" + "".join(parts))
    try:
        grammar = read_grammar(file)
    except UserError as error:
        assert "changed.yml" in str(error)
    else:
        assert all(isinstance(caution, str) for caution in cautions(grammar))


def test_aliases_cannot_multiply_a_file_past_the_limit(read):
    many = "".join(f"  C{number}: *long\n" for number in range(900))
    with pytest.raises(UserError, match="limit of 50,000 entries"):
        read(FILE.replace("[bas, bat]\n", f"&long [{'a, ' * 1000}]\n{many}"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  X:", "  C: [bax]\n  X:", "class C is not used"),
        ("A B A", "A b A", "looks like the class B"),
        ("A B A", "ABA", "'ABA' is read as a word"),
        ("X Y X", "X Z X", "'Z' is read as a word"),
        ("A B A", "[A, B, A]", "single words"),
        ("fos", "bas", "share words with the primes (bas)"),
        ("X Y Y", "X B Y", "share words"),
        ("title: Small", "pause: none", 'pause: ""'),
        ("repeats: 3", "order: given", "Nothing varies"),
        ("A B B", "A B A", "primes ABA and ABB have the same strings"),
        ("X Y Y", "X Y X", "probes ABA and ABB have the same strings"),
        ("title: Small", "rules: {S: [A B]}", "rule S is not used"),
    ],
)
def test_a_likely_slip_gets_a_warning(read, old, new, message):
    assert not cautions(read(FILE))
    assert message in " ".join(cautions(read(FILE.replace(old, new))))


@pytest.mark.parametrize("name", shipped_grammars())
def test_a_shipped_grammar_has_no_slip(name):
    shares = name.startswith("gomez") or name == "gerken-constant-kept"
    assert ["share words" in caution for caution in cautions(read_grammar(name))] == [True] * shares


@pytest.mark.parametrize(
    ("name", "primes"), [("marcus-1", 48), ("manybabies-3", 17), ("gomez-2", 72), ("gomez-24", 72)]
)
def test_the_classic_designs_have_their_sizes(name, primes):
    grammar = read_grammar(name)
    assert [grammar.count(group) for group in grammar.primes] == [primes] * 2


def test_classes_are_crossed_or_paired_and_groups_share_their_order(read, tokenizer):
    lexicon = Lexicon(read(FILE), tokenizer, 999)
    primes, probes, _ = lexicon.draw(0, 0)
    assert Counter(texts(primes["ABA"])) == dict.fromkeys(
        ["bas dis bas", "bas dit bas", "bat dis bat", "bat dit bat"], 3
    )
    assert [prime[:2] for prime in primes["ABA"]] == [prime[:2] for prime in primes["ABB"]]
    assert texts(probes["ABB"]) == ["fos gus gus", "fot gut gut"]
    assert lexicon.draw(0, 1).primes != primes != lexicon.draw(1, 0).primes


@given(st.integers(0, 2**40), st.integers(0, 10**5))
def test_random_words_share_nothing_and_no_filler_comes_twice(tokenizer, seed, cycle):
    design = yaml.safe_load(FILE) | {"gap": {"words": "F", "least": 0, "most": 3}}
    design["words"] |= {"B": {"random": 2}, "Y": {"random": 2}, "F": {"random": 180}}
    lexicon = Lexicon(read_grammar(design), tokenizer, 999)
    drawn = lexicon.draw(seed, cycle)
    fillers = [word for gap in drawn.gaps for word in gap]
    others = {word for part in drawn[:2] for strings in part.values() for string in strings for word in string}
    assert len(others) == 8
    assert len({*fillers, *others}) == len(fillers) + 8
    assert max(map(len, drawn.gaps)) <= 3
    expected = [
        f"{prime} . {gap} ." if gap else f"{prime} ."
        for prime, gap in zip(texts(drawn.primes["ABB"]), texts(drawn.gaps), strict=True)
    ]
    assert texts([drawn.sequence("ABB", lexicon.pause)]) == [" ".join(expected)]


def test_words_of_several_pieces_are_spelt_as_the_tokenizer_would(real_tokenizer):
    design = yaml.safe_load(FILE)
    design["words"] |= {"A": {"random": 20, "pieces": 2}, "B": {"random": 5, "pieces": 3}, "X": {"random": 2}}
    drawn = Lexicon(read_grammar(design), real_tokenizer, len(real_tokenizer)).draw(0, 0)
    words = {word for part in drawn[:2] for strings in part.values() for string in strings for word in string}
    assert {tuple(len(word.pieces) for word in prime) for prime in drawn.primes["ABA"]} == {(2, 3, 2)}
    for text, pieces in words:
        assert text.isalpha()
        assert tuple(real_tokenizer.encode(f" {text}", add_special_tokens=False)) == pieces
    random = [piece for word in words if word.text not in ("gus", "gut") for piece in word.pieces]
    assert len(set(random)) == len(random) == 20 * 2 + 5 * 3 + 2
