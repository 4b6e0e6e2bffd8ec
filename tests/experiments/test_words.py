import io
import math

import numpy as np
import pandas as pd
import pytest
import torch

import asrlib
from asrlib import UserError
from asrlib.cli import main
from asrlib.experiments.spans import SpanScorer

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
SENTENCES = pd.DataFrame(
    {"id": ["07", "08"], "Sentence": ["Few pilots were flimbering, I said.", "Zoë’s “café” 北京 is open"]}
)


def log2_table(subject, ids):
    with torch.no_grad():
        return subject.model(torch.tensor([ids])).logits[0].double().log_softmax(-1).numpy() / math.log(2)


def test_gpt2_gives_the_published_surprisal_of_every_garden_path_word(outside_data, pretrained):
    if not (file := next(outside_data.glob("caplabnyu/*/*/Surprisals/data/gpt2/items_ClassicGP.gpt2.csv"), None)):
        pytest.skip("needs caplabnyu/sapbenchmark in $ASRLIB_DATA")
    scores = asrlib.score_words(pretrained(GPT2), file, by=["item", "condition"], leading_space=True, store=False)
    assert len(scores) == 1923
    np.testing.assert_allclose(
        scores["surprisal_bits"], scores["sum_surprisal_base2"].astype(float), rtol=0, atol=0.005
    )


@pytest.mark.parametrize("options", [{}, {"bos": False}, {"word_boundary": True}])
def test_a_sentences_words_add_up_to_the_sentence(pretrained, options):
    table = SENTENCES[:1] if options.get("bos") is False else SENTENCES  # its first word is one token
    words = asrlib.score_words(pretrained(GPT2), table, **options)
    whole = asrlib.score_sentences(pretrained(GPT2), table, **options)
    for column in ("surprisal_bits", "surprisal_tokens"):
        np.testing.assert_allclose(words.groupby("id")[column].sum(), whole[column], rtol=0, atol=0.002)
    assert words["surprisal_bits"].isna().sum() == (options.get("bos") is False)


@pytest.mark.parametrize(("model", "options"), [(GPT2, {"word_boundary": True}), (BERT, {})])
def test_each_word_is_what_it_would_be_as_a_target(pretrained, model, options):
    words = asrlib.score_words(pretrained(model), SENTENCES[:1], **options)
    assert words.columns.tolist()[:4] == ["id", "Sentence", "word_number", "word"]
    table = words[["Sentence", "word_number"]]
    targets = asrlib.score_sentences(
        pretrained(model), table, target_column="word_number", target_is="number", **options
    )
    np.testing.assert_allclose(words["surprisal_bits"], targets["surprisal_bits"], rtol=0, atol=0.002)


@pytest.mark.parametrize("word_boundary", [False, True])
def test_entropy_is_that_of_the_prediction_for_the_words_first_token(pretrained, word_boundary):
    subject = pretrained(GPT2)
    words = asrlib.score_words(subject, SENTENCES[:1], entropy=True, word_boundary=word_boundary)
    table = log2_table(subject, [subject.tokenizer.bos_token_id, *subject.tokenizer.encode(SENTENCES.iat[0, 1])])
    expected = -(np.exp2(table) * table).sum(1)[words["context_tokens"]]
    np.testing.assert_allclose(words["entropy_bits"], expected, rtol=0, atol=0.002)


def test_a_masked_models_word_hides_its_punctuation_where_a_whole_sentence_shows_it(pretrained):
    table = pd.DataFrame({"sentence": ["Few pilots were flimbering", "She went home."]})
    words = asrlib.score_words(pretrained(BERT), table).groupby("sentence", sort=False)["surprisal_bits"].sum()
    bare, with_stop = words.to_numpy() - asrlib.score_sentences(pretrained(BERT), table)["surprisal_bits"]
    assert abs(bare) < 0.002 < abs(with_stop)


def test_a_token_that_two_words_share_is_counted_once(pretrained):
    words = asrlib.score_words(pretrained(GPT2), pd.DataFrame({"word": ["He", "left", "(early", ")", "."]}))
    whole = asrlib.score_sentences(pretrained(GPT2), pd.DataFrame({"sentence": ["He left (early)."]}))
    assert words["surprisal_bits"].sum() == pytest.approx(whole.at[0, "surprisal_bits"], abs=0.002)
    assert words["surprisal_tokens"].tolist() == [1, 1, 2, 0, 1]


@pytest.mark.parametrize("per_token", [False, True])
def test_top_gives_the_likeliest_tokens_where_a_row_begins(pretrained, per_token):
    subject = pretrained(GPT2)
    words = asrlib.score_words(subject, SENTENCES[:1], top=3, per_token=per_token)
    table = log2_table(subject, [subject.tokenizer.bos_token_id, *subject.tokenizer.encode(SENTENCES.iat[0, 1])])
    table = table[words["context_tokens"]]
    texts = [[subject.tokenizer.decode([token]) for token in best] for best in np.argsort(-table)[:, :3]]
    assert words[["top_1", "top_2", "top_3"]].to_numpy().tolist() == texts
    np.testing.assert_allclose(words.filter(regex=r"top_\d_bits"), np.sort(-table)[:, :3], rtol=0, atol=0.002)


@pytest.mark.parametrize(("model", "options"), [(GPT2, {}), (GPT2, {"word_boundary": True}), (BERT, {})])
def test_a_words_tokens_add_up_to_it(pretrained, model, options):
    tokens = asrlib.score_words(pretrained(model), SENTENCES[:1], per_token=True, **options)
    words = asrlib.score_words(pretrained(model), SENTENCES[:1], **options)
    by_word = tokens.groupby("word_number")
    np.testing.assert_allclose(by_word["surprisal_bits"].sum(), words["surprisal_bits"], rtol=0, atol=0.002)
    assert by_word["token_number"].agg(list).tolist() == [list(range(1, n + 1)) for n in words["surprisal_tokens"]]
    spelt = "".join(tokens["token"])
    assert spelt == SENTENCES.iat[0, 1] if model == GPT2 else "fl##im##ber##ing," in spelt
    stored = asrlib.score_words(pretrained(model), SENTENCES[:1], per_token=True, **options)
    pd.testing.assert_frame_equal(stored, tokens)


def test_the_command_gives_tokens_and_their_rivals_also_where_a_row_has_no_value(tiny_folder, tmp_path, capsys):
    (tmp_path / "words.csv").write_text("zone,word\n1,bas\n2,\n3,wug bat\n")
    options = ["--model", str(tiny_folder("gpt2")), "--top", "2", "--per-token", "--no-bos"]
    assert main(["words", str(tmp_path / "words.csv"), *options]) == 0
    tokens = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype=str).fillna("")
    assert tokens["token"].tolist() == ["bas", "", "<unk>", "bat"]
    assert tokens["token_number"].tolist() == ["1", "", "1", "2"]
    assert tokens["surprisal_bits"].astype(bool).tolist() == [False, False, False, True]
    assert tokens["top_2"].astype(bool).tolist() == [False, False, True, True]
    assert main(["verify", "words", str(tmp_path / "words.csv"), *options]) == 0


@pytest.mark.parametrize("model_type", ["gpt2", "bloom", "bert"])
@pytest.mark.parametrize(("options", "least"), [({"window": 256}, 128), ({"window": 20, "least_context": 15}, 15)])
def test_a_long_text_is_read_through_a_window_whose_context_is_recorded(
    tiny, tokenizer, tmp_path, model_type, options, least
):
    subject, ids = tiny(model_type), np.random.default_rng(0).integers(20, 200, 400).tolist()
    (tmp_path / "story.txt").write_text(" ".join(tokenizer.convert_ids_to_tokens(ids)))
    words = asrlib.score_words(subject, tmp_path / "story.txt", **options)
    assert words["word_number"].tolist() == list(range(1, 401))
    assert (words["context_tokens"] >= np.minimum(least, words.index)).all()
    assert words["context_tokens"].max() < options["window"]
    for at in range(0, 400, 19):
        start = at - words.at[at, "context_tokens"]
        if model_type == "bert":
            seen = [tokenizer.cls_token_id, *ids[start : start + options["window"] - 2], tokenizer.sep_token_id]
            seen[at - start + 1] = tokenizer.mask_token_id
            expected = log2_table(subject, seen)[at - start + 1, ids[at]]
        else:
            expected = log2_table(subject, [tokenizer.bos_token_id, *ids[start:at]])[-1, ids[at]]
        assert words.at[at, "surprisal_bits"] == pytest.approx(-expected, abs=0.002)


def test_rows_keep_their_order_and_a_text_that_many_read_is_scored_once(tiny, monkeypatch):
    rows = [
        (reader, story, word)
        for reader in "ab"
        for pair in zip(["bas", "bat"], ["dis", "fox"], strict=True)
        for story, word in enumerate(pair)
    ]
    table = pd.DataFrame(rows, columns=["reader", "story", "Word"], index=[5] * 8)
    scored, score = [], SpanScorer.score
    monkeypatch.setattr(SpanScorer, "score", lambda self, rows: scored.extend(rows) or score(self, rows))
    words = asrlib.score_words(tiny("gpt2"), table, by=["reader", "story"])
    assert len(scored) == 4
    pd.testing.assert_frame_equal(words[table.columns], table)
    alone = asrlib.score_words(tiny("gpt2"), pd.DataFrame({"sentence": ["bas bat", "dis fox"]}), store=False)
    np.testing.assert_allclose(words["surprisal_bits"], alone["surprisal_bits"][[0, 2, 1, 3] * 2], atol=1e-4)


def test_a_text_file_is_one_text_unless_its_lines_are_told_apart(tiny, tmp_path, caplog):
    (tmp_path / "a.txt").write_bytes("\ufeffbas  bat\r\n\r\n\tdis\u200b fox\r\n".encode())
    running, lines = (asrlib.score_words(tiny("gpt2"), tmp_path / "a.txt", by=by) for by in ((), "line"))
    assert running[["line", "word_number", "word"]].to_numpy().tolist() == [
        [1, 1, "bas"],
        [1, 2, "bat"],
        [3, 3, "dis"],
        [3, 4, "fox"],
    ]
    assert lines["context_tokens"].tolist() == [0, 1, 0, 1]
    assert "--by line" in caplog.text
    (tmp_path / "a.txt").write_text("story\tword\n1\tbas\n")
    assert asrlib.score_words(tiny("gpt2"), tmp_path / "a.txt")["word"].tolist() == ["bas"]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"text": ["bas"]}, {}, "but: text. `--word-column`"),
        ({"word": ["bas"]}, {"by": "story"}, "no column named story. Its columns are: word"),
        ({"word": ["bas", "bat"], "story": ["1", ""]}, {"by": "story"}, "belongs to no text"),
        ({"sentence": ["bas"], "word_number": [1]}, {}, "already has a column word_number"),
        ({"word": ["bas"], "token": ["bas"]}, {"per_token": True}, "already has a column token"),
        ({"word": ["bas"]}, {"top": 101}, "top must be a whole number from 0 to 100"),
        ({"word": ["bas"]}, {"window": 300}, "cannot be wider"),
        ({"word": ["bas"]}, {"least_context": 255}, "must be below"),
        ({"word": ["bas " * 300]}, {}, "does not fit into the window"),
    ],
)
def test_a_faulty_table_is_refused(tiny, columns, options, message):
    with pytest.raises(UserError, match=message):
        asrlib.score_words(tiny("gpt2"), pd.DataFrame(columns), **options)


def test_several_models_give_a_column_model(tiny, tiny_folder):
    table = pd.DataFrame({"sentence": ["bas bat"]})
    for score in (asrlib.score_words, asrlib.score_sentences):
        both = score([tiny_folder("gpt2"), tiny("bert")], table)
        for name, model_type in zip(both["model"].unique(), ["gpt2", "bert"], strict=True):
            rows = both[both["model"] == name].drop(columns="model").reset_index(drop=True)
            pd.testing.assert_frame_equal(rows, score(tiny(model_type), table))
