"""`asrlib verify`."""

from __future__ import annotations

import logging
import secrets
from importlib import import_module
from pathlib import Path

from asrlib.cli.options import (
    DEVICE_HELP,
    Command,
)
from asrlib.errors import UserError, whole_number
from asrlib.files import own_studies

log = logging.getLogger("asrlib")


def declare(command: Command) -> None:
    add = command("verify", verify, "Check the published runs against their checksums and the models.")
    add("--store", type=Path, metavar="DIR", default=None, help="another store to check")
    add("--seed", type=int, metavar="K", default=None, help="chooses the sample (default: a new one each time)")
    add("--device", default="auto", help=DEVICE_HELP)


def verify(store: Path | None, seed: int | None, device: str) -> None:
    import pandas as pd

    from asrlib.files.outputs import write_table
    from asrlib.files.paths import published_store
    from asrlib.stimuli.streams import MAX_SEED
    from asrlib.store import verification

    import_module("asrlib.experiments.kinds")
    own_studies.import_all()
    seed = secrets.randbelow(10**6) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    log.info(f"Sampling with --seed {seed}.")
    checks = []
    for check in verification.verify(store or published_store(), seed, device):
        log.info(f"{check.outcome}: {check.run}")
        checks.append(check)
    write_table(pd.DataFrame(checks), None)
    ok, failed, unchecked = (sum(check.outcome == kind for check in checks) for kind in ("ok", "failed", "not checked"))
    summary = f"{ok} ok, {failed} failed, {unchecked} not checked."
    if failed or not ok:
        raise UserError(f"The stored scores are not confirmed: {summary}")
    log.info(summary)
