"""The options that commands share."""

from collections.abc import Callable
from typing import Any

Add = Callable[..., object]  # adds an option to one command
Command = Callable[[str, Callable[..., None], str], Add]  # declares a command by its name, function and summary

MODEL_HELP = "a Hugging Face hub name or a folder"
OUT_HELP = "a .csv, .xlsx or .parquet file (default: CSV on standard output)"
DEVICE_HELP = (
    "cpu, cuda:1, mps, ..., or split, over all GPUs (default: a GPU if one can run the model, or else the CPU)"
)


def add_scoring_options(add: Add) -> None:
    add(
        "--model",
        dest="models",
        action="append",
        required=True,
        metavar="MODEL",
        help=f"{MODEL_HELP}; may be repeated",
    )
    add("--revision", metavar="REF", help="a branch, tag or commit on the hub (default: main)")
    add("--dtype", help="float32 (default), bfloat16 or float16")
    add("--padding", metavar="TEXT", help="what XLNet reads before each input (default: nothing)")
    add("--device", help=DEVICE_HELP)
    add("--store", metavar="DIR", help="where new scores are kept (default: $ASRLIB_STORE or your data folder)")
    add("--out", metavar="FILE", default=None, help=OUT_HELP)


def add_cycle_options(add: Add) -> None:
    add("--cycles", type=int, metavar="N", help="how often the stimuli are drawn (default: 32)")
    add("--seed", type=int, metavar="K", help="chooses the stimuli (default: 0)")
    add("--scheduler", metavar="ADDRESS", help="spread the cycles over the workers of this Dask scheduler")
    add_scoring_options(add)


def subjects(models: list[str]) -> Any:
    """One model alone gives a table without the column `model`."""
    return models if len(models) > 1 else models[0]
