"""Recognizes a copy of the book whose chapters and studies import names that this asrlib does not have."""

from pathlib import Path

from asrlib.errors import UserError

VERSION_FILE = "asrlib-version.txt"
_COMMITS = {"0.2": "2329d40", "0.3": "4bdcd44"}


def release_of(copy: Path) -> str | None:
    """The release that made the copy, if that is an older one."""
    recorded, config = copy / VERSION_FILE, copy / "_config.yml"
    if recorded.is_file():
        return next((each for each in _COMMITS if recorded.read_bytes().startswith(f"{each}.".encode())), None)
    return "0.2" if config.is_file() and b"asrlib.publish.sphinx_extension" in config.read_bytes() else None


def refuse(copy: Path) -> None:
    if release := release_of(copy):
        raise UserError(
            f"The copy in {copy} was made by asrlib {release}, and its chapters need that release. Install it by its "
            f"commit: in a clone of asrlib, `git checkout {_COMMITS[release]}` and `pip install .`. Or run "
            "`asrlib new FOLDER` and carry over your own chapters and scores, as the manual's page 'Running a chapter' "
            "shows. Scoring and `asrlib verify` still work here."
        )
