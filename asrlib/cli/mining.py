"""`asrlib mine`."""

from __future__ import annotations

from typing import Any

from asrlib.cli.options import (
    MODEL_HELP,
    OUT_HELP,
    Command,
)
from asrlib.errors import UserError


def declare(command: Command) -> None:
    add = command("mine", mine, "Rank a corpus's AAB, ABA and ABB tri-grams by PMI.")
    add("corpus", nargs="+", metavar="CORPUS", help=".txt, .jsonl(.gz) or .parquet files, a folder or a hub data set")
    add(
        "--model",
        dest="models",
        action="append",
        required=True,
        metavar="MODEL",
        help=f"whose tokenizer to use: {MODEL_HELP}",
    )
    add("--min-count", type=int, metavar="N", help="leave out rarer tri-grams (default: 20)")
    add("--max-tokens", type=int, metavar="N", help="stop after so many tokens (default: read everything)")
    add("--pause", metavar="TOKEN", help="leave out tri-grams that hold this token (default: .)")
    add("--column", default="text", help="the column that holds the text (default: text)")
    add("--config", default=None, help="the configuration of a hub data set")
    add("--split", default="train", help="the split of a hub data set (default: train)")
    add("--out", metavar="FILE", default=None, help=OUT_HELP)


def mine(
    corpus: list[str], models: list[str], out: str | None, column: str, config: str | None, split: str, **options: Any
) -> None:
    from asrlib.files.outputs import check_destination, write_table
    from asrlib.stimuli.trigrams import miner
    from asrlib.stimuli.trigrams.corpus import line_batches, sources_of
    from asrlib.subjects.checkpoint import name_checkpoint
    from asrlib.subjects.loading import load_tokenizer

    if len(models) > 1:
        raise UserError("A ranking is for one tokenizer. Give --model once.")
    check_destination(out, sources_of(corpus))
    lines = line_batches(corpus, column=column, config=config, split=split)
    write_table(miner.mine(lines, load_tokenizer(name_checkpoint(models[0])), **options), out)
