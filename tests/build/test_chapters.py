import re

import nbformat
import papermill
import pytest

import asrlib
from asrlib import UserError
from asrlib.analysis.intervals import intervals_of
from asrlib.build.chapters import generate
from asrlib.build.parameters import declared
from asrlib.build.plan import all_chapters, find_chapter, read_schedule
from asrlib.cli import main
from asrlib.files import paths
from asrlib.store.finding import stored_runs


def shown(path, kind):
    outputs = (output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", []))
    return "\n".join(output.get("data", {}).get(kind, "") for output in outputs)


def options(**parameters):
    return [word for name, value in parameters.items() for word in ("-p", name, str(value))]


def test_every_chapter_is_in_the_contents_and_has_its_parameters():
    contents = (paths.book_root() / "_toc.yml").read_text()
    assert set(re.findall(r" chapters/(\S+)", contents)) == {chapter.name for chapter in all_chapters()}
    assert sorted(read_schedule().chapters) == sorted(chapter.name for chapter in all_chapters())
    for chapter in all_chapters():
        assert sum("parameters" in cell.metadata.get("tags", []) for cell in generate(chapter).cells) == 1


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("count", "12", 12),
        ("flag", "false", False),
        ("name", "0123", "0123"),
        ("name", "'\"\\ é", "'\"\\ é"),
        ("names", "x/y, no, 01", ["x/y", "no", "01"]),
        ("names", '["a, b"]', ["a, b"]),
        ("share", "2", 2.0),
        ("pairs", '{"%2C": ",", no: 01}', {"%2C": ",", "no": "01"}),
    ],
)
def test_values_arrive_as_typed(small_book, name, typed, value):
    small_book("pass")
    title, cell, *_ = generate(find_chapter("only"), {name: typed}).cells
    values = {}
    exec(cell.source, None, values)
    assert values == {"count": 3, "flag": True, "name": "é", "names": ["a"], "share": 0.5, "pairs": {}} | {name: value}
    assert "# stays" in cell.source
    assert "# too" in cell.source
    assert title.source.startswith("# Other title")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"cuont": "1"}, "Unknown parameter 'cuont'.*count"),
        ({"count": "1.5"}, "whole number"),
        ({"flag": "x"}, "true or"),
        ({"pairs": "{a: 1, a: 2}"}, "a mapping"),
    ],
)
def test_a_wrong_parameter_is_refused(small_book, typed, message):
    small_book("pass")
    with pytest.raises(UserError, match=message):
        generate(find_chapter("only"), typed)


def test_a_mistake_inside_a_chapter_gets_one_message(tmp_path, capsys):
    assert main(["chapter", "results-gpt2", *options(cycles=0), "--out", str(tmp_path / "out.ipynb")]) == 1
    message = capsys.readouterr().err
    assert "cycles must be a whole number" in message
    assert "Traceback" not in message
    assert not list(tmp_path.glob("*.ipynb"))


def test_a_chapter_is_written_to_a_folder_of_any_name(small_book, tmp_path):
    small_book("print('count is', count)")
    out = tmp_path / "run {1} é" / "out.ipynb"
    assert main(["chapter", "only", "--out", str(out)]) == 0
    assert nbformat.read(out, 4).cells[-1].outputs[0].text == "count is 3\n"


def test_parameters_change_the_page_and_only_missing_cycles_are_scored(tiny_folder, tmp_path):
    first, second = tmp_path / "first.ipynb", tmp_path / "second.ipynb"
    chosen = options(model=tiny_folder("gpt2"), cycles=1, protocols="corrected")
    assert main(["chapter", "results-bert", *chosen, "--out", str(first)]) == 0
    assert "too few cycles to decide" in shown(first, "text/markdown")
    assert "written for the defaults" in shown(first, "text/html")
    assert "seen settings are left out" in shown(first, "text/html")

    executed = papermill.execute_notebook(first, second, {"cycles": 3}, progress_bar=False)
    assert "bits, 3 cycles" in shown(second, "text/markdown")
    assert f"If {tiny_folder('gpt2').name} does" in shown(second, "text/markdown")
    assert "ours, corrected (3 cycles)" in shown(second, "text/html")
    assert re.findall(r"\b2/(\d+)", str(executed.cells[4].outputs))[-1] == "2"
    assert [run.cycles() for run in stored_runs(paths.user_store())] == [3, 3]


def test_the_xlnet_chapter_runs_live_when_given_a_model(tiny_folder, ranking_file, tmp_path):
    chosen = options(
        model=tiny_folder("xlnet"),
        cycles=2,
        padding="bas bat",
        settings="random/random, seen/same",
        ranking=ranking_file,
    )
    assert main(["chapter", "results-xlnet", *chosen, "--out", str(tmp_path / "out.ipynb")]) == 0
    page = shown(tmp_path / "out.ipynb", "text/html")
    assert "ours, thesis protocol (2 cycles)" in page
    assert "ours, corrected (2 cycles)" in page
    assert "could not obtain" not in page
    runs = stored_runs(paths.user_store())
    assert [run.manifest()["run"]["checkpoint"]["padding"] for run in runs] == ["bas bat"] * 4


@pytest.mark.parametrize(
    "scale", [{"quick": True}, {"overrides": paths.book_root() / "book" / "full-scale.yml"}], ids=str
)
def test_every_scale_names_real_parameters_and_each_has_a_meaning(scale):
    for chapter in all_chapters(**scale):
        assert all(repr(value) in generate(chapter).cells[1].source for value in chapter.parameters.values())
        assert all(parameter.meaning for parameter in declared(chapter.notebook).values())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("other: {count: 1}", "Unknown chapter 'other'"),
        ("only: 3", "must name chapters"),
        ("", "must name"),
        ("only: {count: 1}\nonly: {share: 1}", "line 2: 'only' is repeated"),
        ("only: {count: 1, count: 2}", "'count' is repeated"),
        ("only: {count: 1:30}", "whole number, not '1:30'"),
        ("only: {count: 01.5}", "whole number"),
        ("only: [", "line 1"),
    ],
)
def test_a_faulty_parameter_file_is_refused(small_book, text, message):
    file = small_book("pass") / "mine.yml"
    file.write_text(text)
    with pytest.raises(UserError, match=message):
        generate(*all_chapters(overrides=file))


@pytest.mark.parametrize("in_listing", [False, True])
@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("{share: 1e-3, count: 1e4, name: 1e3}", [0.001, 10000, "1e3"]),
        ("{share: 010, count: 010, name: 010}", [10.0, 10, "010"]),
        ("{<<: {share: 0.25, count: 1}, count: -08, name: 1:30}", [0.25, -8, "1:30"]),
    ],
)
def test_a_value_in_a_file_is_read_as_written(small_book, in_listing, written, values):
    root = small_book("pass")
    (root / "book" / "chapters.yml").write_text(f"only: {{parameters: {written}}}" if in_listing else "only:")
    (root / "mine.yml").write_text("only:" if in_listing else f"only: {written}")
    exec(generate(*all_chapters(overrides=root / "mine.yml")).cells[1].source, None, read := {})
    assert [read[name] for name in ("share", "count", "name")] == values


@pytest.mark.parametrize(
    ("given", "message"), [({"nmae": "x"}, "Unknown parameter 'nmae'"), ({"flag": "false"}, "true or false")]
)
def test_plain_papermill_stops_at_a_wrong_parameter_in_a_downloaded_notebook(small_book, tmp_path, given, message):
    root = small_book("print('ran')")
    assert main(["chapter", "--generate"]) == 0
    downloaded = (root / "chapters" / "only.ipynb").rename(tmp_path / "only.ipynb")
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        papermill.execute_notebook(downloaded, None, given, cwd=tmp_path, progress_bar=False)


def test_a_list_of_numbers_arrives_as_numbers():
    assert "prime_counts = [3, 5]" in generate(find_chapter("variety"), {"prime_counts": "3, 5"}).cells[1].source


def test_the_chapter_on_sentences_keeps_regions_models_and_missing_cells_apart(tiny_folder, tmp_path):
    rows = [
        f"{item},{noun},{length},{first} {noun}|{'dis ' * (length == 'long')}fox"
        for item, first in enumerate(["bas", "bes", "bis"])
        for noun in ("gus", "gut")
        for length in ("short", "long")
    ]
    (tmp_path / "items.csv").write_text("\n".join(["item,Noun,length,sentence", *rows[:-1]]))
    chosen = options(
        file=tmp_path / "items.csv",
        models=f"{tiny_folder('gpt2')},{tiny_folder('bert')}",
        factors="Noun,length",
        region_marks="|",
        figure_file=tmp_path / "regions.svg",
    )
    assert main(["chapter", "your-sentences", *chosen, "--out", str(tmp_path / "out.ipynb")]) == 0
    page = shown(tmp_path / "out.ipynb", "text/html")
    assert "cell “gut, long”, these items have no value" in page
    scores = asrlib.score_sentences(
        [tiny_folder("gpt2"), tiny_folder("bert")], tmp_path / "items.csv", region_marks="|"
    )
    terms = asrlib.contrasts(scores, ["Noun", "length"])
    assert len(terms) == 12
    assert all(f">{interval}<" in page for interval in intervals_of(terms.query("region == '2'")))
    assert "gut, long" in (tmp_path / "regions.svg").read_text()
