import os
import subprocess
import sys
import zipfile

from asrlib.build import origin
from asrlib.files import paths

PROGRAM = """
import asrlib
from asrlib.cli import main
from studies import npi_items

assert "asrlib_book" in npi_items.__file__
print(len(npi_items.own_sentences()), len(asrlib.run_grammar("openai-community/gpt2", "marcus-1", 16, 2026)))
assert main(["new", "copy"]) == 0
"""


def test_a_wheel_carries_the_studies_the_grammars_and_the_scores(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(command, cwd=paths.installed_book(), check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment).split() == [
        b"1200",
        b"384",
    ]
    assert not paths.user_store().exists()
    if built_from := origin.of_checkout(paths.installed_book()):
        assert built_from in (tmp_path / "copy" / "requirements.txt").read_text()
    for file in [
        "site/asrlib/build/static/charts.js",
        "site/asrlib/build/template.py.txt",
        "copy/notebooks/studies/outside.sha256",
        "copy/Makefile",
    ]:
        assert (tmp_path / file).is_file()
