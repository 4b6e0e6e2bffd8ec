"""The author's loop, in a copy of the book."""

import os
import re
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import papermill
import pytest

import asrlib
from asrlib.build.chapters import generate, is_executed
from asrlib.build.copies import new_book
from asrlib.build.plan import OVERRIDES, all_chapters
from asrlib.cli import main
from asrlib.files import paths
from studies.survey import declared_plan

WHOSE = "import asrlib\nfrom studies import mine\nprint(mine.WORD)"


@pytest.fixture
def executed(capsys, monkeypatch):
    """Builds the book without its pages, and gives the chapters that were executed."""
    monkeypatch.setattr("asrlib.build.book._build_pages", lambda _: paths.book_root())

    def build(*options):
        assert main(["book", *options]) == 0, capsys.readouterr().err
        return re.findall(r"Executing (\S+)", capsys.readouterr().err)

    return build


def add_study(root, word):
    (root / "notebooks" / "studies").mkdir(exist_ok=True)
    (root / "notebooks" / "studies" / "__init__.py").touch()
    (root / "notebooks" / "studies" / "mine.py").write_text(f"WORD = {word!r}")


def test_a_new_copy_is_ready_for_papermill_and_for_a_chapter_of_ones_own(tmp_path, monkeypatch, tiny_folder, visit):
    monkeypatch.chdir(copy := new_book(tmp_path / "copy"))
    assert (copy / "asrlib-version.txt").read_text().strip() == version("asrlib")
    ran = papermill.execute_notebook("chapters/expectation.ipynb", "out.ipynb", {"prime": "ABA"}, progress_bar=False)
    assert "after ABA primes" in str(ran.cells)
    assert "not been executed" not in str(ran.cells)

    assert [main(["chapter", "--new", name]) for name in ("my-study", "second", "second", "../x", "no")] == [
        0,
        0,
        1,
        1,
        1,
    ]
    assert main(["chapter", "my-study", "-p", "model", str(tiny_folder("gpt2")), "--page"]) == 0
    assert [chapter.name for chapter in all_chapters() if is_executed(chapter)] == ["my-study"]
    page = visit(copy / "_build" / "page" / "chapters" / "my-study.html")
    assert "Over 4 cycles" in page.inner_text("article")
    assert page.locator(".asr-live").count() == 1
    assert "not been executed" in (copy / "_build" / "page" / "chapters" / "second.html").read_text()


def test_a_copys_own_studies_run_and_a_downloaded_notebook_gets_the_installed_ones(small_book, tmp_path):
    add_study(root := small_book(WHOSE), "own")
    assert main(["chapter", "only"]) == 0
    for folder in (root, root / "chapters", root / "notebooks"):  # the last is where JupyterLab starts its kernel
        ran = papermill.execute_notebook(root / "chapters" / "only.ipynb", None, cwd=folder, progress_bar=False)
        assert ran.cells[-1].outputs[0].text == "own\n"
    (tmp_path / "studies").mkdir()  # a folder of the user's data
    (tmp_path / "studies" / "mine.py").write_text("WORD = 'beside'")
    program = f"{WHOSE}\nimport studies.wired"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "beside\n"


def test_only_the_chapters_whose_inputs_changed_are_executed_again(small_book, executed, tiny):
    runs = "from asrlib.store.finding import stored_runs\nstored_runs(asrlib.files.paths.user_store())"
    root = small_book(f"{WHOSE}\nimport pandas as pd\npd.read_csv('items.csv')\n{runs}")
    other, listing = root / "notebooks" / "other.py", root / "book" / "chapters.yml"
    other.write_text(
        '# %% [markdown]\n# # Other\n\n# %% tags=["parameters"]\nn = 1\n\n'
        '# %%\nfrom asrlib.build.plan import departure\ndeparture("other", globals())\n'
    )
    listing.write_text("only:\nother:\n")
    (root / "items.csv").write_text("a\n1")
    add_study(root, "first")
    assert executed() == ["only", "other"]
    os.utime(root / "items.csv")
    assert executed() == []
    for change, expected in [
        (lambda: other.write_text(other.read_text() + "print(n)\n"), ["other"]),
        (lambda: add_study(root, "the second"), ["only"]),
        (lambda: listing.write_text("only:\n  parameters: {count: 5}\nother:\n"), ["only"]),
        (lambda: (root / "items.csv").write_text("a\n2"), ["only"]),
        (lambda: asrlib.run_priming(tiny("gpt2"), cycles=1), ["only"]),
        (lambda: main(["chapter", "other", "-p", "n", "2"]), ["other"]),
    ]:
        change()
        assert executed() == expected
    assert executed() == []
    assert executed("--all") == ["only", "other"]


def test_the_summaries_follow_the_declared_plan_and_not_the_store(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "published_store", lambda: tmp_path)
    assert declared_plan("bert")["random/random", "corrected"] == 96
    monkeypatch.setenv(OVERRIDES, str(paths.book_root() / "book" / "full-scale.yml"))
    assert set(declared_plan("bert").values()) == {768}
    assert declared_plan("bert", published=True)["random/random", "corrected"] == 96


def test_a_chapter_learns_of_the_builds_parameters_for_another(small_book, executed):
    root = small_book("pass")
    (root / "notebooks" / "summary.py").write_text(
        "# %% [markdown]\n# # Summary\n\n# %%\nfrom asrlib.build.plan import chapter_parameters\n"
        "print('count is', chapter_parameters('only')['count'])\n"
    )
    (root / "book" / "chapters.yml").write_text("summary:\nonly:\n")
    (root / "mine.yml").write_text("only: {count: 9}")
    executed()
    assert executed("--parameters", "mine.yml") == ["summary", "only"]
    assert "count is 9" in (root / "chapters" / "summary.ipynb").read_text()


def test_a_number_with_an_exponent_is_a_number(small_book):
    (file := small_book("pass") / "mine.yml").write_text("only: {share: 1e-3, count: 1e4, name: 1e3}")
    exec(generate(*all_chapters(overrides=file)).cells[1].source, None, values := {})
    assert [values[name] for name in ("share", "count", "name")] == [0.001, 10000, "1e3"]


def test_a_plain_chart_works_offline_with_any_label_and_downloads_for_a_paper(small_book, visit):
    labels = ["constructor", "__proto__", "toString"]
    root = small_book(
        f"import altair as alt, pandas as pd\ndata = pd.DataFrame({{'name': {labels}}})\n"
        f"alt.Chart(data).mark_point().encode(alt.Y('name', sort={labels}), color='name', column='name')"
    )
    assert main(["book"]) == 0
    page = visit(root / "_build" / "html" / "chapters" / "only.html", width=390)
    assert page.locator(".asr-live .mark-symbol.role-mark > path").count() == 3
    saved = {}
    for kind in ("csv", "svg", "pdf"):
        with page.expect_download() as download:
            page.locator(f".asr-{kind}").click()
        saved[kind] = download.value.path()
    assert pd.read_csv(saved["csv"])["name"].tolist() == labels
    assert (saved["svg"].read_bytes()[:4], saved["pdf"].read_bytes()[:4]) == (b"<svg", b"%PDF")
