import subprocess
import sys
from pathlib import Path


def test_everything_runs_on_the_pretend_accelerator():
    """In a process of its own, because torch cannot forget a device."""
    checks = Path(__file__).parent / "pretend" / "checks.py"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", checks]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
