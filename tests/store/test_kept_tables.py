"""A kept table knows the study code that its function reaches."""

import importlib
import linecache
import os
import shutil
import sys
import time
from textwrap import dedent

import pandas as pd
import pytest

from asrlib import UserError
from asrlib.cli import main
from asrlib.files import paths
from asrlib.files.study_code import code_of
from asrlib.store.finding import stored_runs
from asrlib.store.tables import TableRun, edition, kept_table

STUDIES = {
    "__init__": "",
    "design": '''
        from functools import partial

        import pandas as pd

        from asrlib.store.tables import edition, kept_table
        from . import rules

        made = []


        class Study:
            def table(self, size=1):
                return kept_table("mine", {"size": size}, partial(self.compute, size))

            def compute(self, size):
                """Slow."""
                from studies.network import Network

                made.append(size)  # for the test
                return pd.DataFrame({"value": [Network().forward() * rules.RULES["one"]()]})


        def by_lambda(unused=0):
            scale = 2
            return kept_table("inner", {}, lambda: Study().compute(scale)).head(7)


        def unrelated():
            return "a"
    ''',
    "rules": """
        from math import ceil as rounded

        RULES = {}
        WIDTH = 1
        WIDTH += 10


        def rule(function):
            RULES[function.__name__] = function


        @rule
        def one():
            return rounded(WIDTH / 3)


        def unused():
            return "b"
    """,
    "network": """
        class Base:
            def forward(self):
                return 100


        class Network(Base):
            pass
    """,
}


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy of the book with these studies. Calling it makes an edit, and gives `design` as a new process has it."""
    folder = tmp_path / "copy" / "notebooks" / "studies"
    folder.mkdir(parents=True)
    (tmp_path / "copy" / "book" / "scores").mkdir(parents=True)
    for name, text in STUDIES.items():
        (folder / f"{name}.py").write_text(dedent(text))
    monkeypatch.chdir(tmp_path / "copy")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def unload():
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "studies"}

    def edit(module="design", old="", new="", restart=True):
        text = (folder / f"{module}.py").read_text()
        assert old in text
        (folder / f"{module}.py").write_text(text.replace(old, new) if old else text)
        if restart:
            unload()
        else:
            os.utime(folder / f"{module}.py", (time.time(),) * 2)  # a file system's clock is coarse
        return importlib.import_module("studies.design")

    books = unload()
    yield edit
    unload()
    sys.modules.update(books)


def is_made(design, size=1):
    design.made.clear()
    design.Study().table(size)
    return bool(design.made)


@pytest.mark.parametrize(
    ("module", "old", "new", "matters"),
    [
        ("design", "* rules", "+ rules", True),
        ("network", "100", "101", True),
        ("rules", "+= 10", "+= 20", True),
        ("rules", "/ 3", "/ 4", True),
        ("rules", "ceil as", "floor as", True),
        ("design", "# for the test", "# another comment\n\n", False),
        ("design", "Slow.", "Very slow.", False),
        ("design", "compute(self, size)", "compute(self, size: int)", False),
        ("design", '"a"', '"c"', False),
        ("rules", '"b"', '"c"', False),
    ],
)
def test_a_table_is_made_anew_after_just_those_edits_that_its_function_reaches(copy, module, old, new, matters):
    assert is_made(copy())
    assert is_made(copy(module, old, new)) == matters
    assert not is_made(copy())
    assert "studies.network" not in sys.modules
    assert not is_made(copy(module, new, old))


def test_an_inner_function_knows_the_values_around_it_and_no_more(copy):
    copy().by_lambda()
    for old, new, made in [("head(7)", "head(8)", []), ("scale = 2", "scale = 3", [3])]:
        (design := copy("design", old, new)).by_lambda()
        assert design.made == made


def test_an_edit_that_is_not_loaded_yet_stamps_no_table(copy):
    assert is_made(copy())
    assert is_made(copy("rules", "/ 3", "/ 4", restart=False), size=2)  # by the old code
    assert is_made(copy(), size=2)
    copy()
    with pytest.raises(UserError, match=r"rules\.py was edited after it was imported"):
        is_made(copy("rules", "/ 4", "/ 5", restart=False))


def test_a_constant_that_is_set_from_outside_counts(copy):
    design = copy("rules", "WIDTH += 10", "")
    assert is_made(design)
    design.rules.WIDTH = 7
    assert is_made(design)


def test_vouching_keeps_a_table_and_its_edition_until_the_next_edit(copy):
    def edition_of(design):
        return edition("mine", {"size": 1}, design.partial(design.Study().compute, 1))

    first = edition_of(design := copy())
    assert is_made(design)
    design = copy("design", "compute", "renamed")
    assert main(["vouch", "mine"]) == 0
    assert not is_made(design)
    copy("design", "renamed", "compute")
    copy("network", "100", "10 * 10")
    assert edition_of(copy()) != first
    assert main(["vouch", "mine"]) == 0
    assert edition_of(copy()) == first
    assert is_made(copy("network", "10 * 10", "7"))
    assert main(["vouch", "nothing"]) == 1


def test_vouching_covers_no_later_edit_and_revives_no_outdated_table(copy):
    assert [is_made(copy(), size) for size in (1, 2)] == [True, True]
    copy("network", "100", "10 * 10")
    main(["vouch", "mine"])
    assert is_made(copy("network", "10 * 10", "7"))
    design = copy("network", "7", "3 + 4")
    main(["vouch", "mine"])
    assert [is_made(design, size) for size in (1, 2)] == [False, True]
    assert design.Study().table()["value"].item() == 7 * 4


@pytest.mark.parametrize("store", [paths.user_store, paths.published_store])
def test_an_older_table_takes_the_stamp_of_the_code_that_first_asks(copy, store):
    TableRun("mine", {"size": 1}).keep(pd.DataFrame({"value": [-1]}), store(), {}, {})
    before = stored_runs(store())[0].manifest()
    assert not is_made(copy())
    assert (stored_runs(store())[0].manifest() == before) == (store is paths.published_store)
    assert is_made(copy("network", "100", "101"))


def test_a_vouch_travels_with_a_published_table(copy, monkeypatch):
    with monkeypatch.context() as publishing:
        publishing.setenv("ASRLIB_STORE", str(paths.published_store()))
        assert is_made(copy())
    design = copy("network", "100", "10 * 10")
    main(["vouch", "mine"])
    shutil.rmtree(paths.download_cache(), ignore_errors=True)
    before = stored_runs(paths.published_store())[0].manifest()
    assert not is_made(design)
    assert stored_runs(paths.published_store())[0].manifest() == before


def test_a_notebook_is_followed_through_its_cells(copy, monkeypatch):
    monkeypatch.delattr("__main__.__file__", raising=False)  # a kernel has none
    notebook = {"__name__": "__main__", "kept_table": kept_table, "pd": pd, "made": []}

    def run(cell):
        name = f"<cell {len(linecache.cache)}>"
        linecache.cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)  # as IPython does
        notebook["made"].clear()
        exec(compile(cell, name, "exec"), notebook)
        exec("ask(1)", notebook)
        return bool(notebook["made"])

    copy()
    assert run("""
from studies import rules
RATE, device = 1, "cpu"
class Learner:
    def learn(self): return RATE
def compute(seed):
    made.append(device)
    return pd.DataFrame({"value": [Learner().learn() + rules.WIDTH]})
def ask(seed):
    return kept_table("cells", {"seed": seed}, lambda: compute(seed))
""")
    assert not run("seed, device = 5, 'auto'")
    assert not run("class Learner:\n    def learn(self):\n        # the same\n        return RATE")
    assert run("RATE = 2")
    assert run("class Learner:\n    def learn(self): return -RATE")
    copy("rules", "+= 10", "+= 20")
    assert run("")


def test_a_stamp_is_the_same_under_every_python(copy):
    design = copy("network", "return 100", 'return f"{self!r:>{3}} {1=}" "a" f"{2:.2f}", [x for x in ()]')
    assert code_of(design.Study().compute).stamp == "6b91c57dcf485d4a"


def test_a_kept_table_has_a_method_and_a_test_of_its_own():
    def keep(value, **options):
        return kept_table("mine", {"sizes": (1, 2)}, lambda: pd.DataFrame({"row": [value]}), **options)["row"].item()

    assert [keep(1), keep(2), keep(3, method=2), keep(4)] == [1, 1, 3, 1]
    with pytest.raises(UserError, match="does not fit"):
        keep(5, fits=lambda table: "other" in table)
