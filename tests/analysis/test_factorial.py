from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import asrlib
from asrlib import UserError
from asrlib.analysis.factorial import cell_means


def design(items=9, **factors):
    table = pd.DataFrame(product(range(items), *factors.values()), columns=["item", *factors])
    return table.assign(surprisal_bits=np.random.default_rng(0).normal(10, 3, len(table)))


def assert_paired(row, later, first):
    test = stats.ttest_rel(later, first)
    expected = [(later - first).mean(), *test.confidence_interval(), len(first), stats.sem(later - first), *test]
    assert row[["bits", "low", "high", "n", "se", "t", "p"]].tolist() == pytest.approx(expected)


def test_a_two_by_two_agrees_with_paired_t_tests():
    scores = design(ambiguity=["yes", "no"], length=["short", "long"])
    cell = scores.pivot(index="item", columns=["ambiguity", "length"], values="surprisal_bits")
    terms = asrlib.contrasts(scores, factors=["ambiguity", "length"]).set_index("term")
    assert terms.index.tolist() == ["ambiguity", "length", "ambiguity × length"]
    assert_paired(terms.loc["ambiguity"], cell["no"].mean(axis=1), cell["yes"].mean(axis=1))
    assert_paired(terms.loc["length"], *(cell.xs(level, level=1, axis=1).mean(axis=1) for level in ("long", "short")))
    assert_paired(
        terms.loc["ambiguity × length"], *(cell[each, "long"] - cell[each, "short"] for each in ("no", "yes"))
    )
    assert cell_means(scores, ["ambiguity", "length"])["bits"].tolist() == pytest.approx(cell.mean().tolist())


def test_a_two_by_three_sets_each_later_level_against_the_first():
    scores = design(ambiguity=["yes", "no"], length=["short", "medium", "long"])
    cell = scores.pivot(index="item", columns=["length", "ambiguity"], values="surprisal_bits")
    terms = asrlib.contrasts(scores, ["ambiguity", "length"]).set_index("term")
    assert len(terms) == 5
    assert_paired(terms.loc["ambiguity"], *(cell.xs(level, level=1, axis=1).mean(axis=1) for level in ("no", "yes")))
    for level in ("medium", "long"):
        assert_paired(terms.loc[f"length: {level}"], cell[level].mean(axis=1), cell["short"].mean(axis=1))
        differences = (cell[each, "no"] - cell[each, "yes"] for each in (level, "short"))
        assert_paired(terms.loc[f"length: {level} × ambiguity"], *differences)


def test_three_factors_give_back_the_effects_that_were_put_in():
    scores = design(a=[-0.5, 0.5], b=[-0.5, 0.5], c=[-0.5, 0.5])
    scores["surprisal_bits"] = scores.eval("item + 2 * a - b + 3 * a * c + 5 * a * b * c")
    terms = asrlib.contrasts(scores, ["a", "b", "c"]).set_index("term")["bits"]
    assert terms.to_dict() == pytest.approx(
        {"a": 2, "b": -1, "c": 0, "a × b": 0, "a × c": 3, "b × c": 0, "a × b × c": 5}
    )


def test_regions_and_models_are_kept_apart():
    scores = design(model=["m", "n"], Region=["critical", "after"], condition=["a", "b"])
    scores["surprisal_bits"] = (scores["condition"] == "b") * scores["Region"].map({"critical": -7.04, "after": 0.46})
    terms = asrlib.contrasts(scores)
    assert terms.columns.tolist() == [
        "model",
        "region",
        "term",
        "bits",
        "low",
        "high",
        "n",
        "direction",
        "se",
        "t",
        "p",
    ]
    assert terms["bits"].tolist() == pytest.approx([-7.04, 0.46] * 2)
    assert asrlib.contrasts(scores, ["condition", "region"])["term"].tolist()[:3] == [
        "condition",
        "region",
        "condition × region",
    ]


def test_missing_and_repeated_cells_are_named(caplog):
    scores = design(condition=["a", "b", "c"])
    scores.loc[5, "surprisal_bits"] = np.nan
    terms = asrlib.contrasts(pd.concat([scores.drop(index=8), scores[9:10].assign(surprisal_bits=0.5), scores[12:13]]))
    assert terms["n"].tolist() == [9, 7]
    assert "cell “c”, these items have no value, and are left out of the terms that need one: 1, 2." in caplog.text
    assert "cell “a”, these items have several values, which are averaged: 3." in caplog.text


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        (["length"], "no column 'length'. They have: item, condition"),
        (["odd"], "between items"),
        (["one"], "two levels"),
        ([], "at least one"),
    ],
)
def test_a_design_that_cannot_be_analysed_is_refused(factors, message):
    scores = design(condition=["a", "b"])
    with pytest.raises(UserError, match=message):
        asrlib.contrasts(scores.assign(odd=scores["item"] % 2, one="x"), factors)


def test_the_direction_says_which_way_was_subtracted_and_levels_set_it():
    scores = design(ambiguity=["plain", "ambiguous"], length=[3, 5, 7])
    forwards, backwards = (asrlib.contrasts(each, ["ambiguity", "length"]) for each in (scores, scores[::-1]))
    assert forwards["direction"].tolist()[:4] == [
        "ambiguous − plain",
        "5 − 3",
        "7 − 3",
        "(5 − 3) × (ambiguous − plain)",
    ]
    assert backwards.loc[0, ["direction", "bits"]].tolist() == [
        "plain − ambiguous",
        pytest.approx(-forwards["bits"][0]),
    ]
    levels = {"ambiguity": ["plain"], "length": [3, "5", 7]}
    pd.testing.assert_frame_equal(asrlib.contrasts(scores[::-1], ["ambiguity", "length"], levels=levels), forwards)


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"length": ["a"]}, "factor in levels 'length'"),
        ({"condition": ["c"]}, "from: a, b"),
        (["a"], "a list for each"),
    ],
)
def test_levels_that_the_table_lacks_are_refused(levels, message):
    with pytest.raises(UserError, match=message):
        asrlib.contrasts(design(condition=["a", "b"]), levels=levels)


def test_item_numbers_that_start_again_need_their_experiment():
    scores = design(6, experiment=[1, 2], condition=["a", "b"])
    scores = scores.assign(row=range(24), sentence=[f"Sentence {row}." for row in range(24)])
    with pytest.raises(UserError, match="the column experiment tells apart"):
        asrlib.contrasts(scores)
    cell = scores.pivot(index=["experiment", "item"], columns="condition", values="surprisal_bits")
    assert_paired(asrlib.contrasts(scores, item=["experiment", "item"]).iloc[0], cell["b"], cell["a"])


def test_a_factor_that_was_not_named_is_not_averaged_over():
    scores = design(ambiguity=["yes", "no"], length=["short", "long"], position=["early", "late"]).drop(index=[0, 8])
    with pytest.raises(UserError, match=r"the column length tells apart \(as do position"):
        asrlib.contrasts(scores, "ambiguity")


def test_readers_of_the_same_sentences_change_nothing(caplog):
    scores = design(condition=["a", "b"])
    readers = pd.concat(scores.assign(participant=name, time=np.arange(18) + len(name)) for name in ("p", "qq"))
    pd.testing.assert_frame_equal(asrlib.contrasts(readers), asrlib.contrasts(scores))
    assert not caplog.text


def test_a_level_is_not_lost_to_a_missing_value_or_a_second_spelling():
    scores = design(licensor=["None", "no", "few"])
    with pytest.raises(UserError, match="keep_default_na=False"):
        asrlib.contrasts(scores.replace({"None": np.nan}), "licensor")
    respelt = scores.replace({"few": "No"})
    with pytest.raises(UserError, match="'no' and 'No' may be one level"):
        asrlib.contrasts(respelt, "licensor")
    assert len(asrlib.contrasts(respelt, "licensor", levels={"licensor": ["no", "No"]})) == 2
    filler = pd.DataFrame({"item": [99], "surprisal_bits": [3.0]})
    assert asrlib.contrasts(pd.concat([scores, filler]), "licensor")["n"].tolist() == [9, 9]


def test_two_targets_of_one_sentence_are_not_averaged_but_two_sentences_without_a_label_are(caplog):
    scores = design(condition=["a", "b"], target=["fell", "over"])
    with pytest.raises(UserError, match="the column target tells apart"):
        asrlib.contrasts(scores.assign(sentence="The horse fell over."))
    assert asrlib.contrasts(scores.assign(sentence="It " + scores["target"]))["n"].tolist() == [9]
    assert "averaged" in caplog.text


def test_in_sessions_a_sentence_is_averaged_over_the_participants_who_read_it():
    scores = design(4, participant=range(4)).assign(context_tokens=7)
    scores["condition"] = (scores["item"] + scores["participant"]) % 2
    scores["sentence"] = scores["item"].astype(str) + scores["condition"].astype(str)
    cell = scores.pivot_table(index="item", columns="condition", values="surprisal_bits")
    assert_paired(asrlib.contrasts(scores).iloc[0], cell[1], cell[0])


def test_an_item_is_the_same_as_a_number_and_as_text():
    scores = design(condition=["a", "b"])
    pd.testing.assert_frame_equal(
        asrlib.contrasts(pd.concat([scores, scores.astype({"item": str})])), asrlib.contrasts(scores)
    )
