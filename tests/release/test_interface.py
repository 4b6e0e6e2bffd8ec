"""What commit 2329d40 offered and stored, against what it recorded."""

import json
import shutil

import pandas as pd
import pytest

from asrlib.build.chapters import generate
from asrlib.build.plan import find_chapter
from asrlib.store.finding import stored_runs
from asrlib.subjects import loading
from studies.archive_statistics import archive_statistics

from .calls import RECORDED, STORED_CALLS, probes, run_commands

CHAPTERS = json.loads((RECORDED / "chapters.json").read_bytes())


def assert_as_recorded(table, name, tolerance=0.002):
    pd.testing.assert_frame_equal(table, pd.read_parquet(RECORDED / f"{name}.parquet"), rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", STORED_CALLS)
def test_a_released_store_opens_whole_without_a_model(name, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "load_checkpoint", None)
    assert_as_recorded(STORED_CALLS[name](store=shutil.copytree(RECORDED / "store", tmp_path / "store")), name, 0)


def test_every_released_run_of_the_book_opens_whole(released_copy):
    manifests = {path.parent: json.loads(path.read_bytes()) for path in released_copy.rglob("manifest.json")}
    opened = {stored.folder: stored for stored in stored_runs(released_copy / "book" / "scores")}
    assert len(manifests) == 85
    for folder, manifest in manifests.items():
        blocks = [pd.read_parquet(folder / block["file"]) for block in manifest["blocks"].values()]
        pd.testing.assert_frame_equal(opened[folder].read(), pd.concat(blocks, ignore_index=True), check_exact=True)


@pytest.mark.parametrize("name", STORED_CALLS)
def test_a_function_gives_what_it_gave(name):
    assert_as_recorded(STORED_CALLS[name](store=False), name)


def test_probes_and_commands_give_what_they_gave(tmp_path):
    for name, table in ({"probes": probes()} | run_commands(tmp_path)).items():
        assert_as_recorded(table, name)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_takes_its_released_parameters_with_the_same_defaults(name):
    released = CHAPTERS[name]["parameters"]
    typed = {key: json.dumps(value) if isinstance(value, list) else str(value) for key, value in released.items()}
    for given in ({}, typed):
        cells, values = generate(find_chapter(name), given).cells, {}
        exec(next(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", [])), None, values)
        assert {key: values[key] for key in released} == released


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_the_released_statistics_of_the_archive_open_whole(released_copy, tmp_path, monkeypatch, line_end):
    folder = shutil.copytree(released_copy / "book/scores/archive", tmp_path / "book/scores/archive")
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", line_end))
    ours = archive_statistics()
    monkeypatch.chdir(tmp_path)
    for name, table in archive_statistics()._asdict().items():
        pd.testing.assert_frame_equal(table, pd.read_csv(folder / f"{name}.csv"), check_exact=True)
        pd.testing.assert_frame_equal(table, getattr(ours, name), check_exact=True)
