"""What each row of a table of primes and probes stands for. Where its keys cannot say, the table is refused."""

from collections.abc import Iterable, Sequence

import pandas as pd

from asrlib.analysis.normalization import LOG_PROBABILITIES
from asrlib.errors import UserError, require_columns

CELL = ["cycle", "prime", "probe"]
SAME_BITS = 0.005  # two values for one input differ by less

_TRIGRAM = ["token1", "token2", "token3", "probe_place"]
_TRIGRAM_PRIMES = ["primes", "prime_places"]
_OF_TRIGRAMS = {*_TRIGRAM, *_TRIGRAM_PRIMES, *LOG_PROBABILITIES, "shares_token", "probe_text", "primes_text"}
_OF_WORDS = {"string", "string_number", "position", "word", "log2_p_primed", "log2_p_unprimed"}
_ONE_RUN = "Give one run at a time, or tell the runs apart in a column named model."


def has_row_a_probe(scores: pd.DataFrame) -> bool:
    """As `run_priming` gives it. `run_grammar` gives a row a word."""
    return not _OF_TRIGRAMS.isdisjoint(scores.columns)


def labelled(scores: pd.DataFrame, values: Sequence[str]) -> pd.DataFrame:
    """The table with its groups as categories of text, once every row is seen to have its labels and its values."""
    require_columns(scores, [*CELL, *values], "run_priming or run_grammar")
    if scores.empty:
        raise UserError("The scores have no rows.")
    if scores.index.is_unique and pd.api.types.is_integer_dtype(scores.index):
        scores = scores.sort_index()  # so that groups are in the order of their file, however the rows were sorted
    labels = scores.columns.intersection(["model", *CELL, "string_number", "position"])
    scores = of_one_type(scores, labels)
    for column in labels:
        if scores[column].isna().any():
            raise UserError(
                f"Some rows have no {column}. pandas reads names such as NA and null as missing, unless read_csv is "
                "given keep_default_na=False."
            )
    for column in values:
        if not pd.api.types.is_numeric_dtype(scores[column]) or scores[column].isna().any():
            raise UserError(f"The column {column} must hold a number in every row.")
    groups = {role: scores[role].astype("category").cat.rename_categories(str) for role in ("prime", "probe")}
    names = pd.Series(groups["prime"].cat.categories.union(groups["probe"].cat.categories))
    read_as = pd.to_numeric(names, errors="coerce").astype(object).fillna(names.str.lower())
    if scores["prime"].dtype != scores["probe"].dtype and read_as.duplicated().any():
        raise UserError("The groups' names were converted in one of prime and probe. Give read_csv dtype=str for both.")
    return scores.assign(**groups).reset_index(drop=True)


def of_one_type(table: pd.DataFrame, labels: Iterable[str]) -> pd.DataFrame:
    """Where a fresh table was joined with one from a file, 1 and "1" are one label."""
    return table.astype({name: "str" for name in labels if table[name].dtype == object})


def numbered(run: pd.DataFrame, value: str) -> pd.DataFrame:
    """One run with a `string_number` for each probe, once it is seen to be one run, alike after all its primes."""
    within = list(run.columns.intersection(["position"]))
    if "string_number" in run:
        repeated = run.duplicated([*CELL, "string_number", *within])
        if repeated.any() and not within:
            raise UserError("The scores have a row a word, and need their column position to be told from two runs.")
        _refuse_runs(run, repeated)
    elif has_row_a_probe(run):
        if not {*_TRIGRAM, *_TRIGRAM_PRIMES} <= set(run.columns):
            _check_order(run)
        run = _numbered_by(run, list(run.columns.intersection(_TRIGRAM)), [], value)
        sequences = run.drop_duplicates(["cycle", "prime", *run.columns.intersection(_TRIGRAM_PRIMES)])
        _refuse_runs(run, sequences.duplicated(["cycle", "prime"]))
    elif "string" in run and (within or not run.duplicated([*CELL, "string"]).any()):
        _check_order(run)
        run = _numbered_by(run, ["string"], within, value)
    else:
        raise UserError(
            "The scores do not say which rows make up a probe. Keep string_number and position of run_grammar, "
            "or the columns of run_priming."
        )
    _check_balance(run, ["string_number", *within])
    return run


def lengths(run: pd.DataFrame) -> pd.Series:
    """The number of words in each row's probe."""
    if has_row_a_probe(run):
        return pd.Series(3, run.index)
    require_columns(run, ["string"], "run_grammar")
    return run["string"].fillna("").astype(str).str.count(" ") + 1


def check_positions(run: pd.DataFrame) -> None:
    """Where one string is set against another, a word that only one of them has lost would count as a lead."""
    if "position" not in run:
        return
    length = lengths(run)
    strings = length[~run.duplicated([*CELL, "string_number"])].value_counts()
    if (lacking := run.groupby([length, "position"])["cycle"].transform("size") < length.map(strings)).any():
        raise UserError(
            f"Some strings of {length[lacking.idxmax()]} words lack word {run['position'][lacking.idxmax()]}, which "
            "others have. Leave out whole strings, or the same positions of all."
        )


def _numbered_by(run: pd.DataFrame, text: list[str], within: list[str], value: str) -> pd.DataFrame:
    """A probe may come twice in a cell, and then has the same values."""
    texts = run.groupby(text, dropna=False, sort=False).ngroup() if text else pd.Series(0, run.index)
    alike = run[value].groupby([texts, *(run[column] for column in (*CELL, *within))], sort=False)
    if text and alike.ngroups < len(run):
        _refuse_runs(run, alike.transform("max") - alike.transform("min") > SAME_BITS)
    return run.assign(string_number=texts * len(run) + alike.cumcount())


def _check_order(run: pd.DataFrame) -> None:
    """Where keys are missing, only the order of the rows can show that a cell is there once."""
    begins = (run[CELL] != run[CELL].shift()).any(axis=1)
    _refuse_runs(run, begins & run.duplicated(CELL), "The table lacks some of its columns, so its order counts. ")


def _refuse_runs(run: pd.DataFrame, repeated: pd.Series, or_else: str = "") -> None:
    if repeated.any():
        cycle = run.loc[repeated.idxmax(), "cycle"]
        others = run.columns.difference([*CELL, *_OF_TRIGRAMS, *_OF_WORDS, "log2_ratio"], sort=False)
        levels = run.loc[run["cycle"] == cycle, others].astype(str).nunique()
        column = f", which the column {levels[levels > 1].idxmin()} may tell apart" if (levels > 1).any() else ""
        raise UserError(f"{or_else}Cycle {cycle} seems to be there from more than one run{column}. {_ONE_RUN}")


def _check_balance(run: pd.DataFrame, key: list[str]) -> None:
    """Or else a probe's own probability would not cancel."""
    if (uneven := run.groupby(["cycle", "probe", *key], sort=False).size() < run["prime"].nunique()).any():
        cycle, probe, *_ = uneven.idxmax()
        raise UserError(
            f"In cycle {cycle}, the rows of the probes {probe} are not the same after every group of primes. Leave a "
            "probe or a word out after all primes or after none."
        )
