"""Evaluates SyntaxGym's prediction formulas, such as `(8;%good%) < (8;%bad%)`, with a parser of their own."""

import operator
import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import reduce

import pandas as pd

from asrlib.errors import UserError

_MAX_SYMBOLS = 150  # which also bounds how deep brackets nest
_SYMBOL = re.compile(r"\(\s*(?:\d+|\*)\s*;\s*%[^%]+%\s*\)|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\S")
_NUMBER = re.compile(r"\.?\d")
_REGION = re.compile(r"\(\s*(\d+|\*)\s*;\s*%([^%]+)%\s*\)")
_BRACKETS = {"(": ")", "[": "]"}

# From the loosest binding to the tightest, with the type that each takes. As in SyntaxGym, & and | bind
# alike and go from left to right, and = has a tolerance.
_LEVELS: list[tuple[str, dict[str, Callable[[pd.Series, pd.Series], pd.Series]]]] = [
    ("boolean", {"&": operator.and_, "|": operator.or_}),
    ("Float64", {"<": operator.lt, ">": operator.gt, "=": lambda a, b: (a - b).abs() <= 1e-3 + 1e-5 * b.abs()}),
    ("Float64", {"+": operator.add, "-": operator.sub}),
]


def with_predictions(scores: pd.DataFrame, formulas: Sequence[str], metric: str = "sum") -> pd.DataFrame:
    """The table with `prediction_1`, ...: whether each formula holds for the row's item, or missing."""
    bits = scores["surprisal_bits"] / (scores["surprisal_tokens"] if metric == "mean" else 1)
    if "target" in scores:
        bits = bits.mask(scores["target"] == "", 0)  # a region may be empty in some conditions
    regions = scores.assign(bits=bits).pivot(index="item", columns=["condition", "region"], values="bits")
    outcomes = {
        f"prediction_{number}": _Formula(formula, regions.astype("Float64")).evaluate()
        for number, formula in enumerate(formulas, 1)
    }
    return scores.assign(**{name: outcome.reindex(scores["item"]).array for name, outcome in outcomes.items()})


def passes(scores: pd.DataFrame) -> pd.Series:
    """For each item, whether all the predictions hold. It is missing where a missing prediction decides."""
    items = scores.drop_duplicates("item").set_index("item").filter(regex=r"^prediction_\d+$")
    # pandas 3.0's `all` takes a missing value for true.
    return reduce(operator.and_, (items[name] for name in items), pd.Series(True, items.index, "boolean"))


def items_passed(scores: pd.DataFrame) -> str:
    if "prediction_1" not in scores:
        return "The suite makes no prediction."
    passed = passes(scores)
    unknown = f" For {passed.isna().sum()} more, a surprisal that they need is missing." if passed.hasnans else ""
    each = scores.drop_duplicates("item").filter(regex=r"^prediction_\d+$").sum()
    counts = ", ".join(f"{name} holds for {count}" for name, count in each.items())
    singly = f" By itself, {counts}." if len(each) > 1 else ""
    return f"The predictions hold for {passed.sum()} of {len(passed)} items.{unknown}{singly}"


class _Formula:
    def __init__(self, text: str, regions: pd.DataFrame) -> None:
        self.text, self.regions = text, regions
        self.symbols = deque([*_SYMBOL.findall(text), "its end"])

    def evaluate(self) -> pd.Series:
        if len(self.symbols) > _MAX_SYMBOLS:
            raise self._error(f"it has more than {_MAX_SYMBOLS} symbols")
        value = self._expression(0)
        self._expect("its end")
        if value.dtype != "boolean":
            raise self._error("it compares nothing")
        return value

    def _expression(self, level: int) -> pd.Series:
        if level == len(_LEVELS):
            return self._operand()
        takes, operators = _LEVELS[level]
        left = self._expression(level + 1)
        while self.symbols[0] in operators:
            symbol, right = self.symbols.popleft(), self._expression(level + 1)
            if not left.dtype == right.dtype == takes:
                raise self._error(f"{symbol} needs {'a comparison' if takes == 'boolean' else 'a number'} on each side")
            left = operators[symbol](left, right)
        return left

    def _operand(self) -> pd.Series:
        symbol = self.symbols.popleft()
        if symbol in _BRACKETS:
            value = self._expression(0)
            self._expect(_BRACKETS[symbol])
            return value
        if region := _REGION.fullmatch(symbol):
            number, condition = region.groups()
            columns = [key for key in self.regions if key[0] == condition and number in ("*", key[1])]
            if not columns:
                raise self._error(f"the suite has no {symbol}")
            return self.regions[columns].sum(axis=1, skipna=False).astype("Float64")
        if symbol in "+-" and _NUMBER.match(self.symbols[0]):
            symbol += self.symbols.popleft()
        if _NUMBER.match(symbol.lstrip("+-")):
            return pd.Series(float(symbol), index=self.regions.index, dtype="Float64")
        raise self._error(f"a region or a number is missing at {symbol}")

    def _expect(self, symbol: str) -> None:
        if self.symbols[0] != symbol:
            raise self._error(f"{symbol} was expected at {self.symbols[0]}")
        self.symbols.popleft()

    def _error(self, cause: str) -> UserError:
        return UserError(f"The prediction {self.text[:200]!r} cannot be evaluated: {cause}.")
