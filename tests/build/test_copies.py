"""What a new copy pins, and what becomes of an older one."""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import PathDistribution

import pytest

import asrlib
from asrlib.build import origin
from asrlib.build.copies import new_book
from asrlib.cli import main
from asrlib.files import paths

MANUAL = (paths.installed_book() / "book" / "manual" / "chapters.md").read_text(encoding="utf-8")
RELEASES = {"0.2": "2329d40", "0.3": "4bdcd44"}


def git(folder, *arguments):
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *author, *arguments], cwd=folder, stderr=subprocess.DEVNULL)


def older_copy(release, folder):
    """What that release's `asrlib new` laid out."""
    try:
        packed = git(
            paths.installed_book(), "archive", RELEASES[release], "book", "notebooks", "_config.yml", "_toc.yml"
        )
    except subprocess.CalledProcessError:
        pytest.skip(f"needs commit {RELEASES[release]} in the repository's history")
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder, filter="data")
    if release == "0.3":
        (folder / "asrlib-version.txt").write_text("0.3.0\n")
    return folder


@pytest.mark.parametrize("release", RELEASES)
def test_an_older_copy_says_what_to_do_and_still_scores(release, tmp_path, monkeypatch, capsys, tiny_folder):
    monkeypatch.chdir(copy := older_copy(release, tmp_path / "old"))
    before = set(copy.rglob("*"))
    for command in (
        "book",
        "chapter",
        "chapter findings",
        "chapter --generate",
        "chapter --new mine",
        "chapter --clean",
    ):
        assert main(command.split()) == 1
        (message,) = capsys.readouterr().err.splitlines()
        assert all(words in message for words in (f"asrlib {release}", RELEASES[release], "asrlib new"))
    assert set(copy.rglob("*")) == before
    importing = [sys.executable, "-c", "import asrlib, studies"]
    assert RELEASES[release] in subprocess.run(importing, cwd="notebooks", capture_output=True, text=True).stderr
    assert main(["priming", "--model", str(tiny_folder("gpt2")), "--cycles", "1"]) == 0


def test_the_manuals_step_carries_over_a_chapter_and_its_scores(tmp_path, monkeypatch, tiny_folder):
    old, model = older_copy("0.3", tmp_path / "old-book"), shutil.copytree(tiny_folder("gpt2"), tmp_path / "tiny")
    template = git(paths.installed_book(), "show", f"{RELEASES['0.3']}:asrlib/build/template.py.txt").decode()
    (old / "notebooks" / "my-study.py").write_text(template.replace("{name}", "my-study").replace("{title}", "Mine"))
    asrlib.run_priming(model, cycles=4, seed=0, prime_design="varied", store=old / "book" / "scores")

    monkeypatch.chdir(tmp_path)
    step = re.search(r"```sh\n(asrlib new new-book.*?)```", MANUAL, re.DOTALL)[1]
    subprocess.run(["bash", "-c", f'asrlib() {{ "{sys.executable}" -m asrlib "$@"; }}\n{step}'], check=False)
    monkeypatch.chdir("new-book")
    assert main(["chapter", "my-study", "-p", "model", str(model)]) == 0
    notebook = (tmp_path / "new-book" / "chapters" / "my-study.ipynb").read_text(encoding="utf-8")
    assert "# Mine" in notebook
    assert "Over 4 cycles" in notebook
    assert not paths.user_store().exists()


def test_a_new_copy_pins_asrlib_and_has_what_the_manual_uses(tmp_path):
    copy = new_book(tmp_path / "copy")
    assert origin.requirement() in (copy / "requirements.txt").read_text().splitlines()
    assert "-r requirements.txt" in (copy / "environment.yml").read_text()
    for target in set(re.findall(r"\bmake (\w+)`", MANUAL)):
        assert f"\n{target}:" in (copy / "Makefile").read_text()
    for file in ("constraints.txt", "book/full-scale.yml", ".github/workflows/book.yml", "chapters/results-gpt2.ipynb"):
        assert (copy / file).is_file()


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://me:secret@example.org/lab/asrlib.git", "https://example.org/lab/asrlib.git"),
        ("git@example.org:lab/asrlib.git", "ssh://git@example.org/lab/asrlib.git"),
    ],
)
def test_a_checkout_is_pinned_where_its_commit_can_be_had(tmp_path, remote, url):
    assert origin.of_checkout(tmp_path) is None
    (tmp_path / "file").touch()
    for command in (["init"], ["add", "."], ["commit", "-m", "Begin"], ["remote", "add", "origin", remote]):
        git(tmp_path, *command)
    commit = git(tmp_path, "rev-parse", "HEAD").decode().strip()
    assert origin.of_checkout(tmp_path) == f"asrlib @ git+file://localhost{tmp_path}@{commit}"
    git(tmp_path, "update-ref", "refs/remotes/origin/main", commit)
    assert origin.of_checkout(tmp_path) == f"asrlib @ git+{url}@{commit}"
    (tmp_path / "file").write_text("edited")
    assert origin.of_checkout(tmp_path).endswith("not committed")


def test_an_installation_from_a_repository_is_pinned_by_what_pip_recorded(tmp_path, monkeypatch):
    recorded = {"url": "https://example.org/asrlib", "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(recorded))
    monkeypatch.setattr(origin, "_ROOT", tmp_path)
    monkeypatch.setattr(origin.metadata, "distribution", lambda _: PathDistribution(tmp_path))
    assert origin.requirement() == "asrlib @ git+https://example.org/asrlib@abc123"


def test_the_conda_steps_write_the_notebooks_for_papermill():
    assert "asrlib chapter --generate" in re.search(r"```sh\nmicromamba create.*?```", MANUAL, re.DOTALL)[0]
