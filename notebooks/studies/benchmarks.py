"""The records that the benchmarks leave in `book/benchmarks`, as tables."""

import json
from pathlib import Path

import pandas as pd
from IPython.display import HTML

from asrlib.files import paths
from asrlib.publish.names import model_name
from asrlib.publish.page import notice, table

_FORMATS = {
    **dict.fromkeys(["size", "rows", "words scored", "tokens"], "{:,}"),
    "times as fast": "{:.1f}",
    "time in products": "{:.0%}",
    "GFLOPS": "{:.0f}",
    "share of torch.mm": "{:.0%}",
    "share of fastest": "{:.0%}",
    "share": "{:.0%}",
    "mean difference": "{:.4f}",
    "largest difference": "{:.4f}",
}


def benchmark_rows(name: str) -> pd.DataFrame:
    rows = pd.DataFrame(json.loads(_record(name).read_bytes())["rows"])
    if "model" in rows:
        rows["model"] = rows["model"].map(model_name)
    return rows.set_index(rows.select_dtypes("str").columns.tolist())


def benchmark_table(name: str, label: str, caption: str, columns: list[str] | None = None) -> HTML | None:
    """The benchmark's results with its command and hardware, or a notice if it has no record."""
    try:
        record = json.loads(_record(name).read_bytes())
    except FileNotFoundError:
        notice(f"No run of benchmarks/{name}.py is on record, so there is no figure.")
        return None
    where = f"From “{record['command']}” on {record['hardware']}, with torch {record['versions']['torch']}."
    styled = benchmark_rows(name)[columns or slice(None)].style.format(_FORMATS, precision=2, na_rep="–")
    return table(label, f"{caption} {where}", styled)


def _record(name: str) -> Path:
    return paths.book_root() / "book" / "benchmarks" / f"{name}.json"
