"""What a build executes, and in which order."""

import json
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from asrlib.build import freshness
from asrlib.build.book import only_build
from asrlib.build.plan import find_chapter
from asrlib.cli import main
from asrlib.files import paths
from asrlib.store import notes

ALL = ["only", "other", "shelf"]


def lay_out(root, schedule, **chapters):
    for name, code in chapters.items():
        (root / "notebooks" / f"{name}.py").write_text(f"# %% [markdown]\n# # {name}\n\n# %%\n{code}\n")
    (root / "book" / "chapters.yml").write_text("".join(f"{name}:\n" for name in chapters))
    (root / "book" / "schedule.yml").write_text(json.dumps(schedule))


def append(file, text="\n# more\n"):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as opened:
        opened.write(text)


@pytest.fixture(params=["copy", "checkout"])
def published(request, small_book, no_kernel, tmp_path, monkeypatch):
    """A book of three chapters, all as they came with asrlib."""
    lay_out(root := small_book("pass"), {"side_by_side": ALL[:2], "last": ALL[2:]}, shelf="", only="", other="")
    small_book("pass")
    append(root / "notebooks" / "studies" / "__init__.py")
    if request.param == "copy":
        installed = shutil.copytree(root, tmp_path / "installed")
    else:
        installed, author = root, ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "Publish"]):
            subprocess.run(["git", *command], check=True, capture_output=True)
    monkeypatch.setattr(paths, "installed_book", lambda: installed)
    monkeypatch.setattr(freshness, "HF_HUB_CACHE", tmp_path / "hub")
    monkeypatch.setattr(freshness, "distributions", list)
    monkeypatch.setattr("asrlib.build.execution._cores", lambda: 1)
    return root


def test_the_books_own_chapters_are_kept_until_something_that_they_read_changes(published, executed, monkeypatch):
    assert executed() == ALL
    append(published / "book" / "introduction.md")
    notes.remember("a question", "its answer")
    assert executed() == []
    for change, expected in [
        (lambda: append(published / "book" / "items.parquet"), ALL),
        (lambda: (published / "book" / "items.parquet").unlink(), ALL),
        (lambda: append(paths.user_store() / "model" / "run" / "manifest.json"), ALL),
        (lambda: append(freshness.HF_HUB_CACHE / "models--gpt2" / "refs" / "main"), ALL),
        (lambda: monkeypatch.setenv("ASRLIB_DATA", str(published / "outside")), ALL),
        (lambda: append(published / "outside" / "archive.csv"), ALL),
        (
            lambda: (published / "book" / "chapters.yml").write_text("shelf:\nonly: {parameters: {count: 4}}\nother:"),
            ALL,
        ),
        (lambda: main(["chapter", "only", "-p", "count", "2"]), ["only"]),
        (lambda: (published / "chapters" / "other.ipynb").unlink(), ["other"]),
    ]:
        change()
        assert executed() == expected
    assert executed() == []
    assert executed("--all") == ALL


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"notebooks/mine.py": "# %% [markdown]\n# # Mine", "book/chapters.yml": "mine:"}, ["mine", "shelf"]),
        ({"notebooks/other.py": "open('items.parquet')"}, ["other", "shelf"]),
        ({"notebooks/studies/__init__.py": "open('items.parquet')"}, ALL),
        ({"a/config.json": "{}"}, ALL),  # the parameter `names` holds "a"
    ],
    ids=["own chapter", "edited chapter", "edited study", "folder as parameter"],
)
def test_a_chapter_that_might_read_anything_is_executed_every_time(published, executed, changes, expected):
    for file, text in changes.items():
        append(published / file, text)
    executed()
    assert executed() == expected
    assert executed("--no-execute") == []


def test_chapters_run_side_by_side_but_train_alone_and_the_last_sees_what_they_read(small_book, executed, monkeypatch):
    meet = (
        "import pathlib, time\npathlib.Path('{0}').touch()\nfor _ in range(600):\n"
        "    time.sleep(0 if pathlib.Path('{1}').exists() else 0.1)\nassert pathlib.Path('{1}').exists()\n"
    )
    lay_out(
        small_book(""),
        {"side_by_side": ["trains", "reads"], "last": ["shelf"]},
        shelf="import pathlib\nassert pathlib.Path('chapters/.trains.json').exists()",
        trains=meet.format("a", "b") + "import pandas as pd\nfrom asrlib.store.tables import kept_table\n"
        "kept_table('new', {}, lambda: pd.DataFrame({'alone': [pathlib.Path('chapters/reads.ipynb').exists()]}))",
        reads=meet.format("b", "a"),
    )
    monkeypatch.setattr("asrlib.build.execution._cores", lambda: 2)
    assert executed()[2:] == ["trains", "shelf"]
    (read,) = freshness.files_read(find_chapter("trains"))
    assert read.parents[1].name == "new"
    assert pd.read_parquet(read)["alone"].tolist() == [True]
    assert freshness.files_read(find_chapter("reads")) == []


def test_a_failure_stops_the_chapter_beside_it(small_book, monkeypatch, capsys):
    slow = "import pathlib, time\ntime.sleep(60)\npathlib.Path('finished').touch()"
    lay_out(root := small_book(""), {"side_by_side": ["slow", "fails"]}, slow=slow, fails="1 / 0")
    monkeypatch.setattr("asrlib.build.execution._cores", lambda: 2)
    assert main(["book"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert not (root / "finished").exists()


def test_a_second_build_waits_for_the_first(small_book, no_kernel, executed, caplog):
    root = small_book("pass")
    with ThreadPoolExecutor() as others, only_build():
        second = others.submit(executed)
        while "Waiting for another build" not in caplog.text and not second.done():
            time.sleep(0.01)
        assert not (root / "chapters").exists()
    assert second.result() == ["only"]
