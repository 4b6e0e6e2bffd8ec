import io
import math
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import asrlib
from asrlib import UserError
from asrlib.analysis.intervals import intervals_of
from asrlib.cli import main
from asrlib.experiments.grammar import GrammarRun, GrammarScorer
from asrlib.files import paths
from asrlib.stimuli.grammars.reading import read_grammar, shipped_grammars
from asrlib.stimuli.trigrams.design import Design
from asrlib.stimuli.vocabulary import token_text
from asrlib.store.finding import stored_runs
from asrlib.store.verification import verify
from asrlib.subjects.checkpoint import Checkpoint, name_checkpoint
from asrlib.subjects.framing import LeftToRight
from asrlib.subjects.protocol import Effort
from studies.learners import learner
from studies.readout import first_cycles

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"


def spelt_out(primes, probes, **more):
    return {
        "primes": {name: {"strings": strings, "order": "given"} for name, strings in primes.items()},
        "probes": {name: {"strings": strings} for name, strings in probes.items()},
    } | more


@cache
def untouched(name, family):
    kind = transformers.AutoModelForMaskedLM if family == "masked" else transformers.AutoModelForCausalLM
    return kind.from_pretrained(name).eval()


@torch.no_grad()
def plain(subject, before, probe, pause, score_pause=False):
    """Each word's log2 probability, from one forward pass a piece."""
    tokens, model = subject.tokenizer, untouched(subject.checkpoint.model, subject.family)

    def pieces(text):
        return [tokens.encode(f" {word}", add_special_tokens=False) for word in text.split()]

    closing = tokens.convert_tokens_to_ids(pause or ".")
    context = [piece for prime in before for word in [*pieces(prime), [closing] * bool(pause)] for piece in word]
    words = [*pieces(probe), [closing]] if score_pause else pieces(probe)
    flat, values = [piece for word in words for piece in word], []
    for known, piece in enumerate(flat):
        seen = context + flat[:known]
        if subject.family == "masked":
            ids = [
                tokens.cls_token_id,
                *seen,
                *[tokens.mask_token_id] * (len(flat) - known),
                closing,
                tokens.sep_token_id,
            ]
            logits = model(torch.tensor([ids])).logits[0, len(seen) + 1]
        elif subject.family == "xlnet":
            seen = tokens.encode(subject.checkpoint.padding, add_special_tokens=False) + seen
            last = torch.zeros(1, 1, len(seen) + 1).index_fill(2, torch.tensor(len(seen)), 1)
            ids = torch.tensor([[*seen, tokens.mask_token_id]])
            logits = model(ids, perm_mask=last.expand(1, len(seen) + 1, -1), target_mapping=last).logits[0, 0]
        else:
            logits = model(torch.tensor([[tokens.bos_token_id, *seen]])).logits[0, -1]
        values.append(logits.double().log_softmax(-1)[piece].item() / math.log(2))
    return np.add.reduceat(values, np.cumsum([0, *map(len, words)])[:-1])


def assert_plain(subject, primes, probes, pause):
    scores = asrlib.run_grammar(subject, spelt_out(primes, probes, pause=pause), cycles=1, store=False)
    strings = [(before, probe) for before in primes.values() for group in probes.values() for probe in group]
    primed = np.concatenate([plain(subject, before, probe, pause) for before, probe in strings])
    unprimed = np.concatenate([plain(subject, [], probe, pause) for _, probe in strings])
    assert scores["word"].tolist() == [word for _, probe in strings for word in probe.split()]
    values = scores[["log2_p_primed", "log2_p_unprimed", "log2_ratio"]].T
    np.testing.assert_allclose(values, [primed, unprimed, primed - unprimed], rtol=0, atol=0.002)


@pytest.mark.parametrize("model", [GPT2, BERT])
def test_real_models_give_plain_numbers_for_words_of_several_pieces(pretrained, model):
    assert len(pretrained(model).tokenizer.tokenize(" flimber")) > 1
    primes = {"ABA": ["ga tiptop ga", "wadim na wadim"], "ABBA": ["ga tiptop tiptop ga"]}
    assert_plain(pretrained(model), primes, {"ABA": ["flimber fe flimber"], "ABBA": ["wo kicey kicey wo"]}, ".")


strings = st.lists(
    st.lists(st.sampled_from(["bas", "bat", "dis", "fox"]), min_size=1, max_size=5).map(" ".join),
    min_size=1,
    max_size=3,
)
groups = st.fixed_dictionaries({"one": strings, "two": strings}, optional={"three": strings})


@pytest.fixture(scope="module", params=["gpt2", "bloom", "bert", "xlnet"])
def any_subject(request, tiny_folder):
    return asrlib.load_subject(tiny_folder(request.param), "cpu", padding="gus gut" if request.param == "xlnet" else "")


@settings(max_examples=8)
@given(primes=groups, probes=groups, pause=st.sampled_from([".", ",", ""]))
def test_any_small_design_gives_plain_numbers(any_subject, primes, probes, pause):
    assert_plain(any_subject, primes, probes, pause)


def one_language(words, sample, **more):
    return {
        "words": {"A": words, "B": {"random": 1}},
        "rules": {"S": ["A B", "A S B", "S S"]},
        "primes": {"training": {"strings": "S", "length": {"most": 4}, "sample": sample, "order": "no-repeats"}},
        "probes": {
            "new": {"strings": "S", "length": {"most": 4}, "sample": 1, "unseen": True},
            "foil": {"like": "new", "violate": "replace", "rename": "random"},
        },
    } | more


def assert_plain_when_drawn(subject, design, seed):
    """The plain passes go by the words' texts, which they tokenize anew."""
    grammar, scores = read_grammar(design), asrlib.run_grammar(subject, design, 2, seed, store=False)
    drawn = GrammarScorer(grammar, seed, subject).draw(1)
    before = [" ".join(word.text for word in prime) for prime in drawn.primes["training"]]
    for _, rows in scores[scores["cycle"] == 1].groupby(["probe", "string_number"]):
        probe = rows["string"].iloc[0]
        assert rows["word"].tolist() == ([*probe.split(), grammar.pause] if grammar.score_pause else probe.split())
        expected = [plain(subject, primes, probe, grammar.pause, grammar.score_pause) for primes in (before, [])]
        np.testing.assert_allclose(rows[["log2_p_primed", "log2_p_unprimed"]].T, expected, rtol=0, atol=0.002)


@pytest.mark.parametrize("model", [GPT2, BERT])
def test_real_models_give_plain_numbers_for_rules_foils_pieces_and_the_pause(pretrained, model):
    assert_plain_when_drawn(pretrained(model), one_language({"random": 2, "pieces": 2}, 2, score_pause=True), 0)


@pytest.mark.parametrize("model_type", ["gpt2", "bert"])
@settings(max_examples=8)
@given(seed=st.integers(0, 99), sample=st.integers(1, 9), pause=st.sampled_from([".", ",", ""]), scored=st.booleans())
def test_any_drawn_design_gives_plain_numbers(tiny, model_type, seed, sample, pause, scored):
    design = one_language(["bas", "bat"], sample, pause=pause, score_pause=scored and bool(pause))
    assert_plain_when_drawn(tiny(model_type), design, seed)


class Bigrams:
    """Expects what has followed the last token so far."""

    max_length, device, chunk_tokens = math.inf, "cpu", 10**6

    def __init__(self, tokenizer):
        self.tokenizer, self.embeddings = tokenizer, len(tokenizer)
        self.checkpoint = Checkpoint("bigrams", origin="wired")
        self.framing = LeftToRight(tokenizer, self.checkpoint)

    def identity(self):
        return None

    def effort(self, readings):
        return Effort("counting", len(readings))

    def log2_probabilities(self, readings, tokens, sets=()):
        followers = ([b for a, b in pairwise(ids[: at + 1]) if a == ids[at]] for ids, at in readings)
        seen = zip(followers, tokens, strict=True)
        return np.log2([(after.count(token) + 1 / self.embeddings) / (len(after) + 1) for after, token in seen])


def test_a_bigram_learner_prefers_saffrans_words_to_the_part_words(make_tokenizer):
    grammar = read_grammar("saffran")
    subject = Bigrams(make_tokenizer(["<unk>", "<s>", *grammar.literals(grammar.primes)]))
    whole, within = (asrlib.run_grammar(subject, "saffran", 16, from_position=first) for first in (1, 2))
    assert asrlib.effects(whole).iloc[0][["prime", "term"]].tolist() == ["stream", "word against part-word"]
    assert asrlib.effects(whole).at[0, "low"] > 0
    assert asrlib.choices(whole).at[0, "share"] > 0.75
    # Within a word, each step is certain. A part-word crosses to one of three words.
    assert asrlib.effects(within).at[0, "bits"] == pytest.approx(math.log2(3), abs=0.15)
    assert asrlib.choices(within).at[0, "share"] == 1


def test_an_untrained_network_on_random_words_is_at_chance(tiny_folder):
    design = yaml.safe_load(shipped_grammars()["reber"].read_text())
    design["words"] = {letter: {"random": 1} for letter in "TPVXS"}
    design["primes"]["training"]["repeats"] = 1
    untrained = replace(name_checkpoint(tiny_folder("gpt2", initializer_range=0.02)), origin="untrained")
    scores = asrlib.run_grammar(untrained, design, 32)
    effect, choice = asrlib.effects(scores).iloc[0], asrlib.choices(scores).iloc[0]
    assert -0.1 < effect["low"] < effect["high"] < 0.1
    assert 0.4 < choice["low"] < 0.5 < choice["high"] < 0.6


def test_a_run_whose_strings_vary_is_stored_resumed_verified_and_listed(tiny_folder, tmp_path):
    design = one_language(["bas", "bat"], 3, score_pause=True, title="{a} and {")
    design["probes"]["foil"]["rename"] = {"bas": "dis"}
    for cycles in (2, 6, 6):
        scores = asrlib.run_grammar(tiny_folder("gpt2"), design, cycles, from_position=2, store=tmp_path)
    fresh = asrlib.run_grammar(tiny_folder("gpt2"), design, 6, from_position=2, store=False)
    pd.testing.assert_frame_equal(scores, fresh, atol=1e-4)
    assert scores.groupby("cycle").size().nunique() > 1
    assert [check.outcome for check in verify(tmp_path, 0, "cpu")] == ["ok"]
    [manifest] = (stored.manifest() for stored in stored_runs(tmp_path, "grammar"))
    assert GrammarRun.from_manifest(manifest).describe(manifest).title == "{a} and {"


@pytest.mark.parametrize(
    ("primes", "probes", "message"),
    [
        ({"strings": ["bas", "dis", "bat " * 130], "repeats": 2}, {}, r"primes\.training.*holds 256"),
        ({"strings": ["bas", "dis", "fox"]}, {"strings": "fox", "unseen": True}, r"probes\.a.*can leave 0"),
        ({"strings": "bas"}, {"strings": ["bas bat", "dis fox", "fox fox"], "sample": 1}, "'fox fox' has no foil"),
    ],
)
def test_what_would_fail_in_a_later_cycle_is_refused_before_any_scoring(tiny, primes, probes, message):
    foils = {"like": "a", "violate": "swap"} if "sample" in probes else "bat"
    design = {"primes": {"training": primes | {"sample": 1}}, "probes": {"a": probes or "dis", "b": foils}}
    assert len(asrlib.run_grammar(tiny("gpt2"), design, 1, store=False))
    with pytest.raises(UserError, match=message):
        asrlib.run_grammar(tiny("gpt2"), design, 32)
    assert not paths.user_store().exists()


@pytest.mark.parametrize("name", ["saffran", "reber", "reber-transfer", "anbn"])
def test_the_shipped_designs_of_one_language_fit_gpt2(pretrained, caplog, name):
    assert GrammarScorer(read_grammar(name), 0, pretrained(GPT2), cycles=32).draw(0).primes
    assert not caplog.text


def test_the_command_gives_effects_choices_and_a_figure_for_one_language(tiny_folder, tmp_path, capsys):
    (tmp_path / "mine.yml").write_text(yaml.safe_dump(one_language(["bas", "bat"], 3), sort_keys=False))
    options = ["--model", str(tiny_folder("gpt2")), "--cycles", "4", "--figure", str(tmp_path / "a.svg")]
    assert main(["grammar", str(tmp_path / "mine.yml"), *options]) == 0
    out, err = capsys.readouterr()
    [line] = [line for line in err.splitlines() if "new against foil" in line]
    for table in (asrlib.effects, asrlib.choices):
        assert str(intervals_of(table(pd.read_csv(io.StringIO(out))))[0]) in line
    assert "new against foil" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("model", [GPT2, BERT])
def test_a_cycle_of_the_thesis_spelt_out_gives_the_values_of_score_probes(pretrained, model):
    subject = pretrained(model)
    (cycle,) = first_cycles(subject, 3, 1, Design(vocabulary="words", probe_tokens=2))

    def written(by_pattern):
        return {
            name: [" ".join(token_text(subject.tokenizer, t) for t in tri) for tri in tris]
            for name, tris in by_pattern.items()
        }

    scores = asrlib.run_grammar(subject, spelt_out(written(cycle.primes), written(cycle.probes)), 1, store=False)
    probes = [probe for group in cycle.probes.values() for probe in group]
    expected = pd.concat(asrlib.score_probes(subject, primes, probes) for primes in cycle.primes.values())
    for position in (2, 3):
        for kind in ("primed", "unprimed"):
            ours = scores.loc[scores["position"] == position, f"log2_p_{kind}"]
            np.testing.assert_allclose(ours, expected[f"log2_p{position}_{kind}"], rtol=0, atol=0.002)


@pytest.mark.parametrize("name", ["three-patterns", "abca-abcb", "abbcd-abccd-gaps"])
def test_a_sameness_detector_shows_the_effect_and_an_untrained_network_none(tiny_folder, name):
    assert asrlib.effects(asrlib.run_grammar(learner("sameness detector"), name, 4, store=False))["low"].min() > 2
    untrained = replace(name_checkpoint(tiny_folder("gpt2", initializer_range=0.02)), origin="untrained")
    overall = asrlib.effects(asrlib.run_grammar(untrained, name, 32)).iloc[0]
    assert -0.01 < overall["low"] < overall["high"] < 0.01


def test_a_run_is_stored_resumed_and_verified_and_its_title_does_not_count(tiny_folder, tmp_path, monkeypatch, capsys):
    scored, score = [], GrammarScorer.score
    monkeypatch.setattr(GrammarScorer, "score", lambda self, chunk: scored.extend(chunk) or score(self, chunk))
    text = (paths.book_root() / "book/grammars/aab-abb-gaps.yml").read_text()
    (tmp_path / "renamed.yml").write_text(text.replace("title:", "title: My"))
    (tmp_path / "other.yml").write_text(text.replace("most: 3", "most: 2"))
    asrlib.run_grammar(tiny_folder("gpt2"), "aab-abb-gaps", 2)
    longer = asrlib.run_grammar(tiny_folder("gpt2"), tmp_path / "renamed.yml", 3)
    asrlib.run_grammar(tiny_folder("gpt2"), tmp_path / "other.yml", 1)
    assert scored == [0, 1, 2, 0]
    pd.testing.assert_frame_equal(
        longer, asrlib.run_grammar(tiny_folder("gpt2"), "aab-abb-gaps", 3, store=False), atol=1e-4
    )
    assert main(["verify", "--store", str(paths.user_store())]) == 0
    assert capsys.readouterr().out.count(",ok,") == 2


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ("marcus-1", r"words\.A.*'ga' is the unknown token"),
        ("gomez-2", r"primes\.language 1.*291 tokens.*holds 256"),
        ("no-such", "no grammar of that name: .*marcus-1"),
        (spelt_out({"a": "A", "b": "A A"}, {"a": "bas", "b": "bat"}, words={"A": {"random": 500}}), "need 500 tokens"),
        (one_language({"random": 2, "pieces": 2}, 2), "words of several pieces need 4 tokens"),
    ],
)
def test_a_design_that_the_model_cannot_take_is_refused_before_any_scoring(tiny, design, message):
    with pytest.raises(UserError, match=message):
        asrlib.run_grammar(tiny("gpt2"), design)
    assert not paths.user_store().exists()


def test_effects_are_t_intervals_over_cycles_of_summed_strings(tiny):
    design = {
        "words": {name: {"random": 3} for name in "ABXY"},
        "primes": {"ABA": "A B A", "ABBA": "A B B A", "AAB": "A A B"},
        "probes": {"ABA": "X Y X", "ABBA": {"strings": "X Y Y X", "combine": "paired"}, "AAB": "X X Y", "AB": "X Y"},
    }
    first, second = (asrlib.run_grammar(tiny("gpt2", seed=seed), design, 6, store=False) for seed in (0, 1))

    def pair(scores):
        cells = (
            scores.groupby(["prime", "probe", "cycle", "string"])["log2_ratio"].sum().groupby(level=[0, 1, 2]).mean()
        )
        return (cells["ABA", "ABA"] + cells["ABBA", "ABBA"] - cells["ABA", "ABBA"] - cells["ABBA", "ABA"]) / 2

    effects = asrlib.effects(first).set_index("term")
    assert effects.index.tolist() == ["overall", "ABA against ABBA", "ABA against AAB", "ABBA against AAB"]
    assert effects.at["overall", "bits"] == pytest.approx(effects["bits"][1:].mean())
    assert effects.iloc[1].tolist() == pytest.approx(
        [pair(first).mean(), *stats.ttest_1samp(pair(first), 0).confidence_interval(), 6]
    )
    paired = asrlib.effects(first, against=second[second["cycle"] > 0][::-1]).iloc[1]
    assert paired[["low", "high"]].tolist() == pytest.approx(
        stats.ttest_rel(pair(first)[1:], pair(second)[1:]).confidence_interval()
    )
    with pytest.raises(UserError, match="same groups"):
        asrlib.effects(first, against=second[second["prime"] != "AAB"])


def test_effects_of_priming_are_the_books_and_leave_neutral_primes_out(tiny):
    published = asrlib.effects(asrlib.run_priming(GPT2, cycles=768)).iloc[0]
    assert (published["bits"], published["high"] - published["bits"]) == pytest.approx((0.56, 0.04), abs=0.005)
    neutral, usual = (asrlib.run_priming(tiny("gpt2"), cycles=3, neutral_primes=flag) for flag in (True, False))
    pd.testing.assert_frame_equal(asrlib.effects(neutral), asrlib.effects(usual), atol=1e-4)


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_the_command_takes_several_models_and_draws_their_effects(tiny_folder, tmp_path, capsys, kind, start):
    models = [str(tiny_folder(name)) for name in ("gpt2", "bert")]
    options = ["--model", models[0], "--model", models[1], "--cycles", "2", "--figure", str(tmp_path / f"a.{kind}")]
    assert main(["grammar", "aab-abb", *options]) == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out))["model"].unique().tolist() == models
    assert err.count("AAB against ABB") == 2
    assert (tmp_path / f"a.{kind}").read_bytes().startswith(start)


def test_show_prints_words_and_pieces_and_loads_no_weights(monkeypatch, capsys):
    monkeypatch.setattr(transformers.PreTrainedModel, "from_pretrained", None)
    assert main(["grammar", "marcus-1", "--model", GPT2, "--show"]) == 0
    out = capsys.readouterr().out
    assert "wo fe wo\n  Ġwo Ġfe Ġwo" in out
    assert "Ġga Ġti Ġga ." in out
    assert "<|endoftext|> Ġwo ⟦Ġfe⟧" in out
    assert read_grammar("marcus-1").title in out
    assert main(["grammar", "reber", "--model", GPT2, "--show"]) == 0
    foils = capsys.readouterr().out.partition("probe ungrammatical\n")[2].partition("\n\n")[0]
    assert len(foils.splitlines()) == 2 * 10


def test_words_that_a_tokenizer_merges_are_refused_where_strings_must_differ(pretrained):
    design = {"primes": {"t": "a b"}, "probes": {"x": "a b", "y": {"like": "x", "rename": {"a": "m", "b": "M"}}}}
    with pytest.raises(UserError, match=r"probes\.y.*are the same word"):
        asrlib.run_grammar(pretrained(BERT), design)


def test_priming_gives_its_stimuli_as_text(tiny, tokenizer):
    row = asrlib.run_priming(tiny("gpt2"), cycles=1, text=True).iloc[-1]
    assert row["probe_text"].split() == tokenizer.convert_ids_to_tokens(row[["token1", "token2", "token3"]].tolist())
    assert row["primes_text"].split()[:4] == [
        *tokenizer.convert_ids_to_tokens(list(map(int, row["primes"].split()[:3]))),
        ".",
    ]


def test_stimuli_that_are_not_at_hand_have_no_text(monkeypatch):
    monkeypatch.delenv("ASRLIB_DATA", raising=False)
    assert (
        asrlib.run_priming(GPT2, "seen/seen", cycles=1, text=True)[["primes_text", "probe_text"]].isna().all(axis=None)
    )


def test_a_run_warns_of_log_probabilities_that_would_drown_its_effect(caplog):
    asrlib.run_priming(GPT2, cycles=128)
    assert not caplog.text
    asrlib.run_priming("EleutherAI/pythia-160m", cycles=128)
    assert "of 128 cycles" in caplog.text
    asrlib.run_grammar("EleutherAI/pythia-160m", "three-patterns", 64, 2026)
    assert "of 64 cycles" in caplog.text


@pytest.mark.parametrize("kind", ["gpt2", "bert"])
def test_leaving_out_the_first_word_changes_no_other_value_and_no_effect(tiny_folder, tmp_path, kind):
    whole = asrlib.run_grammar(tiny_folder(kind), "aab-abb-thesis", 3, store=tmp_path)
    later = asrlib.run_grammar(tiny_folder(kind), "aab-abb-thesis", 3, from_position=2, store=tmp_path)
    pd.testing.assert_frame_equal(later, whole.query("position > 1").reset_index(drop=True), rtol=0, atol=1e-4)
    pd.testing.assert_frame_equal(asrlib.effects(later), asrlib.effects(whole), rtol=0, atol=1e-4)
    assert [check.outcome for check in verify(tmp_path, 0, "cpu")] == ["ok", "ok"]
    with pytest.raises(UserError, match="from_position must be a whole number from 1 to 3"):
        asrlib.run_grammar(tiny_folder(kind), "aab-abb-thesis", from_position=4)


@pytest.mark.parametrize("from_position", [1, 2])
def test_strings_are_numbered_within_their_group_even_if_they_are_alike(tiny_folder, from_position):
    design = spelt_out({"a": "bas bat", "b": "bat bas"}, {"a": ["dis fox", "dis fox", "fox dis fox"], "b": "dis dis"})
    fresh, stored = (asrlib.run_grammar(tiny_folder("gpt2"), design, 2, from_position=from_position) for _ in range(2))
    pd.testing.assert_frame_equal(fresh, stored)
    assert stored.columns[3:5].tolist() == ["string", "string_number"]
    expected = [1, 1, 2, 2, 3, 3, 3, 1, 1] if from_position == 1 else [1, 2, 3, 3, 1]
    assert stored["string_number"].tolist() == expected * 4
