"""The columns that a user names."""

from collections.abc import Mapping

import pandas as pd

from asrlib.errors import UserError


def column_named(table: pd.DataFrame, wanted: str, name: str) -> int | None:
    """Its place: that of the very name, or else of the name in another letter case."""
    wanted, columns = wanted.strip(), [str(column).strip() for column in table.columns]
    exact = [place for place, column in enumerate(columns) if column == wanted]
    found = exact or [place for place, column in enumerate(columns) if column.lower() == wanted.lower()]
    if len(found) > 1:
        raise UserError(f"{name} has more than one column named {wanted!r}.")
    return found[0] if found else None


def column_names(option: str, given: object) -> tuple[str, ...]:
    """One name or several, as a tuple."""
    if isinstance(given, str | None):
        return column_names(option, [given] if given else [])
    if not isinstance(given, list | tuple) or not all(isinstance(name, str) and name.strip() for name in given):
        raise UserError(f"{option} must be the name of a column, or a list of names, not {given!r}.")
    if len({name.lower() for name in given}) < len(given):
        raise UserError(f"{option} names a column twice: {', '.join(given)}.")
    return tuple(given)


def column_values(option: str, given: object) -> dict[str, tuple[str, ...]]:
    """Names of columns, each with one value or several, as text."""
    if given is None:
        return {}
    if isinstance(given, Mapping) and all(isinstance(name, str) and name.strip() for name in given):
        lists = {name: list(each) if pd.api.types.is_list_like(each) else [each] for name, each in given.items()}
        if all(values and all(map(pd.api.types.is_scalar, values)) for values in lists.values()):
            return {name: tuple("" if pd.isna(each) else str(each) for each in lists[name]) for name in lists}
    raise UserError(f"{option} must give each column a value or a list of values, as {{'roi': '?'}}, not {given!r}.")
