import numpy as np
import pandas as pd
import pytest
from scipy import stats

from asrlib.analysis.intervals import t_margin
from studies.calibration import coverage, cycles_needed
from studies.conditions import by_item, contrast, dunn, kruskal_wallis, share_of_effect

ITEMS = pd.DataFrame({"a": [1, 2, 3, 5, 1], "b": [12, 31, 54, 62, 12], "c": [10, 12, 6, 74, 11]})


def test_dunns_test_gives_the_p_values_of_scikit_posthocs():
    result = dunn(ITEMS, ["a", "b", "c"])
    np.testing.assert_allclose(result["p"], [0.005329563, 0.083020744, 1], rtol=1e-6)
    assert np.sign(result["z"]).tolist() == [1, 1, -1]
    assert dunn(ITEMS, ["b", "c"])["z"].item() ** 2 == pytest.approx(kruskal_wallis(ITEMS, ["b", "c"])[0])


def test_kruskal_wallis_is_scipys_with_ties_and_a_missing_value():
    items = ITEMS.where(ITEMS != 54)
    assert kruskal_wallis(items, [*"abc"]) == pytest.approx(
        tuple(stats.kruskal(*items.T.to_numpy(), nan_policy="omit"))
    )


def test_a_contrast_pairs_items_whatever_the_order_of_the_rows():
    long = ITEMS.reset_index(names="item").melt("item", var_name="condition", value_name="surprisal_bits")
    paired = contrast(by_item(long.drop(index=0).sample(frac=1, random_state=0)), "b", "a")
    assert (paired.low, paired.high) == pytest.approx(
        stats.ttest_rel(ITEMS["b"][1:], ITEMS["a"][1:]).confidence_interval()
    )


def test_the_interval_of_a_share_covers_it():
    random = np.random.default_rng(0)
    runs = (pd.DataFrame(random.normal([10, 8, 2], 2, (150, 3)), columns=["none", "part", "whole"]) for _ in range(400))
    shares = [share_of_effect(run, "part", "whole", "none") for run in runs]
    assert 0.92 < np.mean([share.low < 0.25 < share.high for share in shares]) < 0.98


def test_the_t_interval_covers_normal_cycles_95_times_in_100():
    assert coverage(np.random.default_rng(0).normal(size=5000), [12, 96], 4000, seed=0).between(0.94, 0.96).all()


@pytest.mark.parametrize(("effect", "cycles"), [(0.2, 199), (0.5, 34), (0.8, 15)])
def test_the_cycles_needed_are_the_textbook_ones_and_give_the_power(effect, cycles):
    assert cycles_needed(effect * 3, 3) == cycles
    runs = np.random.default_rng(0).normal(effect, 1, (4000, cycles))
    assert 0.78 < (runs.mean(axis=1) > t_margin(runs)).mean() < 0.84
