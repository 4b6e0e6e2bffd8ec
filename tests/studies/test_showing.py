"""Tables and charts of the statistics, as the chapters on a reader's own design show them."""

import re

import pandas as pd
import pytest

import asrlib
from asrlib.publish import plots
from asrlib.publish.page import figure, table
from studies.tidy_tables import written

FRAME = pd.DataFrame({"bits": [3.0, 1.0, 2.0]})
SCORES = pd.DataFrame(
    [(item, kind, item * (kind == "ambiguous")) for item in (1, 2, 3) for kind in ("plain", "ambiguous")],
    columns=["item", "condition", "surprisal_bits"],
)


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (FRAME, []),
        (FRAME.sort_values("bits"), []),
        (FRAME.style, []),
        (FRAME.rename_axis("seed"), ["0", "1", "2"]),
        (FRAME.set_axis([1, 2, 4]), ["1", "2", "4"]),
        (FRAME.set_axis([*"abc"]), ["a", "b", "c"]),
    ],
)
def test_a_table_shows_its_index_unless_pandas_made_it(content, labels):
    assert re.findall(r"row_heading[^>]*>([^<]*)", table("Table A", "Bits.", content).data) == labels


@pytest.mark.parametrize(
    ("scores", "direction", "bits"),
    [(SCORES, "ambiguous − plain", "2.00 ± 2.48"), (SCORES[::-1], "plain − ambiguous", "−2.00 ± 2.48")],
)
def test_a_contrast_is_shown_with_its_direction(scores, direction, bits):
    contrasts = asrlib.contrasts(scores)
    assert written(contrasts)["bits"].to_dict() == {("condition", direction): bits}
    assert f">{direction}</tspan>" in figure("Figure A", "Bits.", plots.terms(contrasts)).data


def test_a_term_of_one_training_language_is_shown_with_its_primes():
    rows = [(prime, "word against foil", 0.75, 0.5, 1.0, 8) for prime in ("short", "long")]
    choices = pd.DataFrame(rows, columns=["prime", "term", "share", "low", "high", "n"])
    assert written(choices).at[("long", "word against foil"), "share"] == "75 ± 25%"
    drawn = figure("Figure A", "Shares.", plots.terms(choices)).data
    assert all(f">{text}</" in drawn for text in ("after short", "after long", "share of choices"))
