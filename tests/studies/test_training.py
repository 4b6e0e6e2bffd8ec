from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch

import asrlib
from asrlib import UserError
from asrlib.files import paths
from asrlib.stimuli.trigrams.design import Design, draw_cycle
from asrlib.stimuli.trigrams.patterns import PATTERNS, pattern_of
from asrlib.subjects import training
from studies import lstm_training, pretraining, transfer
from studies.lstm_training import TrainedLSTM
from studies.small_networks import WithDetector, transformer
from studies.synthetic import draw_sequences, untested_pairs

TRANSFORMER = pretraining.Recipe(steps=12, batch=4, learning_rate=0.01, layers=1, width=16, tests=2, cycles=2, seed=0)
LSTM = lstm_training.Recipe(steps=60, batch=4, learning_rate=0.02, layers=1, width=24, tokens=300, training_seed=0)


@pytest.mark.parametrize("ruled", [True, False])
def test_training_sequences_keep_their_rule_and_hold_no_tested_trigram(ruled):
    pool = np.arange(3, 43)
    cycles = [draw_cycle(Design(), pool, 0, number) for number in range(8)]
    tested = {frozenset(trigram) for cycle in cycles for part in cycle for row in part.values() for trigram in row}
    ids = draw_sequences(
        np.random.RandomState(0), untested_pairs(pool, cycles), (300, 17), ruled=ruled, start=0, pause=2
    )
    trigrams = ids[:, 1:].reshape(300, 17, 4)
    assert (ids[:, 0] == 0).all()
    assert (trigrams[..., 3] == 2).all()
    patterns = [{pattern_of(trigram) for trigram in row} for row in trigrams[..., :3].tolist()]
    assert set().union(*patterns) == set(PATTERNS)
    assert {len(row) == 1 for row in patterns} == {ruled}
    assert tested.isdisjoint(map(frozenset, trigrams[..., :3].reshape(-1, 3).tolist()))


def test_curves_are_stored_and_another_recipe_trains_anew(monkeypatch, capsys):
    curves = pretraining.results(TRANSFORMER, 1, "cpu")
    assert "Training" in capsys.readouterr().err
    assert curves["step"].unique().tolist() == [0, 6, 12]
    assert curves.groupby("step")["loss"].mean().dropna().is_monotonic_decreasing
    monkeypatch.setattr(training, "train", None)
    pd.testing.assert_frame_equal(pretraining.results(TRANSFORMER, 1), curves)
    with pytest.raises(TypeError, match="not callable"):
        pretraining.results(replace(TRANSFORMER, learning_rate=0.02), 1)


@pytest.fixture
def corpus(tmp_path):
    animals = ["cat", "dog", "horse", "bird"]
    (tmp_path / "corpus.txt").write_text(
        "\n".join(f"No {a} has ever seen a {b}." for a in animals * 60 for b in animals)
    )
    return str(tmp_path / "corpus.txt")


def test_the_lstm_beats_a_unigram_model_and_its_stored_results_need_no_weights(corpus, monkeypatch):
    def results(lstm):
        sentences = pd.DataFrame(
            {"sentence": ["No cat has ever", "No cat has flimbered"], "target": ["ever", "flimbered"]}
        )
        return lstm.curve(), asrlib.score_sentences(lstm.source, sentences), asrlib.run_priming(lstm.source, cycles=2)

    first = results(TrainedLSTM(LSTM, corpus, device="cpu"))
    assert first[0]["held_out"].iloc[-1] < first[0]["unigram"].iloc[-1] < first[0]["held_out"].iloc[0]
    assert first[1]["surprisal_bits"].is_monotonic_increasing
    monkeypatch.setattr(training, "train", None)
    assert len(asrlib.run_priming(TrainedLSTM(LSTM, corpus).source, cycles=3)) == 3 * 192  # from the cached weights
    next(paths.download_cache().rglob("*.pt")).unlink()
    for stored, fresh in zip(results(TrainedLSTM(LSTM, corpus)), first, strict=True):
        pd.testing.assert_frame_equal(stored, fresh)


def test_another_corpus_is_another_lstm_and_training_needs_one(corpus, tmp_path):
    (tmp_path / "other.txt").write_text("One line.")
    other = TrainedLSTM(LSTM, str(tmp_path / "other.txt"))
    assert other.checkpoint != TrainedLSTM(LSTM, corpus).checkpoint
    with pytest.raises(UserError, match="too small"):
        other.curve()
    with pytest.raises(UserError, match="needs a corpus from you"):
        TrainedLSTM(LSTM).curve()


def test_the_pinned_corpus_is_eltec(outside_data):
    assert TrainedLSTM(LSTM, str(outside_data / "eltec")).checkpoint == TrainedLSTM(LSTM).checkpoint


def test_an_interrupted_training_goes_on_and_ends_as_an_unbroken_one(tmp_path):
    def run(file, until=None):
        with training.seeded(0):
            network = transformer(20, 8, 8, 1, 2, 0)
        progress, draw = training.Progress(tmp_path / file), partial(np.random.RandomState(0).randint, 20, size=(4, 8))
        trained = []
        for step, loss in training.train(
            network, draw, steps=12, learning_rate=0.01, tests=3, label="test", progress=progress
        ):
            if step == until:
                break
            trained.append(step)
            progress.notes.append({"step": step, "loss": loss})
        return trained, pd.DataFrame(progress.notes), network.state_dict()

    _, notes, weights = run("unbroken")
    run("broken", until=8)
    for steps_left in ([8, 12], []):
        trained, resumed_notes, resumed_weights = run("broken")
        assert trained == steps_left
        pd.testing.assert_frame_equal(resumed_notes, notes, check_exact=True)
        torch.testing.assert_close(resumed_weights, weights, rtol=0, atol=0)


def test_the_detector_starts_as_the_plain_network_and_bets_on_places_not_tokens():
    plain = transformer(20, 8, 8, 1, 2, 0).eval()
    detector, ids = WithDetector(plain), torch.tensor([[0, 5, 5, 7, 5, 9]])
    torch.testing.assert_close(detector(ids).logits, plain(ids).logits)
    torch.nn.init.normal_(detector.expected)
    changed = (detector(ids).logits - plain(ids).logits)[0].abs() > 1e-6
    assert [set(row.nonzero()[:, 0].tolist()) for row in changed] == [{0}, {0, 5}, {0, 5}, {5, 7}, {5, 7}, {5, 7, 9}]
    torch.nn.init.normal_(detector.noticed)
    torch.testing.assert_close(detector(ids[:, :4]).logits, detector(ids).logits[:, :4])  # it never looks ahead


def test_the_arms_share_their_start_and_new_words_stay_out_of_the_sameness_training(tmp_path):
    random = np.random.RandomState(0)
    words = ["".join(random.choice(list("abcdefgh"), 3)) for _ in range(200)]
    (tmp_path / "corpus.txt").write_text("\n".join(" ".join(random.choice(words, 12)) + "." for _ in range(800)))
    recipe = transfer.Recipe(4, 4, 0.01, 1, 8, 2, 2, 0, text_steps=4, tokens=500, lstm_learning_rate=0.01)
    study = transfer.Transfer(recipe, str(tmp_path / "corpus.txt"), device="cpu")

    batches = study.sequences(0, ruled=True)
    taught = set(np.concatenate([batches() for _ in range(100)]).flat)
    assert taught > set(study.pools[transfer.FAMILIAR])
    assert taught.isdisjoint(study.pools[transfer.NEW])
    for cycle in study.tested[transfer.NEW]:
        assert taught.isdisjoint(np.ravel([*cycle.primes.values(), cycle.probes["ABA"] * 4]))

    curves = pd.concat(study.curve(arm, 0) for arm in transfer.ARMS).set_index(["arm", "phase", "step"]).sort_index()
    start = {arm: curves.loc[(arm, "text", 0), "held_out"].iloc[0] for arm in list(transfer.ARMS)[:4]}
    assert start[transfer.INNATE] == pytest.approx(start[transfer.TEXT_ALONE], abs=1e-5)
    assert len({start[arm] for arm in (transfer.TEXT_ALONE, transfer.SAMENESS_FIRST, transfer.MIXED_FIRST)}) == 3
    before, after = (curves.loc[(transfer.SAMENESS_FIRST, *at), "overall"] for at in [("sameness", 4), ("text", 0)])
    assert before.tolist() == after.tolist()
    assert not list(paths.download_cache().rglob("*.progress"))
