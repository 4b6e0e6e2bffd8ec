"""No command destroys a notebook that asrlib did not write."""

import shutil

import nbformat
import pytest

from asrlib.cli import main


def edit(file):
    notebook = nbformat.read(file, 4)
    notebook.cells[1].source += "\ncount = 99"
    nbformat.write(notebook, file)
    return file.read_bytes()


@pytest.mark.parametrize("made_by", [["--generate"], ["only"]])
@pytest.mark.parametrize(
    "command",
    [
        "chapter only",
        "chapter only --out chapters/only.ipynb",
        "chapter --generate",
        "chapter --clean",
        "book",
        "book --quick",
        "book --no-execute",
    ],
)
def test_an_edit_survives(small_book, no_kernel, executed, made_by, command):
    folder = small_book("pass") / "chapters"
    assert main(["chapter", *made_by]) == main(command.split()) == main(["chapter", *made_by]) == 0
    assert [file.name for file in folder.glob("*.ipynb")] == ["only.ipynb"]
    edits = []
    for _ in range(2):
        edits.append(edit(folder / "only.ipynb"))
        assert main(command.split()) == 0
    kept = [file.read_bytes() for file in folder.glob("*.ipynb")]
    assert edits[1] in kept
    assert edits[0] in kept or len(kept) == 1  # where the first stayed in place, the second holds it


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff{", b'{"nbformat": 4, "cells": 3}', b'{"nbformat": 9}'])
def test_a_file_that_is_no_notebook_survives(small_book, no_kernel, content):
    (folder := small_book("pass") / "chapters").mkdir()
    (folder / "only.ipynb").write_bytes(content)
    assert main(["chapter", "--generate"]) == main(["chapter", "only"]) == 0
    assert (folder / "only.edited-1.ipynb").read_bytes() == content


def test_cleaning_leaves_a_readers_own_notebooks(small_book):
    folder = small_book("import pandas as pd\nprint('é\\n')\npd.DataFrame({'a': [0.1]})") / "chapters"
    assert main(["chapter", "only"]) == 0
    shutil.copy(folder / "only.ipynb", folder / "mine.ipynb")
    assert main(["chapter", "--clean"]) == 0
    assert [file.name for file in folder.iterdir()] == ["mine.ipynb"]
