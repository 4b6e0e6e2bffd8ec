"""The text that is read from a table of words. No model is needed to see whether it is the one that was written."""

import csv
import io
import random
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlib import UserError
from asrlib.files import inputs
from asrlib.files.fingerprints import fingerprint
from asrlib.stimuli.texts import words as reader
from asrlib.stimuli.texts.layout import WordLayout
from asrlib.stimuli.texts.words import AFTER_HYPHEN, UNSURE_SPACE, read_texts

CASES = Path(__file__).parents[1] / "cases"


def read(source, **options):
    return read_texts(pd.DataFrame(source) if isinstance(source, dict) else source, WordLayout(**options))


def written(source, **options):
    return [text.characters for text in read(source, **options).texts]


def in_context(texts):
    """For each row, all that decides its value: its text, and where its word lies in that."""
    words = [(text.characters, span) for text in texts.texts for span in text.spans]
    return [words[unit] if unit >= 0 else None for unit in texts.units]


def outcome(file, **options):
    try:
        return in_context(read(file, **options))
    except UserError as error:
        return str(error).lower().split("`")[1::2]  # the options that it names


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "cat", "the", "ran."]), min_size=1, max_size=14), min_size=1, max_size=3
    ),
    st.sampled_from(["zone", "IA_ID", "Word Number", "position"]),
    st.integers(0, 1),
    st.integers(),
)
def test_rows_may_be_shuffled_repeated_and_thinned(stories, column, first, seed):
    rows, draw = [], random.Random(seed)
    for story, words in enumerate(stories):
        for at, word in enumerate(words):
            start = sum(len(each) + 1 for each in words[:at])
            clean = " ".join(words), (start, start + len(word))
            rows += [(who, story, str(at + first), word, clean) for who in draw.choices("pqr", k=draw.randint(1, 4))]
    draw.shuffle(rows)
    table = pd.DataFrame(rows, columns=["reader", "story", column, "word", "clean"])
    texts = read(table.drop(columns="clean"), by="story")
    assert in_context(texts) == table["clean"].tolist()
    assert len(texts.texts) == len(set(map(tuple, stories)))


SAVED = {
    "commas": {"delimiter": ","},
    "semicolons": {"delimiter": ";"},
    "tabs": {"delimiter": "\t"},
    "bars": {"delimiter": "|"},
    "all quoted": {"quoting": csv.QUOTE_ALL},
    "an old Mac": {"lineterminator": "\r"},
    "capitals": {},
    "a title": {},
}
OPTIONS = {
    "rows-out-of-order.tsv": {"by": "story"},
    "text-per-reader.csv": {"by": "text"},
    "skipped-words.csv": {"by": ["reader", "text"]},
    "items-without-by.csv": {"by": "item"},
    "pieces-as-rows.csv": {},
    "unspaced-words.csv": {},
    "empty-word.csv": {},
    "psychopy-blank-rows.csv": {},
    "ibex-percent-comma.csv": {"replace": {"%2C": ","}},
    "linger-underscores.csv": {"replace": {"_": " "}, "skip": {"roi": "?"}},
    "end-tags.csv": {"replace": {"<EOS>": ""}},
    "aligner-pauses.csv": {"skip": {"word": "sp"}},
    "r-row-names.tsv": {},
    "semicolons.txt": {},
    "header-like-word.tsv": {"word_column": "token"},
    "quoted-speech.tsv": {},
}


@pytest.mark.parametrize("name", OPTIONS)
def test_a_case_reads_alike_however_it_is_saved(tmp_path, name):
    separator = {".csv": ",", ".tsv": "\t", ".txt": ";"}[Path(name).suffix]
    quoting = csv.QUOTE_NONE if name == "quoted-speech.tsv" else csv.QUOTE_MINIMAL
    header, *rows = csv.reader((CASES / name).read_text("utf-8").splitlines(), delimiter=separator, quoting=quoting)
    as_it_is = [outcome(CASES / name), outcome(CASES / name, **OPTIONS[name])]
    for way, dialect in SAVED.items():
        text = io.StringIO("A reading study, final\nSecond session\n\n" if way == "a title" else "")
        text.seek(0, io.SEEK_END)
        csv.writer(text, **dialect).writerows([[*map(str.upper, header)] if way == "capitals" else header, *rows])
        (tmp_path / name).write_bytes(text.getvalue().encode())
        assert [outcome(tmp_path / name), outcome(tmp_path / name, **OPTIONS[name])] == as_it_is, way


def test_a_text_that_is_joined_by_spaces_is_named_by_its_words_alone():
    spaced, joined = read({"word": ["a", "."]}, as_typed=True), read({"word": ["a", "."]})
    name = fingerprint(["a", "."])
    assert (spaced.fingerprint, spaced.keys) == (fingerprint([name]), [f"{name}0", f"{name}1"])
    assert joined.fingerprint != spaced.fingerprint
    assert not {*joined.keys} & {*spaced.keys}


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("pre- and post- war", "pre- and post-war"),
        ("face- to- face", "face-to-face"),
        ("( He ) did n't see Ann 's hat !", "(He) didn't see Ann's hat!"),
        ('She said " no " , then " yes ".', 'She said "no", then "yes".'),
        ("“ No , ” she said", "“No,” she said"),
        ("Oh ’tis .5 ...and - so", "Oh ’tis .5 ...and - so"),
        ("Er sagte „nein“ und »ja« dazu", "Er sagte „nein“ und »ja« dazu"),
        ("It costs $ 5 , or 50 % of the boys ' pay", "It costs $5, or 50% of the boys' pay"),
        ("l' homme qu' il voit : ¿ Dónde ?", "l'homme qu'il voit: ¿Dónde?"),
        ("the boys' own 's' is goin' on", "the boys' own 's' is goin' on"),
        ("I DO N'T say `` no ''", "I DON'T say ``no''"),
        ("Hij kwam 's morgens thuis", "Hij kwam 's morgens thuis"),
        ('At 6\'2" he said " no " to a 12" pie , " twice "', 'At 6\'2" he said "no" to a 12" pie, "twice"'),
        ('" I am 6\'2" tall " he said', '"I am 6\'2" tall" he said'),
        ("We left 北京 at noon", "We left 北京 at noon"),
        ("我 用 iPhone 说 ： “ 好 ” 。", "我用iPhone说：“好”。"),
    ],
)
def test_rows_are_joined_as_the_text_was_written(rows, text):
    assert written({"word": rows.split()}) == [text]


def test_a_row_after_a_hyphen_gets_a_note():
    assert read({"word": ["pre-", "and", "post-", "war"]}).notes.to_dict() == {3: AFTER_HYPHEN}


def test_a_mark_whose_spaces_cannot_be_known_gets_a_note():
    rows = {"word": ["says", "'", "no", "'", "well", "-", "known", "—", "so"]}
    assert written(rows) == [" ".join(rows["word"])]
    assert read(rows).notes.to_dict() == dict.fromkeys([1, 3, 5, 7], UNSURE_SPACE)
    assert read(rows, as_typed=True).notes.empty


def test_sentences_keep_their_spacing_and_an_empty_one_its_row():
    texts = read({"sentence": ["a , b- c", "", "d"]})
    assert [text.characters for text in texts.texts] == ["a , b- c", "d"]
    assert (texts.units.tolist(), texts.table["word_number"].tolist()) == ([0, 1, 2, 3, -1, 4], [1, 2, 3, 4, pd.NA, 1])


@pytest.mark.parametrize(("readers", "order"), [("1122", "abab"), ("1212", "aabb"), ("1122", "abba"), ("12", "aa")])
def test_sentences_that_several_read_are_not_one_text(readers, order):
    sentences = [{"a": "The ferry left.", "b": "A storm came."}[each] for each in order]
    table = {"participant": [*readers], "story": 1, "sentence": sentences}
    with pytest.raises(UserError, match="`--by participant`"):
        read(table, by="story")
    assert written(table, by="story", as_typed=True) == [" ".join(sentences)]
    assert written(table, by=["story", "participant"])[0].count("ferry") == 1


def test_the_sentences_of_a_story_may_differ_in_their_labels():
    table = {"story": 1, "condition": [*"xy"], "subject": ["He", "She"], "sentence": ["He left.", "She came."]}
    assert written(table, by="story") == ["He left. She came."]


VERSIONS = {"word": [*"abcabd"], "form": [*"xxxyyy"]}
TYPES = {"word": [*"abcad"], "word_id": [1, 2, 3, 1, 4]}


@pytest.mark.parametrize(
    ("columns", "asked", "options", "texts"),
    [
        ({"zone": [1, 2, 1, 2], "form": [*"xxyy"]}, "`--by form`", {"by": "form"}, ["a b", "c d"]),
        ({"zone": [1, 2, 1, 2], "s": [2, 2, 1, 1]}, "`--order s --order zone`", {"order": ["s", "zone"]}, ["c d a b"]),
        ({"zone": [1, 2, 5, 4]}, "`--order zone`", {"order": "zone"}, ["a b d c"]),
        ({"Word_Number": [2, 3, 4, 5]}, "`--order Word_Number`", {"order": "Word_Number"}, ["a b c d"]),
        ({"position": ["0,5", "1", "10", "2"]}, "`--order position`", {"order": "position"}, ["a b d c"]),
        ({"zone": [1, 2, 3, 4], "IA_ID": [2, 1, 3, 4]}, "`--order IA_ID` or", {"order": "IA_ID"}, ["b a c d"]),
        ({"zone": [1, 2, "x", 3]}, "row 2: the zone is no plain number", {"skip": {"zone": "x"}}, ["a b d"]),
        ({"Trial_ID": [1, 1, 2, 2]}, "`--by Trial_ID`", {"by": "Trial_ID"}, ["a b", "c d"]),
        ({"condition": [*"xxyy"]}, "`--by condition`", {"by": "condition"}, ["a b", "c d"]),
        ({"word": [*"abcabc"], "who": [*"pppqqq"]}, "`--by who`", {"by": "who"}, ["a b c"]),
        (VERSIONS | {"region": [1, 2, 3, 1, 2, 3]}, "`--by form`", {"by": "form"}, ["a b c", "a b d"]),
        ({"region": [1, 2, 1, 2], "form": [*"xxyy"]}, "`--by form`", {"by": "form"}, ["a b", "c d"]),
        (VERSIONS, "`--by form`", {"by": "form"}, ["a b c", "a b d"]),
        ({"word": [*"xabcyabc"], "form": [*"xxxxyyyy"]}, "`--by form`", {"by": "form"}, ["x a b c", "y a b c"]),
        ({"stim": [1, 1, 2, 2]}, "`--by stim`", {"by": "stim"}, ["a b", "c d"]),
        (VERSIONS | {"word_id": range(1, 7)}, "`--by form`", {"by": "form"}, ["a b c", "a b d"]),
        ({"word": [*"abcabc"], "zone": range(6)}, "several times over", {"order": "zone"}, ["a b c a b c"]),
        ({"zone": range(4), "cond": [*"xxyy"]}, "`--by cond`", {"by": "cond"}, ["a b", "c d"]),
        ({"word_index": [1, 2, 5, 6], "number": [1, 2, 3, 4]}, "before 5", {"order": "word_index"}, ["a b c d"]),
        ({"word_index": [1, 2, 3, 4], "number": [1, 2, 5, 6]}, "before 5", {"order": "number"}, ["a b c d"]),
        ({"word_index": [1, 3, 5, 7], "number": [1, 2, 3, 4]}, "before 3", {"order": "number"}, ["a b c d"]),
        (TYPES, "may number a vocabulary", {"as_typed": True}, ["a b c a d"]),
        (TYPES | {"rt": range(5)}, "`--order word_id`", {"order": "word_id"}, ["a b c d"]),
        ({"word": [*"aabbcc"]}, "several times over", {"as_typed": True}, ["a a b b c c"]),
        ({"word": ["a", "NA"], "rt": ["NA", "1"]}, "`--skip word=NA`", {"skip": {"word": "NA"}}, ["a"]),
        ({"word": ["[CLS]", "a"]}, "`--replace '[CLS]='`", {"replace": {"[CLS]": ""}}, ["a"]),
        ({"word": ["a<br>b"]}, "`--replace '<br>= '`", {"replace": {"<br>": " "}}, ["a b"]),
        ({"Word": [*"ABCD"]}, "`--word-column Word`", {"word_column": "Word"}, ["A B C D"]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(columns, asked, options, texts):
    table = {"word": [*"abcd"]} | columns
    with pytest.raises(UserError) as error:
        read(table)
    assert asked in str(error.value)
    assert written(table, **options) == texts


@pytest.mark.parametrize(
    ("columns", "options", "texts"),
    [
        ({"pos": ["DET", "N", "V", "N"], "position": ["early"] * 4, "region": [1, 1, 2, 2]}, {}, ["a b c d"]),
        ({"word_index": [4, 3, 2, 1], "position": [2, 1, 2, 1]}, {}, ["d c b a"]),
        ({"word_index": [1, 2, 4, 3], "item": [1, 1, 2, 2]}, {"by": "item"}, ["a b", "d c"]),
        ({"word_index": [1, 2, 3, 4], "position": [0, 2, 4, 6]}, {}, ["a b c d"]),
        ({"zone": range(4), "condition": [*"xxyx"], "reader": [*"ppqq"]}, {}, ["a b c d"]),
        ({"word": [*"abcade"], "line": [1, 1, 1, 2, 2, 2]}, {}, ["a b c a d e"]),
        ({"word_id": [70, 12, 31, 5], "position": [1, 2, 3, 4]}, {}, ["a b c d"]),
        (TYPES | {"position": range(5)}, {}, ["a b c a d"]),
        (TYPES | {"reader": [*"pppqq"]}, {}, ["a b c d"]),
        ({"word": ["NA", "null", "None", "nan"]}, {}, ["NA null None nan"]),
        ({"word": ["snake_case", "is a name"]}, {}, ["snake_case is a name"]),
    ],
)
def test_what_leaves_no_doubt_is_read(columns, options, texts):
    assert written({"word": [*"abcd"]} | columns, **options) == texts


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.tsv", 'n\tword\n1\t"No\n1\tway,"\n1\the\n', '"No way," he'),
        ("a.tsv", 'n\tword\n1\t"""No"""\n1\t"he,"\n', '"No" he,'),
        ("a.tsv", 'n\tword\n1\t"a,"\n1\t"b,"\n1\t"c,"\n1\td\n', "a, b, c, d"),
        ("a.tsv", 'word\tnote\na\t"two\nlines"\nb\t\n', "a b"),
        ("a.txt", '"word"\n"s1" "a"\n"s2" "b"\n', "a b"),
        ("a.csv", "n,word\n1,7,a\n2,7,b\n", "a b"),
        ("a.csv", "n,word\n1,a,\n2,b,\n", "a b"),
        ("a.csv", 'n,word,note\n1,a\n1,b,odd\n1,"c,",\n', "a b c,"),
        ("a.csv", "sentence,note\na b.,\n,odd\n", "a b."),
        ("a.csv", "word,next\na,word\nword,sentence\n", "a word"),
        ("a.txt", 'n;word;note\n1;a;"two\nlines"\n1;b\n', "a b"),
        ("a.txt", "In a\nword, he left\nat noon, alone.\n", "In a word, he left at noon, alone."),
    ],
)
def test_a_file_gives_the_words_that_its_writer_meant(tmp_path, name, content, text):
    (tmp_path / name).write_text(content)
    assert written(tmp_path / name) == [text]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", 'n\tword\n1\t"No,"\n1\the\n', "row 2.*may be those of speech"),
        ("a.csv", "n,token\n1,A\n2,word\n3,more\n", "Row 3.*looks like data"),
        ("a.csv", "n,word\n1,he\n1,ate,\n", "Row 3.*after 'ate'"),
        ("a.csv", "n;word;rt\n1;ate;;\n1;he;\n", "Row 2.*after 'ate'"),
        ("a.csv", "n,word\n1,ate\n1,,\n", "Row 3.*more cells than others"),
        ("a.csv", "n,sentence,note\n1,It ran.\n2,As he ate, it ran.\n", "Row 3.*after 'As he ate'"),
        ("a.csv", "n,sentence,note\n1,It ran.\n2,It cost 1,000 yen.\n", "Row 3.*after 'It cost 1'"),
        ("a.csv", "n,word\n1,a\nn,word\n1,b\n", "Row 3.*repeats the header"),
        ("a.txt", "n\ttoken\n1\ta\n2\tb\n", "looks like a table"),
        ("a.txt", "n word\n1 a\n2 b\n", "looks like a table"),
        ("a.txt", "word\na\nb\n", "looks like a table"),
        ("a.txt", "a" * 10_001, "row 1: a word has more than the limit"),
        ("a.csv", "word\n" + "a" * 10_001, "row 2: a word has more than the limit"),
        ("a.csv", 'word\nHe\nsaid\n"\nno\n"\ntoday\n', "Row 4.*stray or unclosed quotation mark"),
        ("a.csv", "a" * 200_000, "enormous cell"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(reader, "MAX_WORDS"), (reader, "MAX_TEXT_BYTES"), (inputs, "MAX_LINE"), (inputs, "MAX_LINES")],
)
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    (tmp_path / "a.csv").write_text("sentence\n" + "a b c d e f " * 3 + "\n" * 10)
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(UserError, match="the limit of"):
        read(tmp_path / "a.csv")
