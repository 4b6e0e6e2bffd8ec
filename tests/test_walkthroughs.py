"""Runs the commands of the manual's walk-throughs as they are printed, in a new copy of the book."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from asrlib.build.copies import new_book
from asrlib.files import paths

BLOCKS = re.findall(r"```sh\n(.*?)```", (paths.book_root() / "book/manual/walkthroughs.md").read_text(), re.DOTALL)
RESULTS = [
    ("scores.csv", "log2_ratio", 4 * 192),
    ("mirror.csv", "log2_ratio", 8 * 32),
    ("surprisal.csv", "surprisal_bits", 4),
    ("seen.csv", "log2_ratio", 4 * 192),
]


@pytest.mark.parametrize(
    ("commands", "result"), list(zip(BLOCKS, RESULTS, strict=True)), ids=["model", "grammar", "sentences", "corpus"]
)
def test_a_walkthrough_works(tmp_path, commands, result):
    copy = new_book(tmp_path / "copy")
    (copy / "corpus.txt").write_text("".join(f" {n} {n} and {n} and and\n" for n in range(40)) * 5)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", commands], cwd=copy, env=os.environ | {"PATH": path}, check=True)
    file, column, rows = result
    assert pd.read_csv(copy / file)[column].count() == rows
    assert len(list(copy.glob("chapters/.*.json"))) == commands.count("asrlib chapter")
