"""`effects` and `choices` give the right value for a table as users change it, or name the cause."""

import io
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import asrlib
from asrlib import UserError
from asrlib.analysis.effects import effect_breakdown

CELL = ["cycle", "prime", "probe"]


def words(primes=("AAB", "ABC"), probes=("AAB", "ABC", "other"), seed=0, cycles=4):
    """A table like `run_grammar`'s. Each group has strings of two and three words, two of them alike, and many ties."""
    random, rows = np.random.default_rng(seed), []
    for cycle, prime, probe in product(range(cycles), primes, probes):
        values = {}
        for number, string in enumerate([f"a{seed} b", f"a{seed} b", f"c{seed} d", f"e{seed} e f"], 1):
            for position, word in enumerate(string.split(), 1):
                primed = values.setdefault((string, position), random.integers(-4, 0) + (prime == probe))
                rows.append((cycle, prime, probe, string, number, position, word, primed, -position))
    columns = [*CELL, "string", "string_number", "position", "word", "log2_p_primed", "log2_p_unprimed"]
    return pd.DataFrame(rows, columns=columns).eval("log2_ratio = log2_p_primed - log2_p_unprimed")


def plain_lead(scores, prime, first, second, measure):
    """By cycle, with a loop over all pairs."""
    values = []
    for _, cycle in scores[scores["prime"] == prime].groupby("cycle"):
        ours, theirs = (
            [rows for _, rows in cycle[cycle["probe"] == name].groupby("string_number")] for name in (first, second)
        )
        if measure is asrlib.effects:
            values.append(np.mean([a["log2_ratio"].sum() - b["log2_ratio"].sum() for a, b in product(ours, theirs)]))
        else:
            leads = [
                a["log2_p_primed"].sum() - b["log2_p_primed"].sum()
                for a, b in product(ours, theirs)
                if len(a) == len(b)
            ]
            values.append(np.mean(np.sign(leads) / 2 + 0.5))
    return np.array(values)


def assert_interval(row, values):
    assert row.tolist()[-4:] == pytest.approx(
        [values.mean(), *stats.ttest_1samp(values, 0).confidence_interval(), len(values)]
    )


def through_csv(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)), **options)


both = pytest.mark.parametrize("measure", [asrlib.effects, asrlib.choices])


@both
def test_with_namesakes_a_term_is_the_mean_of_two_leads(measure):
    names = ("AAB", "ABC", "ABB")
    scores = words(names, (*names, "other"))
    terms = measure(scores).set_index("term")
    expected = {
        f"{a} against {b}": (plain_lead(scores, a, a, b, measure) + plain_lead(scores, b, b, a, measure)) / 2
        for a, b in combinations(names, 2)
    }
    assert terms.index.tolist() == ["overall", *expected]
    for term, values in (expected | {"overall": np.mean(list(expected.values()), axis=0)}).items():
        assert_interval(terms.loc[term], values)


@both
def test_with_one_language_each_pair_of_probes_is_a_term_after_each_group_of_primes(measure):
    scores = words(("long", "short"), ("word", "part-word", "non-word"))
    terms = measure(scores)
    assert terms.columns.tolist() == [
        "prime",
        "term",
        "bits" if measure is asrlib.effects else "share",
        "low",
        "high",
        "n",
    ]
    expected = list(product(("long", "short"), combinations(("word", "part-word", "non-word"), 2)))
    for (_, row), (prime, (first, second)) in zip(terms.iterrows(), expected, strict=True):
        assert row.tolist()[:2] == [prime, f"{first} against {second}"]
        assert_interval(row, plain_lead(scores, prime, first, second, measure))


def test_one_language_can_be_set_against_another_run():
    first, second = (words(["training"], ["word", "part-word"], seed) for seed in (0, 1))
    leads = (plain_lead(each, "training", "word", "part-word", asrlib.effects) for each in (first, second))
    assert_interval(asrlib.effects(first, against=second[::-1]).iloc[0], next(leads) - next(leads))


def test_strings_of_different_lengths_are_no_choice():
    scores = words(["training"], ["word", "part-word"])
    scores = scores[(scores["probe"] == "word") == (scores["string_number"] == 4)]
    assert asrlib.choices(scores)["n"].tolist() == [0]


def test_choices_of_priming_sum_the_two_primed_tokens(tiny):
    scores = asrlib.run_priming(tiny("gpt2"), cycles=3, probe_tokens=2, neutral_primes=True)
    as_words = scores[CELL].assign(
        string_number=scores.groupby(CELL).cumcount(), log2_p_primed=scores.eval("log2_p2_primed + log2_p3_primed")
    )
    terms = asrlib.choices(scores).set_index("term")
    assert terms.index.tolist() == asrlib.effects(scores)["term"].tolist()
    leads = (plain_lead(as_words, a, a, b, asrlib.choices) for a, b in [("AAB", "ABB"), ("ABB", "AAB")])
    assert terms.at["AAB against ABB", "share"] == pytest.approx(sum(leads).mean() / 2)


@both
@given(st.integers(0, 999), st.sets(st.sampled_from(["string", "string_number", "position", "word"])), st.booleans())
def test_a_shuffled_thinned_csv_gives_the_same_value_or_is_refused(measure, seed, dropped, shuffled):
    scores = words(cycles=2)
    changed = through_csv(
        (scores.sample(frac=1, random_state=seed) if shuffled else scores).drop(columns=list(dropped))
    )
    answerable = "position" not in dropped and ("string" not in dropped or measure is asrlib.effects)
    if answerable and ("string_number" not in dropped or not (shuffled or "string" in dropped)):
        assert measure(changed).iloc[0].tolist() == pytest.approx(measure(scores).iloc[0].tolist(), nan_ok=True)
    else:
        with pytest.raises(UserError, match=r"position|string|lacks some of its columns"):
            measure(changed)


def test_a_table_summed_to_a_row_a_string_gives_the_same_value():
    scores = words()
    strings = scores.groupby([*CELL, "string_number"], sort=False)["log2_ratio"].sum().reset_index()
    pd.testing.assert_frame_equal(asrlib.effects(strings), asrlib.effects(scores))


@both
@pytest.mark.parametrize("dropped", [[], ["string_number"]])
def test_two_runs_in_one_table_are_refused_with_the_column_that_parts_them(measure, dropped):
    runs = pd.concat(words(seed=seed).assign(lm=seed) for seed in (0, 1)).drop(columns=dropped)
    with pytest.raises(UserError, match="more than one run, which the column lm"):
        measure(runs)
    with pytest.raises(UserError, match="more than one run"):
        measure(runs.drop(columns="lm"))
    by_model = measure(runs.rename(columns={"lm": "model"}))
    assert by_model.iloc[2].tolist()[1:] == measure(words(seed=1)).iloc[0].tolist()


@pytest.mark.parametrize("setting", ["random/random", "random/same"])
@pytest.mark.parametrize("measure", [asrlib.effects, asrlib.choices, effect_breakdown])
def test_priming_survives_a_shuffle_and_refuses_a_second_seed_or_model(tiny, setting, measure):
    def run(model="gpt2", seed=0):
        return asrlib.run_priming(tiny(model), setting, cycles=3, seed=seed, probe_tokens=2)

    clean, shuffled = (
        pd.DataFrame(measure(each)) for each in (run(), through_csv(run().sample(frac=1, random_state=0)))
    )
    pd.testing.assert_frame_equal(shuffled, clean)
    for other in (run(seed=1), run("llama")):
        with pytest.raises(UserError, match="more than one run"):
            measure(pd.concat([run(), other]).sample(frac=1, random_state=0))
    with pytest.raises(UserError, match="not the same after every group of primes"):
        measure(run().query("log2_ratio > log2_ratio.min()"))


@both
@pytest.mark.parametrize(("name", "cure"), [("NA", "keep_default_na=False"), ("null", "keep_default_na=False")])
def test_a_group_that_pandas_reads_as_missing_is_not_lost(measure, name, cure):
    scores = words((name, "a", "b"), (name, "a", "b"))
    with pytest.raises(UserError, match=cure):
        measure(through_csv(scores))
    pd.testing.assert_frame_equal(measure(through_csv(scores, keep_default_na=False)), measure(scores))


def test_groups_named_by_numbers_stay_paired_or_are_refused():
    scores = words(("1", "2"), ("1", "2", "other"))
    pd.testing.assert_frame_equal(asrlib.effects(through_csv(scores)), asrlib.effects(scores))
    with pytest.raises(UserError, match="dtype=str"):
        asrlib.effects(through_csv(words(("01", "02"), ("01", "02", "other"))))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda scores: scores.drop(index=7), "not the same after every group of primes"),
        (lambda scores: scores[scores["prime"] == "AAB"], "at least two groups"),
        (lambda scores: scores[[*CELL, "log2_ratio"]], "which rows make up a probe"),
        (lambda scores: scores.assign(log2_ratio=scores["log2_ratio"].shift()), "a number in every row"),
        (lambda scores: scores.iloc[:0], "no rows"),
    ],
)
def test_a_filter_that_would_bias_the_effect_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        asrlib.effects(change(words()))


@both
def test_with_one_language_a_string_may_lose_positions_but_not_words_of_its_own(measure):
    scores = words(["training"], ["word", "part-word"])
    later = scores[scores["position"] > 1]
    assert_interval(measure(later).iloc[0], plain_lead(later, "training", "word", "part-word", measure))
    with pytest.raises(UserError, match="Some strings of 2 words lack word 2"):
        measure(scores[scores["word"] != "d"])


@both
def test_sorting_does_not_turn_a_term_round(measure):
    scores = words(["training"], ["word", "part-word"])
    pd.testing.assert_frame_equal(measure(scores.sort_values("probe")), measure(scores))


def test_a_cycle_is_the_same_as_a_number_and_as_text():
    with pytest.raises(UserError, match="more than one run"):
        asrlib.effects(pd.concat([words(), words().astype({"cycle": str})]))
