import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest

from asrlib import UserError, score_sentences
from asrlib.stimuli.texts.layout import Layout
from asrlib.stimuli.texts.sentences import NO_TARGET, RESPACED, items_of, read_items


def shown(row, **options):
    return [target.shown() for target in items_of(pd.DataFrame([row]), layout=Layout(**options)).targets]


@pytest.mark.parametrize(
    ("row", "options", "expected"),
    [
        ({"sentence": 'He said "*no*".'}, {"marks": "*"}, ['He said "⟦no⟧".']),
        ({"sentence": "[No one] left."}, {"marks": "[]"}, ["⟦No one⟧ left."]),
        ({"sentence": "a b *a* b", "target": "a"}, {"marks": "*"}, ["a b ⟦a⟧ b"]),
        ({"sentence": "*He go.", "target": "go"}, {"marks": "*"}, ["He ⟦go⟧."]),
        ({"sentence": "我去*北京*了"}, {"marks": "*"}, ["我去⟦北京⟧了"]),
        (
            {"sentence": "Well,|he| left|."},
            {"region_marks": "|"},
            ["⟦Well,⟧ he left.", "Well, ⟦he⟧ left.", "Well, he ⟦left⟧.", "Well, he left⟦.⟧"],
        ),
        (
            {"a": "He", "b": "", "c": "left", "d": "."},
            {"region_columns": list("abcd")},
            ["⟦He⟧ left.", "He⟦⟧ left.", "He ⟦left⟧.", "He left⟦.⟧"],
        ),
        ({"sentence": "„Nein“", "target": "’tis"}, {"target_is": "continuation"}, ["„Nein“ ⟦’tis⟧"]),
        ({"sentence": "It is Ann", "target": "'s hat"}, {"target_is": "continuation"}, ["It is Ann⟦'s hat⟧"]),
        (
            {"sentence": "He left, sadly.", "n": 2.0},
            {"target_column": "N", "target_is": "number"},
            ["He ⟦left,⟧ sadly."],
        ),
        ({"sentence": "He left.", "c": "He came.", "target": "he"}, {"context_column": "c"}, ["He came. ⟦He⟧ left."]),
        ({"sentence": "He left.", "c": "He came."}, {"context_column": "c"}, ["He came. ⟦He left.⟧"]),
        (
            {"good": "They go.", "bad": "He go.", "target": "go"},
            {"sentence_columns": ["good", "bad"]},
            ["They ⟦go⟧.", "He ⟦go⟧."],
        ),
    ],
)
def test_a_target_is_where_the_layout_says(row, options, expected):
    assert shown(row, **options) == expected


@pytest.mark.parametrize("space", ["  ", "\t", " \u200b", "\u2009", " \ufeff ", "\xad ", "\0 "])
def test_invisible_spacing_gives_the_clean_sentence_and_a_note(space):
    table = pd.DataFrame({"sentence": [f"He{space}has{space}left."], "target": f"has{space}left"})
    items = items_of(table)
    assert (items.targets, items.notes) == ([("He has left.", (3, 11))], {0: RESPACED})
    assert items_of(table, layout=Layout(keep_spacing=True)).targets[0].sentence == table.at[0, "sentence"]


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"sentence": "*a* *b*"}, {"marks": "*"}, "exactly one stretch"),
        ({"sentence": "a b", "target": "3"}, {"target_is": "number"}, "fewer words"),
        ({"sentence": "a b", "target": "2"}, {}, "--target-is number"),
        ({"text": "a b", "word": "b"}, {}, "Its columns are: text, word"),
        ({"sentence": "#REF!"}, {}, "spreadsheet's error"),
        ({"sentence": "a|b", "region": "1"}, {"region_marks": "|"}, "already has a column region"),
        ({"sentence": "a", "roi": "x"}, {"skip": {"roi": "X"}}, "No row of the table has roi=X.*'x'"),
        ({"sentence": "a"}, {"skip": "roi=?"}, "skip must give each column a value"),
        ({"sentence": "a"}, {"replace": {"": "b"}}, "cannot be empty"),
        ({"sentence": "a" * 200_000}, {}, "limit of 131,072 characters"),
        ({"sentence": "a|b"}, {"region_marks": "|", "marks": "*"}, "no other option for the target"),
    ],
)
def test_a_row_that_does_not_fit_the_layout_is_refused(row, options, message):
    with pytest.raises(UserError, match=message):
        shown(row, **options)


@pytest.mark.parametrize(
    ("row", "asked"),
    [
        ({"sentence": "a b", "Context": "c"}, "`--context-column Context`"),
        ({"sentence": "a b", "target": "b", "context_sentence": "c"}, "`--context-column context_sentence`"),
        ({"sentence": "a b", "targets": "b"}, "`--target-column targets`"),
        ({"sentence": "a b", "Critical word": "b"}, "`--target-column 'Critical word'`"),
        ({"sentence": "a b", "traget": "b"}, "`--target-column traget`"),
        ({"sentence": "a b", "target_pos": "2"}, "`--target-column target_pos` and `--target-is number`"),
        ({"sentence": "No one *ever* left."}, "`--marks '*'`"),
        ({"sentence": "No one **ever** left."}, "`--replace '*='`"),
        ({"sentence": "*He go.", "target": "go"}, "`--replace '*='`"),
        ({"sentence": "No one|left."}, "`--region-marks '|'`"),
        ({"sentence": "No one/ ever left."}, "`--region-marks /`"),
        ({"sentence": "No one /ever left."}, "`--region-marks /`"),
        ({"sentence": "No one^ ever left."}, "`--region-marks '^'`"),
        ({"sentence": "No one * ever * left."}, "`--marks '*'`"),
        ({"sentence": "No one [ever] left."}, "`--marks '[]'`"),
        ({"sentence": "Well%2C no."}, "`--replace %2C=,`"),
        ({"sentence": "No.<|endoftext|>"}, "`--replace '<|endoftext|>='`"),
    ],
)
def test_a_sentence_in_doubt_is_asked_about_unless_it_is_meant_as_typed(row, asked):
    with pytest.raises(UserError) as error:
        shown(row, skip_bad_rows=True)
    assert asked in str(error.value)
    assert shown(row, as_typed=True)[0].replace("⟦", "").replace("⟧", "") == row["sentence"]


def test_a_second_context_is_asked_about_unless_it_is_a_label():
    row = {"context1": "It rained.", "context2": "It was cold.", "sentence": "He left.", "target": "left"}
    with pytest.raises(UserError, match=r"context2 is not used.*into context1"):
        shown(row, context_column="context1")
    assert shown(row | {"context2": "neutral"}, context_column="context1") == ["It rained. He ⟦left⟧."]


def test_a_context_beside_a_history_gets_advice_that_a_history_takes():
    table = pd.DataFrame({"person": [1], "context": "It rained.", "sentence": "He left."})
    with pytest.raises(UserError, match="give its text a row") as error:
        score_sentences("no/model", table, history_by="person")
    assert "--context-column" not in str(error.value)


def test_prose_is_not_taken_for_marks():
    prose = ["It cost 5*l.* [sic], and/or 2 * 3.", "See http://a.org/b%20c.", "If 1 < 2 and 3 > 2."]
    assert len(items_of(pd.DataFrame({"sentence": prose, "context": ""})).targets) == 3
    assert len(items_of(pd.DataFrame({"sentence": ["He [the mayor] left.", *["She came."] * 30]})).targets) == 31


def test_replace_changes_what_is_read_and_skip_leaves_a_row_unread():
    table = pd.DataFrame({"sentence": ["a_b%2C c", "Y", "N"], "target": ["b%2C", "", ""], "roi": [1, 2.0, None]})
    items = items_of(table, layout=Layout(replace={"_": " ", "%2C": ",", ",": "x"}, skip={"ROI": [2, None]}))
    assert items.targets == [("a b, c", (2, 4)), NO_TARGET, NO_TARGET]
    pd.testing.assert_frame_equal(items.table, table)


def test_an_occurrence_that_counting_by_spaces_would_miss_gets_a_warning(caplog):
    assert shown({"sentence": "It's what it is, it seems", "target": "it", "occurrence": "1"}) == [
        "It's what ⟦it⟧ is, it seems"
    ]
    assert not caplog.text
    assert shown({"sentence": "so it's what it is, it seems", "target": "it", "occurrence": "2"}) == [
        "so it's what ⟦it⟧ is, it seems"
    ]
    assert "--show-targets" in caplog.text


def test_a_parquet_files_named_index_is_a_column(tmp_path):
    pd.DataFrame({"item": ["07"], "sentence": ["a b"]}).set_index("item").to_parquet(tmp_path / "a.parquet")
    assert read_items(tmp_path / "a.parquet").table.to_dict("records") == [{"item": "07", "sentence": "a b"}]


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, merged=(), formats=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for address, number_format in dict(formats).items():
            book.active[address].number_format = number_format
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_a_merged_cell_holds_for_all_its_rows(workbook):
    rows = ["My items"], ["item", "sentence"], [1, "a"], [None, "b"], [2, "c"], [None, "d"], [], [None, "e"]
    table = read_items(workbook(*rows, merged=["A1:B1", "A3:A4", "A5:A7"])).table
    assert table["item"].tolist() == ["1", "1", "2", "2", ""]


@pytest.mark.parametrize(("cell", "message"), [("=A2", "Cell A3.*not been calculated"), ("#REF!", "Cell A3.*#REF!")])
def test_a_cell_without_a_real_value_is_refused(workbook, cell, message):
    with pytest.raises(UserError, match=message):
        read_items(workbook(["sentence"], ["a"], [cell]))


MARCH_5 = datetime.datetime(2024, 3, 5, 14, 7)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.5, "0%", "50%"),
        (0.285, "0%", "29%"),
        (5, '"$"#,##0', "$5"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (5, "#,##0.00\\ [$€-407]", "5.00 €"),
        (0.5, ".00", ".50"),
        (-7, "000", "-007"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        (MARCH_5, "d-mmm", "5-Mar"),
        (MARCH_5, "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 5, 2024"),
        (MARCH_5.time(), "h:mm AM/PM", "2:07 PM"),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_a_workbook_is_read_as_it_is_shown(workbook, value, number_format, text):
    items = read_items(workbook(["sentence"], [value], formats={"A2": number_format}))
    assert (items.table["sentence"].item(), items.targets[0].sentence) == (text, text.replace("\n", " "))


def rewritten(file, old, new):
    with zipfile.ZipFile(file) as saved:
        parts = {name: saved.read(name) for name in saved.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(file, "w") as changed:
        for name, part in parts.items():
            changed.writestr(name, part.replace(old, new))
    return file


def test_a_whole_number_that_was_saved_with_a_point_has_none(workbook):
    file = rewritten(workbook(["item", "sentence"], [1, "a"]), b'"n"><v>1</v>', b'"n"><v>1.0</v>')
    assert read_items(file).table["item"].tolist() == ["1"]


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"<v>7</v>", b"<v>NaN</v>"), (b'<family val="2"', b'<family val="34"'), (b'<c r="A2"', b'<c r="A2" s="7"')],
)
def test_a_workbook_that_breaks_the_format_is_refused(workbook, old, new):
    with pytest.raises(UserError, match="Save it anew"):
        read_items(rewritten(workbook(["item", "sentence"], [7, "a"]), old, new))


@pytest.mark.parametrize(
    ("value", "number_format", "plain"),
    [
        (MARCH_5, "mm-dd-yy", "2024-03-05 14:07:00"),
        (MARCH_5, "[$-407]d. mmmm", "2024-03-05 14:07:00"),
        (0.5, "# ?/?", "0.5"),
        (1 / 3, "General", "0.333333333333333"),
    ],
)
def test_a_cell_whose_look_is_unknown_is_refused_where_it_is_read(workbook, value, number_format, plain):
    with pytest.raises(UserError, match="cell B2"):
        read_items(workbook(["note", "sentence"], ["a", value], formats={"B2": number_format}))
    passed_on = read_items(workbook(["sentence", "note"], ["a", value], formats={"B2": number_format}))
    assert passed_on.table["note"].item() == plain
