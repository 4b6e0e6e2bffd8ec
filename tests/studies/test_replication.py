import numpy as np
import pandas as pd
import pytest

import asrlib
from asrlib.stimuli.trigrams.design import SETTINGS
from studies.archive import MODELS
from studies.archive_statistics import archive_statistics, replay, summarize_archive
from studies.thesis import table_agreement, worked_example


def test_bert_large_gives_table_4_1_to_the_printed_digit(pretrained):
    example = worked_example()
    scores = asrlib.score_probes(pretrained(MODELS["bert"]), example["primes"], example["probes"], "thesis")
    for name, published in example["published"].items():
        assert [float(f"{value:.2e}") for value in np.exp2(scores[f"log2_{name}"])] == published


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("model", ["gpt2", "bert"])
def test_replayed_stimuli_give_the_archives_probabilities(outside_data, pretrained, model, setting):
    # A whole cycle of seen probes takes BERT-large a minute. The stored replay, checked below, has them all.
    probes_a_cell = 2 if model == "bert" and "seen" in setting else 16
    replayed = replay(pretrained(MODELS[model]), model, setting, probes_a_cell)
    assert len(replayed) >= 9 * probes_a_cell
    assert (replayed["error"] < 0.005).all()


def test_the_stored_statistics_are_those_of_the_archive(outside_data):
    for computed, stored in zip(summarize_archive(), archive_statistics(), strict=False):
        pd.testing.assert_frame_equal(computed, stored, rtol=1e-7)


def test_the_archive_gives_thirteen_published_tables_to_the_printed_digit():
    agreement = table_agreement(archive_statistics().cells).query("recomputed > 0")
    assert len(agreement) == 13
    assert agreement["equal"].tolist() == agreement["printed"].tolist()


def test_the_stored_replay_matches_in_every_setting_and_shows_the_borrowed_factor():
    replayed = archive_statistics().replay
    assert replayed.groupby(["model", "setting"]).size().sort_values().tolist() == [144] * 8 + [192] * 4
    assert (replayed["error"] < 0.005).all()
    mismatched = replayed[replayed["error_unborrowed"] > 0.005]
    assert set(mismatched["probe"]) == {"ABB"}
    assert set(mismatched["setting"]) == {"random/seen", "seen/seen", "seen/same"}
