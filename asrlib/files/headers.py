"""Finds a table's header among the rows at the top of a file."""

from collections.abc import Collection, Sequence

import regex

TOP_ROWS = 50  # how far down it is looked for
USUAL_TITLE_ROWS = 3
NUMBER = regex.compile(r"-?\d+(?:[.,]\d+)?")

Row = Sequence[str]


class Names:
    """The columns that a reader looks for, in any letter case."""

    def __init__(self, required: Collection[str], optional: Collection[str]) -> None:
        self.required = {name.strip().lower() for name in required}
        self.known = self.required | {name.lower() for name in optional}

    def places(self, row: Row) -> list[int]:
        return [place for place, cell in enumerate(row) if cell.lower() in self.known]

    def fit(self, row: Row) -> int:
        """How many of them the row names, or 0 if it lacks a required one."""
        names = {cell.lower() for cell in row}
        return len(self.known & names) if self.required <= names else 0

    def header_row(self, rows: Sequence[Row]) -> int | None:
        """The first that fits, unless it is narrower than the best, as a title is."""
        best = max(rows, key=lambda row: (self.fit(row), filled(row)), default=[])
        return next((at for at, row in enumerate(rows) if self.fit(row) and filled(row) >= filled(best)), None)

    def may_be_data(self, rows: Sequence[Row], start: int) -> bool:
        """Whether the supposed header could be a row of words, one of which happens to be a column's name."""
        header, (place, *others) = rows[start], self.places(rows[start])
        above, below = (
            [row for row in part if any(row[place : place + 1])] for part in (rows[:start], rows[start + 1 :])
        )
        if others or not above or all(" " in row[place] for row in below):
            return False
        if filled(header) == 1:
            is_set_apart = len(above) == 1 and not any(rows[start - 1])
            return len(above) > USUAL_TITLE_ROWS or not (is_set_apart or all(" " in row[place] for row in above))
        labels = {(at, cell) for at, cell in enumerate(header) if cell and at != place}
        recur = any(labels & set(enumerate(row)) for row in (*above, *below) if row != header)
        alike = [row for row in above if filled(row) >= filled(header) and " " not in row[place]]
        return recur or len(alike) > 1 or any(NUMBER.fullmatch(cell) for _, cell in labels)


def filled(row: Row) -> int:
    return sum(map(bool, row))
