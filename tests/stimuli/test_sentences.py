import openpyxl
import pandas as pd
import pytest

from asrlib import UserError
from asrlib.files import inputs
from asrlib.stimuli.texts import sentences
from asrlib.stimuli.texts.sentences import items_of, read_items

ROWS = [
    ["item", "condition", "sentence", "target", "occurrence", "Note"],
    ["01", "None", "Well, no pilot has ever slept.", "ever", "", "1,5"],
    ["02", "null", 'She said "nan"; he said nan too.', "nan", "2", "NA"],
    ["03", "nan", "Zoë’s café is null.", "café", "", ""],
]


def written(rows, separator=",", end="\n"):
    return pd.DataFrame(rows).to_csv(sep=separator, lineterminator=end, header=False, index=False)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def span_of(sentence, target, occurrence=""):
    (found,) = items_of(pd.DataFrame({"sentence": [sentence], "target": target, "occurrence": occurrence})).targets
    return found.sentence[: found.span[0]] + "[" + found.sentence[slice(*found.span)] + "]"


SAVED_AS = {
    "clean": written(ROWS),
    "tabs": written(ROWS, "\t"),
    "Excel in Europe": "\ufeffsep=;\r\n" + written(ROWS, ";", "\r\n"),
    "an old Mac": written(ROWS, end="\r"),
    "capitals": written([[*(name.title() for name in ROWS[0])], *ROWS[1:]]),
    "a title and empty rows": "Sentence\nMy items, final\n\n" + written([*ROWS[:2], [""] * 6, *ROWS[2:], [""] * 6]),
    "spaces around cells": written([[f"  {cell} " for cell in row] for row in ROWS]),
    "empty columns around it": written([["", "", *row, "", ""] for row in ROWS]),
}


@pytest.mark.parametrize("saved", [*SAVED_AS, "xlsx"])
def test_a_file_saved_any_way_gives_the_same_text_and_targets(tmp_path, saved):
    path = tmp_path / "items.csv"
    if saved == "xlsx":
        rows = [["My items"], [], *ROWS[:2], [*ROWS[2][:4], 2, "NA"], ROWS[3]]
        path = workbook(tmp_path / "items.XLSX", Summary=[["Exported from Numbers"]], Items=rows)
    else:
        path.write_bytes(SAVED_AS[saved].encode())
    items = read_items(path)
    assert [items.table.columns.tolist(), *items.table.to_numpy().tolist()] == ROWS
    assert [target.span for target in items.targets] == [(19, 23), (24, 27), (6, 10)]


def test_a_file_of_one_column_keeps_its_commas_and_says_that_it_has_no_targets(tmp_path, caplog):
    (tmp_path / "items.csv").write_text('sentence\nWell, no; never.\n"Yes, ""yes""."\n')
    assert read_items(tmp_path / "items.csv").targets == [("Well, no; never.", None), ('Yes, "yes".', None)]
    assert "each whole sentence is scored" in caplog.text


@pytest.mark.parametrize(
    ("sentence", "target", "occurrence", "expected"),
    [
        ("She never said that anyone ever left.", "ever", "", "She never said that anyone [ever]"),
        ("No pilot saw no one.", "no", "", "No pilot saw [no]"),
        ("No pilot slept.", "no", "", "[No]"),
        ("He had had had it.", "had had", "2.0", "He had [had had]"),
        ("He didn’t go.", "didn't", "NA", "He [didn’t]"),
        ("“Ever,” she said.", "Ever", "", "“[Ever]"),
        ("A cafe\u0301 or a cafe.", "café", "", "A [café]"),
        ("A cafe\u0301 or a cafe.", "cafe", "", "A café or a [cafe]"),
        ("İki kedi VAR.", "var", "", "İki kedi [VAR]"),
        ("我从来没去过北京。", "北京", "", "我从来没去过[北京]"),
        ("किताबें और किताब", "किताब", "", "किताबें और [किताब]"),
        ("It costs $5 (a.b).", "(a.b)", "", "It costs $5 [(a.b)]"),
        ("No\xa0pilot has\xa0ever.", "has ever", "", "No pilot [has ever]"),
        ("It ended.", ".", "", "It ended[.]"),
    ],
)
def test_the_target_is_found_as_whole_words(sentence, target, occurrence, expected):
    assert span_of(sentence, target, occurrence) == expected


def test_every_faulty_row_is_named_by_its_number_in_the_file(tmp_path):
    rows = ["a b,a,", "a a,a,", "", "never,ever,", "b b,b,", "a a,a,3", "a a,a,first", ",a,", "a,,", '"a\nb",a,']
    (tmp_path / "items.csv").write_text("\n".join(["Title", "sentence,target,occurrence", *rows]))
    with pytest.raises(UserError) as error:
        read_items(tmp_path / "items.csv")
    for message in [
        "rows 4, 7: the target occurs more than once",
        "row 6: the target is not in the sentence",
        "row 8: the target occurs less often",
        "row 9: the occurrence is not a whole number",
        "row 10: the sentence is empty",
        "row 11: the target is empty",
        "row 12: the sentence holds a line break",
    ]:
        assert message in str(error.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"text,target\na,a", "no header row that names sentence"),
        ("a.csv", b"sentence,target\n", "has 0 rows"),
        ("a.csv", b"sentence,target\nWell, no,no", "Row 2.*more cells"),
        ("a.csv", b'sentence,target\na,a\n"No," she said.,she', "Row 3.*quotation mark"),
        ("a.csv", b"sentence,Sentence\na,b", "more than one column"),
        ("a.csv", b"sentence,surprisal_bits\na,1", "already has a column surprisal_bits"),
        ("a.csv", "sentence\ncafé".encode("cp1252"), "not UTF-8"),
        ("a.xlsx", b"sentence\na", "not an Excel workbook"),
        ("a.numbers", b"", "Export it"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_items(tmp_path / name)


def test_two_sheets_of_items_are_ambiguous(tmp_path):
    with pytest.raises(UserError, match="'One' and 'Two'"):
        read_items(workbook(tmp_path / "items.xlsx", One=ROWS, Two=ROWS))


def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch):
    (tmp_path / "items.csv").write_text(written(ROWS))
    monkeypatch.setattr(sentences, "MAX_ROWS", 2)
    with pytest.raises(UserError, match="limit of 2 rows"):
        read_items(tmp_path / "items.csv")
    monkeypatch.setattr(inputs, "MAX_BYTES", 100)
    with pytest.raises(UserError, match="larger than the limit"):
        read_items(tmp_path / "items.csv")
