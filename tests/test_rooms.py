import subprocess
import sys

import pytest

from asrlib.files import paths


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import asrlib", "torch pandas"),
        ("import asrlib.cli; asrlib.cli._parser().format_help()", "torch pandas"),
        (
            "import asrlib.stimuli.trigrams.miner, asrlib.analysis.effects, studies.npi_items",
            "torch altair",
        ),
        ("import asrlib.build.book, studies.counterparts, studies.npi", "torch"),
        ("import asrlib; asrlib.run_priming('openai-community/gpt2', cycles=2)", "torch"),
    ],
)
def test_rooms_load_only_what_they_need(program, unwanted):
    check = f"{program}\nimport sys; print(*[name for name in {unwanted.split()} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "\n"


def test_imports_follow_the_contracts_in_pyproject():
    program = "from importlinter.cli import lint_imports_command; lint_imports_command(['--no-cache'])"
    result = subprocess.run([sys.executable, "-c", program], cwd=paths.installed_book(), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
