import math

import pytest

from asrlib.analysis.intervals import Interval
from studies import prose, verdicts

UP, DOWN, WIDE, FLAT = Interval(0.5, 0.1, 9), Interval(-0.5, 0.1, 9), Interval(0.1, 0.4, 9), Interval(0, 0.002, 9)


@pytest.mark.parametrize(
    ("interval", "words"),
    [
        (UP, "towards the primed pattern (0.50 ± 0.10 bits, 9 cycles)"),
        (DOWN, "away from the primed pattern (−0.50"),
        (WIDE, "too wide to decide"),
        (FLAT, "no shift to speak of (0.000 ± 0.002"),
        (Interval(3, math.nan, 1), "too few cycles"),
        (Interval(math.nan, math.nan, 0), "was not measured"),
    ],
)
def test_the_words_for_a_shift_follow_the_interval(interval, words):
    assert words in verdicts.shift(interval)


@pytest.mark.parametrize("overall", [UP, DOWN, WIDE, FLAT])
@pytest.mark.parametrize("contrast", [UP, DOWN, WIDE, FLAT])
def test_more_than_copying_is_claimed_only_where_aab_against_abb_holds(overall, contrast):
    sentence = verdicts.rule({"overall": overall, "AAB against ABB": contrast})
    assert ("more than a habit" in sentence) == (overall is contrast is UP)


def test_a_small_difference_that_excludes_zero_is_measurable():
    assert prose.compared(Interval(0.07, 0.01, 9)) == "only 0.07 ± 0.01 bits more surprising"
    assert prose.compared(Interval(-0.01, 0.05, 9)).startswith("not measurably less")
