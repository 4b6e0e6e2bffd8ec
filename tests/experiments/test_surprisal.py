import io
import json
import math

import numpy as np
import pandas as pd
import pytest
import torch

import asrlib
from asrlib import UserError
from asrlib.analysis.predictions import passes, with_predictions
from asrlib.cli import main
from asrlib.experiments.sentence_run import SentenceScorer
from asrlib.files import paths
from asrlib.stimuli.texts.sentences import RESULT_COLUMNS
from asrlib.store.finding import stored_runs
from asrlib.subjects import loading
from studies import npi_items
from studies.outside_files import fetch

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
TOLERANCE = 0.002


def score(subject, *rows, **options):
    table = pd.DataFrame(rows, columns=["sentence", "target"][: len(rows[0])])
    return asrlib.score_sentences(subject, table, store=False, **options)


def log2_table(subject, ids):
    """[positions, vocabulary], from one forward pass with nothing left out."""
    return subject.model(torch.tensor([ids])).logits[0].detach().double().log_softmax(-1).numpy() / math.log(2)


def plain_causal(subject, before, target):
    context = [subject.tokenizer.bos_token_id, *subject.tokenizer.encode(before, add_special_tokens=False)]
    pieces = subject.tokenizer.encode(target, add_special_tokens=False)
    table = log2_table(subject, context + pieces)
    return -sum(table[len(context) - 1 + index, piece] for index, piece in enumerate(pieces))


def plain_masked(subject, before, target, after):
    tokens = subject.tokenizer
    left, pieces, right = (tokens.encode(text, add_special_tokens=False) for text in (before, target, after))
    total = 0
    for index, piece in enumerate(pieces):
        known = [tokens.cls_token_id, *left, *pieces[:index]]
        ids = [*known, *[tokens.mask_token_id] * (len(pieces) - index), *right, tokens.sep_token_id]
        total -= log2_table(subject, ids)[len(known), piece]
    return total


PARTS = [
    ("", "No", " pilot has ever slept."),
    ("She never said that anyone", " ever", " left."),
    ("They were", " flimbering", " all day."),
    ("The horse", " raced past", " the barn fell."),
    ("Zoë’s “", "café", "” is open."),
    ("He flew to", " 北京", " today."),
]


@pytest.mark.parametrize("model", [GPT2, BERT])
def test_real_models_give_the_plain_sum_over_the_targets_pieces(pretrained, model):
    subject = pretrained(model)
    scores = score(subject, *(("".join(parts), parts[1]) for parts in PARTS))
    expected = [
        plain_causal(subject, *parts[:2]) if model == GPT2 else plain_masked(subject, *parts) for parts in PARTS
    ]
    np.testing.assert_allclose(scores["surprisal_bits"], expected, rtol=0, atol=TOLERANCE)
    assert scores["surprisal_bits"].min() > 0
    assert scores.at[2, "surprisal_tokens"] > 1
    assert scores["surprisal_note"].isna().all()


def test_every_architecture_scores_short_and_long_sentences_together_as_plain_passes_do(
    tiny, tokenizer, architecture, monkeypatch
):
    subject = tiny(architecture)
    monkeypatch.setattr(subject, "tokenizer", tokenizer)  # Qwen 2 loads any saved tokenizer as its own kind
    words = subject.tokenizer.convert_ids_to_tokens(range(20, 50))
    parts = [(words[:1], words[1:2], words[2:3]), (words[:20], words[20:23], words[23:]), (words[:9], words[25:], [])]
    parts = [[" ".join(part) for part in sentence] for sentence in parts]
    scores = score(subject, *((" ".join(sentence), sentence[1]) for sentence in parts))
    plain = plain_masked if subject.family == "masked" else lambda *given: plain_causal(*given[:3])
    expected = [plain(subject, *sentence) for sentence in parts]
    np.testing.assert_allclose(scores["surprisal_bits"], expected, rtol=0, atol=TOLERANCE)


def test_without_a_start_token_the_first_word_has_no_value_and_a_reason(pretrained):
    sentence = "No pilot has ever slept."
    scores = score(pretrained(GPT2), (sentence, "No"), (sentence, "No pilot"), (sentence, sentence[3:]), bos=False)
    assert scores["surprisal_bits"].isna().tolist() == [True, True, False]
    assert "without a start token" in scores.at[0, "surprisal_note"]
    whole = score(pretrained(GPT2), (sentence,), ("No",), bos=False)
    assert whole.at[0, "surprisal_bits"] == pytest.approx(scores.at[2, "surprisal_bits"], abs=TOLERANCE)
    assert "first token is not counted" in whole.at[0, "surprisal_note"]
    assert math.isnan(whole.at[1, "surprisal_bits"])


@pytest.mark.parametrize(("model", "options"), [(GPT2, {}), (GPT2, {"word_boundary": True}), (BERT, {})])
def test_a_whole_sentence_is_the_sum_of_its_words(pretrained, model, options):
    sentence = "Few pilots were flimbering."
    words = score(
        pretrained(model), *((sentence, word) for word in ["Few", "pilots", "were", "flimbering", "."]), **options
    )
    whole = score(pretrained(model), (sentence,), **options)
    assert whole.at[0, "surprisal_bits"] == pytest.approx(words["surprisal_bits"].sum(), abs=TOLERANCE)


def test_the_word_boundary_correction_follows_its_formula(pretrained):
    subject = pretrained(GPT2)
    tokens = subject.tokenizer
    ends = [index for text, index in tokens.get_vocab().items() if text.startswith("Ġ")] + [tokens.eos_token_id]
    space_next = np.logaddexp2.reduce(
        log2_table(subject, [tokens.bos_token_id, *tokens.encode("I saw a mat")])[:, ends], axis=1
    )
    corrected = score(subject, ("I saw a mat there.", "mat"), word_boundary=True).at[0, "surprisal_bits"]
    assert corrected == pytest.approx(
        plain_causal(subject, "I saw a", " mat") + space_next[3] - space_next[4], abs=TOLERANCE
    )
    with pytest.raises(UserError, match="word-boundary correction is for causal"):
        score(pretrained(BERT), ("A mat.", "mat"), word_boundary=True)


def test_targets_that_the_tokenizer_cannot_keep_apart_are_flagged(pretrained):
    notes = score(pretrained(BERT), ("I like 🦜 a lot.", "🦜"), ("A \u200b b.", "\u200b"), keep_spacing=True)[
        "surprisal_note"
    ]
    assert "unknown token" in notes[0]
    assert "has no token" in notes[1]
    assert "beside it" in score(pretrained(GPT2), ('He said "no."', "no.")).at[0, "surprisal_note"]


@pytest.mark.parametrize(("model_type", "noted_before_it"), [("gpt2", False), ("bert", True)])
def test_an_unknown_target_has_no_value_and_an_unknown_context_a_note(tiny, model_type, noted_before_it):
    scores = score(tiny(model_type), *(("bas wug bat", target) for target in ["wug", "wug bat", "bat", "bas"]))
    assert scores["surprisal_bits"].isna().tolist() == [True, True, False, False]
    assert scores["surprisal_tokens"].tolist() == [0, 0, 1, 1]
    assert scores["surprisal_note"].str.contains("in the context").tolist() == [False, False, True, noted_before_it]


@pytest.mark.parametrize("options", [{}, {"word_boundary": True}, {"context_column": "before"}])
def test_a_token_that_regions_share_is_counted_once(pretrained, options):
    table = pd.DataFrame({"before": ["Wait."], "marked": '...| he said no|.|"', "sentence": '... he said no."'})
    regions = asrlib.score_sentences(pretrained(GPT2), table, sentence_columns="marked", region_marks="|", **options)
    whole = asrlib.score_sentences(pretrained(GPT2), table, **options)
    assert regions["surprisal_bits"].sum() == pytest.approx(whole.at[0, "surprisal_bits"], abs=TOLERANCE)
    assert regions["surprisal_tokens"].sum() == whole.at[0, "surprisal_tokens"]
    assert regions["surprisal_bits"].isna().tolist() == [False, False, True, False]
    assert regions["surprisal_note"][2:].str.contains("counted once").all()


def test_stored_regions_that_both_counted_a_token_are_scored_anew_and_no_others(pretrained, monkeypatch):
    subject, sentence = pretrained(GPT2), 'He said no."'
    as_targets = pd.DataFrame({"sentence": sentence, "target": ["He said no", ".", '"']})
    twice = asrlib.score_sentences(subject, as_targets)["surprisal_bits"]  # stored as the same regions once were
    assert twice[1] == twice[2]
    scored, plain_score = [], SentenceScorer.score
    monkeypatch.setattr(SentenceScorer, "score", lambda self, rows: scored.extend(rows) or plain_score(self, rows))
    for _ in range(2):
        once = asrlib.score_sentences(subject, pd.DataFrame({"sentence": ['He said no|.|"']}), region_marks="|")
        np.testing.assert_allclose(once["surprisal_bits"], [twice[0], math.nan, twice[2]], rtol=0, atol=TOLERANCE)
        assert asrlib.score_sentences(subject, as_targets)["surprisal_bits"].equals(twice)
    assert scored == [1, 2]


def test_a_stored_value_for_an_unknown_target_is_not_served(tiny_folder, monkeypatch):
    table = pd.DataFrame({"sentence": "bas wug", "target": ["bas", "wug"]})
    expected, plain_score = asrlib.score_sentences(tiny_folder("gpt2"), table, store=False), SentenceScorer.score

    def with_a_value(self, rows):
        scores = plain_score(self, rows)
        scores.loc[1, RESULT_COLUMNS] = [7.5, 1, "the model sees its unknown token in the target"]
        return scores

    monkeypatch.setattr(SentenceScorer, "score", with_a_value)
    asrlib.score_sentences(tiny_folder("gpt2"), table)
    monkeypatch.setattr(loading, "load_checkpoint", None)
    pd.testing.assert_frame_equal(asrlib.score_sentences(tiny_folder("gpt2"), table), expected)


def test_a_typed_special_token_is_text(pretrained):
    assert score(pretrained(BERT), ("A [MASK] here.", "[MASK]"), as_typed=True).at[0, "surprisal_tokens"] == 3


def test_a_long_sentence_on_a_masked_model_runs_in_small_batches(tiny):
    subject, fed = tiny("bert", max_position_embeddings=512), []
    with subject.model.get_input_embeddings().register_forward_hook(lambda _, ids, __: fed.append(ids[0].numel())):
        scores = score(subject, ("bas bat " * 200,))
    assert scores.at[0, "surprisal_tokens"] == 400
    assert max(fed) <= subject.batch_tokens


@pytest.mark.parametrize(("model_type", "room"), [("gpt2", 255), ("bert", 254), ("roberta", 252)])
def test_a_sentence_past_the_context_is_refused_by_its_row(tiny, model_type, room):
    fits, too_long = (("bat " + "bas " * (length - 1), "bat") for length in (room, room + 1))
    assert score(tiny(model_type), fits).at[0, "surprisal_bits"] > 0
    with pytest.raises(UserError, match=f"row 1: the sentence has more than the {room} tokens"):
        score(tiny(model_type), fits, too_long)


def test_xlnet_reads_a_target_from_its_left(tiny):
    scores = score(tiny("xlnet"), ("bas bat bax", "bat"), ("bas bat baz", "bat"), ("bes bat", "bat"), ("bas", "bas"))
    first, same_context, other_context, no_context = scores["surprisal_bits"]
    assert first == same_context != other_context
    assert math.isnan(no_context)


def test_a_table_comes_back_unchanged(tiny):
    table = pd.DataFrame({"Sentence": [" bas bat", "bax bat"], "Target": "bat", "rt": [1.5, None]}, index=[7, 7])
    pd.testing.assert_frame_equal(asrlib.score_sentences(tiny("gpt2"), table)[table.columns], table)


def test_an_interrupted_run_goes_on_and_other_options_never_get_its_scores(tiny_folder, tokenizer, monkeypatch):
    table = pd.DataFrame(
        {"sentence": ["bas " * 200 + word for word in tokenizer.convert_ids_to_tokens(range(20, 110))]}
    )
    scored, plain_score = [], SentenceScorer.score

    def score_until_stopped(self, rows):
        if scored and not stops:
            stops.append(rows)
            raise KeyboardInterrupt
        scored.extend(rows)
        return plain_score(self, rows)

    stops = []
    monkeypatch.setattr(SentenceScorer, "score", score_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        asrlib.score_sentences(tiny_folder("gpt2"), table)
    first = asrlib.score_sentences(tiny_folder("gpt2"), table)
    assert scored == list(range(90))
    assert not asrlib.score_sentences(tiny_folder("gpt2"), table, bos=False).equals(first)
    assert "sentence" not in stored_runs(paths.user_store())[0].read()
    monkeypatch.setattr(loading, "load_checkpoint", None)
    pd.testing.assert_frame_equal(asrlib.score_sentences(tiny_folder("gpt2"), table), first)


def test_the_command_writes_the_users_text_back_as_it_was(tiny_folder, tmp_path, capsys):
    lines = ["item,condition,sentence,target", "01,None,bas null,null", "02,nan,bat bas,bas"]
    (tmp_path / "items.csv").write_text("\n".join(lines))
    assert main(["surprisal", str(tmp_path / "items.csv"), "--model", str(tiny_folder("gpt2")), "--no-bos"]) == 0
    out, err = capsys.readouterr()
    assert all(written.startswith(f"{line},") for written, line in zip(out.splitlines(), lines, strict=True))
    assert pd.read_csv(io.StringIO(out))["surprisal_bits"].isna().tolist() == [True, False]
    assert "1 of 2 rows: no value, because the target holds the model's unknown token" in err


def suite_file(folder, formula, **changes):
    def condition(name, *texts):
        return {"condition_name": name, "regions": [{"region_number": n, "content": t} for n, t in enumerate(texts, 1)]}

    items = [
        {"item_number": 1, "conditions": [condition("a", "bas ", "", "bat bax"), condition("b", "bas", "bes", "bat")]}
    ]
    suite = {"meta": {"metric": "sum"}, "predictions": [{"type": "formula", "formula": formula}], "items": items}
    (folder / "suite.json").write_text(json.dumps(suite | changes))
    return folder / "suite.json"


def test_a_suite_gives_a_row_a_region_and_its_predictions(tiny, tiny_folder, tmp_path, capsys):
    file = suite_file(tmp_path, "[(2;%a%) = 0] & [(2;%b%) > 0]")
    scores = asrlib.score_sentences(tiny("gpt2"), file)
    assert scores["sentence"].unique().tolist() == ["bas bat bax", "bas bes bat"]
    assert scores.at[2, "surprisal_bits"] == pytest.approx(plain_causal(tiny("gpt2"), "bas", "bat bax"), abs=TOLERANCE)
    assert scores["prediction_1"].all()
    assert main(["surprisal", str(file), "--model", str(tiny_folder("gpt2"))]) == 0
    assert "hold for 1 of 1 items" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("formula", "changes", "message"),
    [
        ("(9;%a%) < 1", {}, "the suite has no"),
        ("1 < 2", {"items": [{"item_number": 1}]}, "lacks the field 'conditions'"),
        ("1 < 2", {"items": "none"}, "of the wrong kind"),
        ("1 < 2", {"meta": {"metric": "range"}}, "metric"),
    ],
)
def test_a_faulty_suite_is_refused_before_the_model_loads(tmp_path, formula, changes, message):
    with pytest.raises(UserError, match=message):
        asrlib.score_sentences("no/model", suite_file(tmp_path, formula, **changes))


def test_gpt2_gets_the_published_syntaxgym_counts(outside_data, pretrained):
    counts = []
    for file in npi_items.syntaxgym_files():
        scores = asrlib.score_sentences(pretrained(GPT2), fetch(file), bos=False, store=False)
        counts.append(passes(scores).sum())
        assert passes(with_predictions(scores, npi_items.SYNTAXGYM_CRITERIA)).equals(passes(scores))
    assert counts == [37, 38, 22, 35]


@pytest.mark.parametrize(("model", "bos"), [(GPT2, False), ("google-bert/bert-base-cased", True)])
def test_surprisal_at_ever_is_zhang_et_als(outside_data, pretrained, model, bos):
    published = npi_items.zhang_table()
    items = published[published["model"] == model.split("/")[1]].assign(target="ever")
    scores = asrlib.score_sentences(pretrained(model), items, bos=bos, store=False)
    assert len(scores) == npi_items.OUTSIDE_SETS["zhang"].rows
    np.testing.assert_allclose(scores["surprisal_bits"], scores["rating"], rtol=0, atol=0.005)


def test_the_outside_sets_have_their_pinned_sizes(outside_data):
    for read, rows, labels in npi_items.OUTSIDE_SETS.values():
        assert len(read().table.drop_duplicates(labels)) == rows


def test_the_npi_items_are_150_different_sentences_in_the_papers_frame():
    sentences = npi_items.own_sentences()
    assert sentences["sentence"].nunique() == len(sentences) == 150 * 8
    frame = r"(No|Few|Some|Most|Every|The) \w+ that (the|no) .+ have .+ (has|have) ever .+\."
    assert sentences["sentence"].str.fullmatch(frame).all()
    singular = sentences["sentence"].str.contains(" has ever ")
    assert set(sentences[singular]["condition"]) == {"every", npi_items.SINGULAR_NO}


def test_bad_rows_can_be_skipped_and_each_target_shown(tiny):
    table = pd.DataFrame({"sentence": ["bas bat", "bas", "bas " * 300 + "bat"], "target": "bat"})
    scores = asrlib.score_sentences(tiny("gpt2"), table, skip_bad_rows=True, show_targets=True)
    assert scores.at[0, "surprisal_bits"] == pytest.approx(plain_causal(tiny("gpt2"), "bas", "bat"), abs=TOLERANCE)
    assert scores.at[0, "target_match"] == "bas ⟦bat⟧"
    assert scores["surprisal_bits"][1:].isna().all()
    assert scores["surprisal_note"][1:].str.extract("(not in the sentence|too long)")[0].notna().all()
    for _ in range(2):  # the second time from the store
        with pytest.raises(UserError, match=r"row 2: the sentence.*--skip-bad-rows"):
            asrlib.score_sentences(tiny("gpt2"), table.drop(index=1))
        asrlib.score_sentences(tiny("gpt2"), table.drop(index=1), skip_bad_rows=True)


@pytest.mark.parametrize("model_type", ["gpt2", "bloom", "bert"])
def test_a_sentence_after_its_context_is_the_sum_of_its_one_word_regions(tiny, model_type):
    table = pd.DataFrame({"context": ["dis fox"], "a": "bas", "b": "bat", "sentence": "bas bat"})
    regions = asrlib.score_sentences(tiny(model_type), table, context_column="context", region_columns=["a", "b"])
    whole = asrlib.score_sentences(tiny(model_type), table, context_column="context")
    assert regions[["region", "region_text"]].to_numpy().tolist() == [["a", "bas"], ["b", "bat"]]
    assert regions["surprisal_bits"].sum() == pytest.approx(whole.at[0, "surprisal_bits"], abs=TOLERANCE)


def test_a_long_sentence_is_read_a_few_places_at_a_time(pretrained, monkeypatch):
    subject, sentence, read = pretrained("distilbert/distilgpt2"), ("One, two and three. " * 4,), []
    expected = score(subject, sentence, word_boundary=True)
    monkeypatch.setattr("asrlib.subjects.network._LOGITS_AT_ONCE", 10 * subject.embeddings)
    with subject.model.get_output_embeddings().register_forward_hook(lambda _, __, out: read.append(out.shape[1])):
        pd.testing.assert_frame_equal(score(subject, sentence, word_boundary=True), expected, rtol=0, atol=TOLERANCE)
    assert max(read) == 10
