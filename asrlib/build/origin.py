"""Where this asrlib came from, as a requirement that installs the same again.

A wheel's build runs this file alone, so it imports only the standard library.
"""

import json
import re
import subprocess
import tomllib
from importlib import metadata
from pathlib import Path

STAMP = Path(__file__).with_name("origin.txt")  # what `of_checkout` gave when the package was built
_ROOT = Path(__file__).resolve().parents[2]


def version() -> str:
    if _is_source():  # whose installed metadata stays behind after a pull
        return tomllib.loads((_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    return metadata.version("asrlib")


def requirement() -> str:
    stamped = STAMP.read_text(encoding="utf-8") if STAMP.is_file() else None
    if _is_source():
        return of_checkout(_ROOT) or stamped or f"asrlib @ {_ROOT.as_uri()}"
    installed = json.loads(metadata.distribution("asrlib").read_text("direct_url.json") or "{}")
    if repository := installed.get("vcs_info"):
        return _pinned(installed["url"], repository["commit_id"])
    return stamped or (f"asrlib @ {installed['url']}" if installed else f"asrlib=={version()}")


def of_checkout(folder: Path) -> str | None:
    """Its commit at its remote `origin`, or in the folder itself while the remote lacks that commit."""
    if not (folder / ".git").exists() or not (commit := git(folder, "rev-parse", "HEAD")):
        return None
    pushed = git(folder, "for-each-ref", "--contains", commit, "refs/remotes/origin")
    source = _as_url(git(folder, "remote", "get-url", "origin") or "", folder) if pushed else folder.as_uri()
    edited = git(folder, "status", "--porcelain", "--untracked-files=no")
    return _pinned(source, commit) + ("  # with changes that were not committed" if edited else "")


def git(folder: Path, *arguments: str) -> str | None:
    """What git prints, or None where it fails or is not installed."""
    try:
        return subprocess.check_output(["git", *arguments], cwd=folder, stderr=subprocess.DEVNULL, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _pinned(url: str, commit: str) -> str:
    return f"asrlib @ git+{url.replace('file:///', 'file://localhost/')}@{commit}"  # pip 23 wants a host


def _as_url(remote: str, checkout: Path) -> str:
    if "://" in remote:
        return re.sub(r"^(https?://)[^/]*@", r"\1", remote)  # without a password or token
    if ssh := re.fullmatch(r"([^/\\:]{2,}):(.+)", remote):
        return f"ssh://{ssh[1]}/{ssh[2]}"
    return (checkout / remote).resolve().as_uri()


def _is_source() -> bool:
    return (_ROOT / "hatch_build.py").is_file() and (_ROOT / "notebooks").is_dir()
