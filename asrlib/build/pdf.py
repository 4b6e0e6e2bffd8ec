"""Prints the book as one PDF, through a browser."""

import os
import shutil
import subprocess
from pathlib import Path

from asrlib.build.book import built_pages, only_build
from asrlib.errors import UserError
from asrlib.files import paths

_BROWSERS = ("google-chrome", "chromium", "chromium-browser", "chrome")


def find_browser() -> str | None:
    """The one that ASRLIB_BROWSER names, or else one on the PATH or where macOS and Windows install it."""
    if chosen := os.environ.get("ASRLIB_BROWSER"):
        return shutil.which(chosen)
    on_macos = [
        f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Google Chrome", "Chromium", "Microsoft Edge")
    ]
    folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    programs = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
    on_windows = [str(Path(folder, program)) for folder in folders for program in programs]
    return next(filter(None, map(shutil.which, [*_BROWSERS, *on_macos, *on_windows])), None)


def build_pdf() -> Path:
    """Print the chapters, as they were last executed, to `_build/book.pdf`."""
    if not (browser := find_browser()):
        raise UserError(
            "The PDF is printed by Chromium, Chrome or Edge, and none was found. Set ASRLIB_BROWSER to its path."
        )
    with only_build(), built_pages("singlehtml") as pages:
        quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        as_root = ["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []  # or Chromium will not start
        printing = ["--no-pdf-header-footer", "--generate-pdf-document-outline", f"--print-to-pdf={pages / 'book.pdf'}"]
        command = [browser, "--headless", f"--user-data-dir={pages / 'profile'}", *quiet, *as_root, *printing]
        result = subprocess.run([*command, _printable(pages).as_uri()], capture_output=True, text=True, check=False)
        if not (pages / "book.pdf").is_file():
            raise UserError(f"{browser} printed no PDF:\n{result.stderr.strip()}")
        return (pages / "book.pdf").replace(paths.editable_book() / "_build" / "book.pdf")


def _printable(pages: Path) -> Path:
    """The book's single page, moved to the top folder. Sphinx writes its links from there, wherever it puts it."""
    page = max(pages.rglob("*.html"), key=lambda path: path.stat().st_size)
    html = page.read_text(encoding="utf-8").replace(f'href="{page.relative_to(pages).as_posix()}#', 'href="#')
    (pages / "printable.html").write_text(html, encoding="utf-8")
    return pages / "printable.html"
