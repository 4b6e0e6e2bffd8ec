"""Streams the lines of a corpus, from local files or from a data set on the hub."""

import glob
import json
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import datasets
import pyarrow.parquet as pq
from datasets.io.parquet import ParquetDatasetReader
from datasets.io.text import TextDatasetReader

from asrlib.errors import UserError, first_line

_KINDS = (".txt", ".jsonl", ".parquet")
_BATCH_CHARACTERS = 1_000_000
# A row of a text file is a line, but elsewhere it may be a whole book.
_LINES_AT_ONCE, _DOCUMENTS_AT_ONCE = 4096, 32

log = logging.getLogger(__name__)


def line_batches(
    corpus: Sequence[str], *, column: str = "text", config: str | None = None, split: str = "train"
) -> Iterator[list[str]]:
    """The corpus's non-empty lines in order, about a megabyte at a time."""
    sources = sources_of(corpus)
    batch: list[str] = []
    size = 0
    for source in sources:
        for document in _documents(source, column, config, split):
            for line in filter(None, document.replace("\r", "\n").split("\n")):
                batch.append(line)
                size += len(line)
                if size >= _BATCH_CHARACTERS:
                    yield batch
                    batch, size = [], 0
    yield batch


def sources_of(corpus: Sequence[str]) -> list[Path | str]:
    return [source for name in corpus for source in _sources(name)]


def _is_ranking(path: Path) -> bool:
    """Whether the miner wrote it."""
    with suppress(OSError, ValueError), path.open("rb") as file:  # a faulty file is named when it is read
        names = pq.read_schema(file).names if _kind(path) == ".parquet" else file.readline(200).decode().split(",")
        if {"pattern", "token1", "pmi"} <= set(names):
            log.warning(f"{path} is a ranking, and is not read as part of the corpus.")
            return True
    return False


def _is_hidden(name: str) -> bool:
    """Such as `.ipynb_checkpoints`, which holds copies, or what macOS adds to an archive."""
    return name.startswith(".") or name == "__MACOSX"


def _kind(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix if suffix in _KINDS else None


def _sources(name: str) -> Sequence[Path | str]:
    """The files that a name stands for, or the name itself if it is a hub data set's."""
    path = Path(name).expanduser()
    kinds = "a .txt, .jsonl or .parquet file (the first two may be gzipped)"
    if path.is_dir():
        shown = (file for file in path.rglob("*") if not any(map(_is_hidden, file.relative_to(path).parts)))
        if files := sorted(file for file in shown if _kind(file) and file.is_file() and not _is_ranking(file)):
            return files
        raise UserError(f"The folder {name} does not hold {kinds}.")
    if path.exists():
        if not _kind(path):
            raise UserError(f"{name} is not {kinds}.")
        return [path]
    if _kind(path) or path.is_absolute() or name.startswith("."):
        raise UserError(f"There is no file {name!r}.")
    return [name]


def _documents(source: Path | str, column: str, config: str | None, split: str) -> Iterator[str]:
    if isinstance(source, Path) and not source.stat().st_size:
        return
    try:
        kind = _kind(source) if isinstance(source, Path) else None
        rows = _open(source, config, split).with_format("arrow")
        for table in rows.iter(_LINES_AT_ONCE if kind == ".txt" else _DOCUMENTS_AT_ONCE):
            if kind == ".txt":
                yield from table["text"].to_pylist()
            elif kind == ".jsonl":
                records = (json.loads(line) for line in table["text"].to_pylist() if line.strip())
                yield from (_text(record[_column(source, record, column)], source) for record in records)
            else:
                values = table[_column(source, table.column_names, column)].to_pylist()
                yield from (_text(value, source) for value in values)
    except UserError:
        raise
    except UnicodeDecodeError as error:
        raise UserError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise UserError(
            f"{source} must hold one JSON object a line, and {error.doc[:40]!r} is none ({error.msg})."
        ) from error
    except Exception as error:  # the readers behind `datasets` share no base class
        what = "file" if isinstance(source, Path) else "hub data set (there is no file of that name)"
        raise UserError(f"Cannot read {source} as a {what}: {first_line(error)}") from error


def _column(source: Path | str, names: Collection[str], wanted: str) -> str:
    matches = [name for name in names if name.lower() == wanted.lower()]
    if len(matches) != 1:
        raise UserError(
            f"{source} needs one column {wanted!r} but has {', '.join(names)}. Name the right one with `--column`."
        )
    return matches[0]


def _text(value: object, source: Path | str) -> str:
    if not isinstance(value, str | None):
        raise UserError(f"The text column of {source} holds {type(value).__name__}, not text.")
    return value or ""


def _open(source: Path | str, config: str | None, split: str) -> datasets.IterableDataset:
    if isinstance(source, str):
        return datasets.load_dataset(source, config, split=split, streaming=True)
    file = glob.escape(str(source.absolute()))
    if _kind(source) == ".parquet":
        return ParquetDatasetReader(file, streaming=True).read()
    # JSON Lines are read as text too, because Arrow's JSON reader gives up on a record as long as a novel.
    return TextDatasetReader(file, streaming=True, encoding="utf-8-sig").read()
