"""The author's loop, in a copy of the book."""

import shutil
import subprocess
import sys

import pandas as pd
import papermill

from asrlib.build.chapters import is_executed
from asrlib.build.copies import new_book
from asrlib.build.plan import OVERRIDES, all_chapters
from asrlib.cli import main
from asrlib.files import paths
from studies.survey import declared_plan

WHOSE = "import asrlib\nfrom studies import mine\nprint(mine.WORD)"


def add_study(root, word):
    (root / "notebooks" / "studies").mkdir(exist_ok=True)
    (root / "notebooks" / "studies" / "__init__.py").touch()
    (root / "notebooks" / "studies" / "mine.py").write_text(f"WORD = {word!r}")


def test_a_new_copy_is_ready_for_papermill_and_for_a_chapter_of_ones_own(tmp_path, monkeypatch, tiny_folder, visit):
    monkeypatch.chdir(copy := new_book(tmp_path / "copy"))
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
    for stray in ("mine.ipynb", "mine [2].ipynb"):
        shutil.copy("out.ipynb", copy / "chapters" / stray)
    assert main(["chapter", "my-study", "-p", "model", str(tiny_folder("gpt2")), "--page"]) == 0
    assert [chapter.name for chapter in all_chapters() if is_executed(chapter)] == ["my-study"]
    page = visit(copy / "_build" / "page" / "chapters" / "my-study.html")
    assert "Over 4 cycles" in page.inner_text("article")
    assert page.locator(".asr-live").count() == 1
    assert "not been executed" in (copy / "_build" / "page" / "chapters" / "second.html").read_text()


def test_a_copys_own_studies_run_and_a_downloaded_notebook_gets_the_installed_ones(small_book, tmp_path):
    add_study(root := small_book(WHOSE), "own")
    for folder in (root, root / "book", root / "notebooks"):  # the last is where JupyterLab starts its kernel
        assert subprocess.check_output([sys.executable, "-c", WHOSE], cwd=folder, text=True) == "own\n"
    (tmp_path / "studies").mkdir()  # a folder of the user's data
    (tmp_path / "studies" / "mine.py").write_text("WORD = 'beside'")
    program = f"{WHOSE}\nimport studies.wired"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "beside\n"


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
    assert executed("--parameters", "mine.yml") == ["summary", "only"]
    assert "count is 9" in (root / "chapters" / "summary.ipynb").read_text()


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
