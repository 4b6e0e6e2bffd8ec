"""The columns that a user names."""

import pandas as pd

from asrlib.errors import UserError


def column_named(table: pd.DataFrame, wanted: str, name: str) -> int | None:
    """Its place, whatever its letter case."""
    found = [
        index for index, column in enumerate(table.columns) if str(column).strip().lower() == wanted.strip().lower()
    ]
    if len(found) > 1:
        raise UserError(f"{name} has more than one column named {wanted!r}.")
    return found[0] if found else None


def column_names(option: str, given: object) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    names = [given] * bool(given) if isinstance(given, str | None) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) and name.strip() for name in names):
        raise UserError(f"{option} must be the name of a column, or a list of names, not {given!r}.")
    if len({name.lower() for name in names}) < len(names):
        raise UserError(f"{option} names a column twice: {', '.join(names)}.")
    return tuple(names)
