import openpyxl
import pandas as pd
import pytest

from asrlib import UserError
from asrlib.stimuli.texts.layout import Layout
from asrlib.stimuli.texts.sentences import RESPACED, items_of, read_items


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
        ({"sentence": "a|b"}, {"region_marks": "|", "marks": "*"}, "no other option for the target"),
    ],
)
def test_a_row_that_does_not_fit_the_layout_is_refused(row, options, message):
    with pytest.raises(UserError, match=message):
        shown(row, **options)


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
    def save(*rows, merged=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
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
