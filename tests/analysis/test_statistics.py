import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from asrlib.analysis.effects import effect_breakdown
from asrlib.analysis.intervals import Interval, t_interval
from asrlib.analysis.normalization import normalize
from asrlib.stimuli.trigrams.patterns import PATTERNS, PROBE_PATTERNS
from studies.calibration import holm
from studies.thesis_statistics import borrow_second_token, cell_statistics, inequalities
from studies.trigram_effects import choice_accuracy, consistency_effect


def scores(second=lambda prime, probe: 0.0, third=lambda prime, probe: 0.0, cycles=3):
    """Two probes a cell, whose tokens gain the given bits from the primes."""
    rows = [
        (cycle, prime, probe, False, second(prime, probe) - 9, third(prime, probe) - 7, -9, -7)
        for cycle, prime, probe, _ in product(range(cycles), PATTERNS, PROBE_PATTERNS, range(2))
    ]
    logs = ["log2_p2_primed", "log2_p3_primed", "log2_p2_unprimed", "log2_p3_unprimed"]
    return normalize(pd.DataFrame(rows, columns=["cycle", "prime", "probe", "shares_token", *logs]))


def means(table):
    return {part: interval.mean for part, interval in effect_breakdown(table).items()}


def test_the_effect_is_the_diagonals_lead_whatever_rows_and_columns_prefer():
    bias = {"AAB": 5, "ABA": -2, "ABB": 11, "ABC": 100}
    table = scores(lambda prime, probe: 0.5 * (prime == probe) + bias[prime], lambda p, q: (p == q) + 3 * bias[q])
    pairs = dict.fromkeys(["AAB against ABA", "AAB against ABB", "ABA against ABB"], 1.5)
    assert means(table) == pytest.approx({"overall": 1.5, "second token": 0.5, "third token": 1} | pairs)


def test_position_blind_copying_gives_an_effect_but_none_between_aab_and_abb():
    lag = {"AAB": 1, "ABA": 2, "ABB": 1, "ABC": None}
    effects = means(scores(third=lambda prime, probe: 3.0 * (lag[prime] == lag[probe])))
    assert effects["overall"] == pytest.approx(2)
    assert effects["ABA against ABB"] == pytest.approx(3)
    assert effects["AAB against ABB"] == pytest.approx(0)


def test_a_probe_that_shares_a_token_leaves_all_three_rows():
    table = scores()
    first_aab = (table["probe"] == "AAB") & (table.index % 2 == 0)
    table["shares_token"] = first_aab & (table["prime"] == "AAB")
    table["log2_ratio"] += 50 * first_aab + 6 * table["shares_token"]
    assert means(table)["overall"] == pytest.approx(1)
    assert means(table)["no shared token"] == pytest.approx(0)


def test_the_interval_is_over_cycles():
    per_cycle = np.array([0.2, 1.1, 0.7, -0.3, 0.9])
    table = scores(cycles=5)
    table["log2_ratio"] = per_cycle[table["cycle"]] * (table["prime"] == table["probe"])
    effect = consistency_effect(table)
    assert (effect.low, effect.high) == pytest.approx(stats.ttest_1samp(per_cycle, 0).confidence_interval())
    assert effect.n == 5


@pytest.mark.parametrize("values", [[2.0], [2.0, 2.0, 2.0], [2.0, math.nan]])
def test_one_draw_has_no_interval(values):
    assert (str(t_interval(values)), t_interval(values).verdict) == ("2.00", "undecided")


def test_the_cycles_needed_follow_from_the_spread():
    assert t_interval([-1, 0, 1]).cycles_for(0.1) == 390  # (1.96 / 0.1) ** 2 is 384


def test_verdicts():
    cases = {(0.5, 0.1): "positive", (-0.5, 0.1): "negative", (0.1, 0.4): "undecided", (0.04, 0.01): "negligible"}
    assert {case: Interval(*case, 9).verdict for case in cases} == cases


def test_a_shift_need_not_be_a_preference():
    table = scores(third=lambda prime, probe: (prime == probe) + 4.0 * (probe == "ABB"))
    assert consistency_effect(table).mean == pytest.approx(1)
    assert choice_accuracy(table).mean == pytest.approx(1 / 3)
    assert choice_accuracy(scores(third=lambda prime, probe: prime == probe)).mean == 1
    leads = inequalities(table)
    assert len(leads) == 9
    assert [key for key, lead in leads.items() if lead.mean < 0] == [("AAB", "ABB"), ("ABA", "ABB")]


def test_cell_statistics_equal_the_thesiss_formulas_and_survive_huge_ratios():
    table = scores(cycles=4)
    table["log2_ratio"] = np.random.default_rng(0).normal(0, 8, len(table))
    ratios = np.exp2(table["log2_ratio"]).groupby([table["prime"], table["probe"]])
    cells, huge = cell_statistics(table), cell_statistics(table.assign(log2_ratio=table["log2_ratio"] + 5000))
    for statistic in ("mean", "median"):
        plain = ratios.agg(statistic)
        np.testing.assert_allclose(np.exp2(cells[f"log2_{statistic}"]), plain)
        for each in (cells, huge):
            np.testing.assert_allclose(each[f"rvc_{statistic}"], 100 * plain / plain.groupby("probe").transform("mean"))


def test_borrowing_gives_abb_the_second_token_of_aba():
    table = scores(second=lambda prime, probe: PROBE_PATTERNS.index(probe), third=lambda prime, probe: 10)
    assert borrow_second_token(table).groupby("probe")["log2_ratio"].mean().tolist() == [10, 11, 11, 13]


def test_p_values_are_the_t_tests_and_holms_correction_steps_down():
    values = [0.2, 1.1, 0.7, -0.3, 0.9]
    assert t_interval(values).p == pytest.approx(stats.ttest_1samp(values, 0).pvalue)
    assert holm([0.04, 0.01, 0.6, 0.03, 0.7]).tolist() == pytest.approx([0.12, 0.05, 1, 0.12, 1])
