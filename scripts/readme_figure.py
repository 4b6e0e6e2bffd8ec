"""Copies the first page's figure out of its executed notebook, for the README."""

import re

import nbformat

from asrlib.build.plan import find_chapter
from asrlib.files import paths

if __name__ == "__main__":
    cells = nbformat.read(find_chapter("findings").executed, as_version=4).cells
    html = "".join(output.get("data", {}).get("text/html", "") for cell in cells for output in cell.get("outputs", []))
    (paths.book_root() / "book" / "figures" / "finding.svg").write_text(re.findall("<svg.*?</svg>", html)[0], "utf-8")
