"""`asrlib verify` and `asrlib vouch`."""

from __future__ import annotations

import argparse
import logging
import secrets
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from asrlib.cli.options import DEVICE_HELP, Command
from asrlib.errors import UserError, whole_number
from asrlib.files import own_studies, paths

_FOLDER_HELP = "the folder of a model that has moved, or was scored on another machine; may be repeated"
_COMMAND_HELP = "to check the run of your own file, the command that scored it: words FILE --model MODEL ..."

log = logging.getLogger("asrlib")


def declare(command: Command) -> None:
    add = command("verify", verify, "Check the published runs against their checksums and the models.")
    add("--store", type=Path, metavar="DIR", default=None, help="another store to check")
    add("--seed", type=int, metavar="K", default=None, help="chooses the sample (default: a new one each time)")
    add("--device", default="auto", help=DEVICE_HELP)
    add("--model", dest="folders", action="append", type=Path, default=[], metavar="DIR", help=_FOLDER_HELP)
    add("command", nargs=argparse.REMAINDER, default=[], help=_COMMAND_HELP)

    add = command("vouch", vouch, "Keep a table although its code was edited, because the edit changed nothing.")
    add("name", metavar="NAME", help="as kept_table is given it")
    add("--store", type=Path, metavar="DIR", default=None, help="in place of your own store")


def verify(store: Path | None, seed: int | None, device: str, folders: list[Path], command: list[str]) -> None:
    import pandas as pd

    from asrlib.files.outputs import write_table
    from asrlib.stimuli.streams import MAX_SEED
    from asrlib.store import verification

    import_module("asrlib.experiments.kinds")
    own_studies.import_all()
    seed = secrets.randbelow(10**6) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    log.info(f"Sampling with --seed {seed}.")
    if command:
        experiments = _experiments(command, store, device)
        results: Iterable[verification.Check] = chain.from_iterable(
            verification.verify_experiment(each, seed) for each in experiments
        )
    else:
        results = verification.verify(store or paths.published_store(), seed, device, folders)
    checks = []
    for check in results:
        log.info(f"{check.outcome}: {check.run}")
        checks.append(check)
    write_table(pd.DataFrame(checks), None)
    ok, failed, unchecked = (sum(check.outcome == kind for check in checks) for kind in ("ok", "failed", "not checked"))
    summary = f"{ok} ok, {failed} failed, {unchecked} not checked."
    if failed or not ok:
        raise UserError(f"The stored scores are not confirmed: {summary}")
    log.info(summary)


def _experiments(command: list[str], store: Path | None, device: str) -> list[Callable[[], object]]:
    """The command, once for each of its models."""
    from asrlib.cli import _parser

    options: dict[str, Any] = {"store": store, "device": device} | vars(_parser().parse_args(command))
    if "models" not in options:
        raise UserError(f"`asrlib {command[0]}` keeps no scores, so there is nothing to verify.")
    run = options.pop("run")
    return [partial(run, **options | {"models": [model], "out": None}) for model in options["models"]]


def vouch(name: str, store: Path | None) -> None:
    from asrlib.store import stamps

    tables = stamps.vouch(name, store)
    log.info(f"The code as it is now stands for {len(tables)} of the tables named {name}.")
