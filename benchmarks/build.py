"""Times `asrlib book --all` in a new copy, for each checkout that is named: python benchmarks/build.py OTHER ."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(checkout: Path) -> tuple[float, float]:
    """Seconds on the clock and of processor time, with an empty store of the user's own."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "ASRLIB_STORE": f"{scratch}/store"}
        asrlib = [sys.executable, "-m", "asrlib"]
        subprocess.run([*asrlib, "new", "copy"], cwd=scratch, env=environment, check=True)
        began, spent = time.perf_counter(), processor_seconds()
        subprocess.run([*asrlib, "book", "--all"], cwd=f"{scratch}/copy", env=environment, check=True)
        return time.perf_counter() - began, processor_seconds() - spent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    for checkout in parser.parse_args().checkouts:
        clock, processor = measure(checkout)
        print(f"{checkout}: {clock:.0f} s, and {processor:.0f} s of processor time", flush=True)
