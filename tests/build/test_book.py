import re
import shutil

import nbformat
import pandas as pd
import pytest

from asrlib.cli import main
from asrlib.files import paths
from asrlib.store.finding import stored_runs

CHAPTER = """
import altair as alt, pandas as pd
from IPython.display import display
from asrlib.publish.page import code, figure, say, table
text = "</script><i>$x$` & *y*"
data = pd.DataFrame({text: [text], "name": [text]}, index=pd.Index([text], name=text))
say(code(text))
display(table("Table A", text, data), figure("Figure A", text, alt.Chart(data[["name"]]).mark_point().encode(y="name")))
"""


def test_a_book_builds_for_offline_reading_and_survives_failed_builds(small_book, capsys):
    root = small_book(CHAPTER, prose="Maths: $x^2$.")
    assert main(["book"]) == 0
    path = root / "_build" / "html" / "chapters" / "only.html"
    page = path.read_text()
    assert "<msup>" in page
    assert "mathjax" not in page.lower().replace("tex2jax_ignore mathjax_ignore", "")
    assert "_static/vega.js" in page
    assert (root / "_build" / "html" / "_static" / "vega.js").stat().st_size > 100_000
    assert "<i>$x$" not in page
    assert page.count("&lt;/script&gt;&lt;i&gt;$x$`") >= 7

    for code, prose, message in [("1 / 0", "", "ZeroDivisionError"), ("pass", "[Link](absent.md)", "absent.md")]:
        small_book(code, prose)
        assert main(["book"]) == 1
        assert message in capsys.readouterr().err
        assert path.read_text() == page


def test_a_users_text_is_shown_as_typed_in_pages_charts_and_downloads(small_book, tiny_folder, visit, capsys):
    own = (paths.installed_book() / "notebooks" / "your-sentences.py").read_text().partition("# ## Things to try")[0]
    root = small_book("")
    (root / "notebooks" / "only.py").write_text(own.replace("[manual](../book/manual/sentences.md)", "manual"))
    shutil.copytree(paths.installed_book() / "notebooks" / "studies", root / "notebooks" / "studies")
    conditions = ["<script>alert(1)</script>", "=$x$ & *y*"]
    rows = [
        (item, name, f"{word} {name} bat", "bat") for item, word in enumerate(["bas", "bes"]) for name in conditions
    ]
    pd.DataFrame(rows, columns=["item", "condition", "sentence", "target"]).to_csv(root / "items.csv", index=False)
    (root / "book" / "chapters.yml").write_text(
        f"only:\n  parameters: {{file: items.csv, as_typed: true, model: {tiny_folder('gpt2')}}}"
    )
    assert main(["book", "--pdf"]) == 0, capsys.readouterr().err
    assert (root / "_build" / "book.pdf").read_bytes().startswith(b"%PDF")

    page = visit(root / "_build" / "html" / "chapters" / "only.html")
    assert set(conditions) <= set(page.locator(".asr-chart text").all_text_contents())
    assert {*conditions, *(row[2].replace(" bat", " ⟦bat⟧") for row in rows)} <= set(
        page.locator("td").all_inner_texts()
    )
    with page.expect_download() as download:
        page.locator(".asr-csv").first.click()
    assert pd.read_csv(download.value.path())["condition"].tolist() == [conditions[0], f"'{conditions[1]}"]


@pytest.mark.parametrize(("missing", "banner", "count"), [(False, "was recomputed", 2), (True, "could not be", 3)])
def test_a_quick_build_has_a_store_of_its_own_and_says_what_it_is(small_book, executed, missing, banner, count):
    root = small_book(
        "from asrlib import errors\nfrom asrlib.files import paths\n"
        f"if {missing} and count == 2: raise errors.MissingInputError('No corpus.')\n"
        "print('count', count, 'published', paths.published_store() in paths.stores_to_read())"
    )
    assert executed("--quick") == ["only"]
    cells = nbformat.read(root / "chapters" / "only.ipynb", 4).cells
    page = str([cell.get("outputs") for cell in cells])
    assert "This is a quick run" in page
    assert banner in page
    assert f"count {count} published {missing}" in page


def test_a_new_copy_has_the_whole_book_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    assert main(["new", str(tmp_path / "copy")]) == 0
    monkeypatch.chdir(tmp_path / "copy" / "notebooks")
    assert paths.book_root() == tmp_path / "copy"
    assert len(stored_runs(paths.published_store())) == len(stored_runs(paths.installed_book() / "book" / "scores"))
    assert main(["chapter"]) == 0
    assert re.search(
        r"results-bert: 5.1 Results for BERT\n.*\n.*\n  cycles = 96 +of random/random", capsys.readouterr().out
    )
    assert main(["new", str(tmp_path / "copy")]) == 1
    assert "not an empty folder" in capsys.readouterr().err


def test_one_setting_gives_the_header_its_link_and_the_manual_its_command(small_book, no_kernel):
    root = small_book("pass", prose="{{ install_command }}")
    config = (root / "_config.yml").read_text()
    (root / "_config.yml").write_text(config.replace('url: ""', "url: https://github.com/example/book"))
    assert main(["book"]) == 0
    page = (root / "_build" / "html" / "chapters" / "only.html").read_text()
    assert 'href="https://github.com/example/book"' in page
    assert "git+https://github.com/example/book" in page
