"""The `asrlib` command. Tables go to standard output, and everything else to standard error.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Sequence

from asrlib.cli import books, cycles, mining, stores, texts
from asrlib.errors import UserError

log = logging.getLogger("asrlib")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="asrlib", description="Do language models pick up AAB, ABA and ABB rules?")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable[..., None], summary: str) -> Callable[..., object]:
        # An option that is not given is left out, so that its default stands once, in the library.
        sub = choices.add_parser(name, help=summary, description=summary, argument_default=argparse.SUPPRESS)
        sub.set_defaults(run=run)
        return sub.add_argument

    for module in (cycles, texts, mining, books, stores):
        module.declare(command)
    return parser


class _EachWarningOnce(logging.Filter):
    """A file that is scored by several models is read as often."""

    def __init__(self) -> None:
        self.given: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        repeated = record.levelno >= logging.WARNING and record.getMessage() in self.given
        self.given.add(record.getMessage())
        return not repeated


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    log.handlers = [logging.StreamHandler()]
    log.handlers[0].addFilter(_EachWarningOnce())
    log.setLevel(logging.INFO)
    try:
        options.pop("run")(**options)
    except BrokenPipeError:  # as in `asrlib priming | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print(f"asrlib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nasrlib: Stopped. What was finished is stored, and the same command goes on from it.", file=sys.stderr)
        return 130
    return 0
