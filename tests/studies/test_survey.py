import pytest

from asrlib import UserError
from studies.archive import MODELS
from studies.survey import declared_plan, plan_runs, results


def test_cycles_caps_every_run_and_the_other_numbers_cap_theirs():
    settings = ["seen/seen", "random/same", "seen/random", "random/random"]
    caps = {
        "control_cycles": 50,
        "seen_cycles": 5,
        "seen_probe_cycles": 3,
        "thesis_cycles": 8,
        "thesis_for_seen": False,
    }
    assert list(plan_runs(settings, ["thesis", "corrected"], cycles=20, **caps).items()) == [
        (("random/random", "corrected"), 20),
        (("random/random", "thesis"), 8),
        (("seen/random", "corrected"), 5),
        (("seen/seen", "corrected"), 3),
        (("random/same", "corrected"), 20),
        (("random/same", "thesis"), 8),
    ]


def test_values_as_plain_papermill_passes_them():
    assert plan_runs("random/same", "thesis", cycles=2) == {("random/same", "thesis"): 2}
    with pytest.raises(UserError, match="True or False"):
        plan_runs("random/same", "thesis", cycles=2, thesis_for_seen="false")


def test_only_the_published_runs_count_as_published():
    assert results(MODELS["bert"], declared_plan("bert"), seed=0, device="cpu").as_published
    assert not results(MODELS["bert"], declared_plan("bert", max_cycles=4)).as_published


def test_seen_settings_without_a_ranking_are_left_out_with_the_reason(tiny_folder):
    plan = plan_runs(["random/random", "seen/seen"], ["corrected"], cycles=1)
    result = results(str(tiny_folder("gpt2")), plan)
    assert list(result.runs) == [("random/random", "corrected")]
    assert "asrlib mine" in result.left_out
