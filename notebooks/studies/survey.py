"""All the runs of one model that a chapter reports, over settings and protocols."""

import inspect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import pandas as pd

from asrlib.analysis.effects import effect_breakdown
from asrlib.analysis.intervals import Interval
from asrlib.build.plan import chapter_parameters, departure_if
from asrlib.errors import UserError, check_choice, check_flag, whole_number
from asrlib.experiments.priming import MAX_CYCLES, run_priming
from asrlib.stimuli.trigrams.design import SETTINGS, Design
from asrlib.stimuli.trigrams.ranking import NoThesisRankingError
from asrlib.subjects.checkpoint import PROTOCOLS
from studies.archive import MODELS

Plan = dict[tuple[str, str], int]  # cycles, by (setting, protocol)


@dataclass
class Survey:
    model: str
    as_published: bool  # whether these are exactly the runs that the book's discussion was written for
    runs: dict[tuple[str, str], pd.DataFrame] = field(default_factory=dict)  # by (setting, protocol)
    left_out: str = ""  # why the seen settings are missing, if they are
    _effects: dict[tuple[str, str], dict[str, Interval]] = field(default_factory=dict)

    def effects(self, setting: str, protocol: str) -> dict[str, Interval]:
        """One run's by part, worked out once."""
        if (setting, protocol) not in self._effects:
            self._effects[setting, protocol] = effect_breakdown(self.runs[setting, protocol])
        return self._effects[setting, protocol]

    @property
    def main(self) -> pd.DataFrame:
        return self.runs["random/random", "corrected"]

    @property
    def notices(self) -> list[str]:
        return [
            departure_if(not self.as_published),
            self.left_out and f"The seen settings are left out. {self.left_out}",
        ]


def plan_runs(
    settings: Sequence[str],
    protocols: Sequence[str],
    *,
    cycles: int,
    control_cycles: int = MAX_CYCLES,
    seen_cycles: int = MAX_CYCLES,
    seen_probe_cycles: int = MAX_CYCLES,
    thesis_cycles: int = MAX_CYCLES,
    thesis_for_seen: bool = True,
) -> Plan:
    """Give each run `cycles` cycles, or fewer where one of the other numbers caps it."""
    check_flag("thesis_for_seen", thesis_for_seen)
    plan = {}
    for setting, protocol in product(
        _choices("setting", settings, SETTINGS), _choices("protocol", protocols, PROTOCOLS)
    ):
        seen = Design(setting).needs_ranking
        caps = {
            "cycles": (cycles, True),
            "control_cycles": (control_cycles, setting == "random/same"),
            "seen_cycles": (seen_cycles, seen),
            "seen_probe_cycles": (seen_probe_cycles, seen and SETTINGS[setting].probes != "random"),
            "thesis_cycles": (thesis_cycles, protocol == "thesis"),
        }
        if thesis_for_seen or not seen or protocol != "thesis":
            plan[setting, protocol] = min(
                whole_number(name, cap, 1, MAX_CYCLES) for name, (cap, applies) in caps.items() if applies
            )
    if not plan:
        raise UserError("These settings and protocols leave nothing to run. Is thesis_for_seen off?")
    return plan


def declared_plan(thesis_model: str, max_cycles: int = MAX_CYCLES, *, published: bool = False) -> Plan:
    """The runs that the results chapter of "bert" or "gpt2" asks for in this build, or in the published book."""
    whole_number("max_cycles", max_cycles, 1, MAX_CYCLES)
    chapter = chapter_parameters(f"results-{thesis_model}", published=published)
    plan = plan_runs(**{name: chapter[name] for name in inspect.signature(plan_runs).parameters})
    return {run: min(cycles, max_cycles) for run, cycles in plan.items()}


def results(model: str, plan: Plan, **options: Any) -> Survey:
    """Run the plan, with further options for `run_priming`. Seen settings that lack a ranking are left out."""
    defaults = inspect.signature(run_priming).parameters
    unchanged = all(options[name] == defaults[name].default for name in options.keys() - {"device", "scheduler"})
    published = (declared_plan(name, published=True) for name in ("bert", "gpt2") if MODELS[name] == model)
    result = Survey(model, as_published=unchanged and plan in published)
    for (setting, protocol), cycles in plan.items():
        if result.left_out and Design(setting).needs_ranking:
            continue
        own = options | {"prime_design": "thesis"} if SETTINGS[setting].primes == "seen" else options
        try:
            result.runs[setting, protocol] = run_priming(model, setting, protocol, cycles, **own)
        except NoThesisRankingError as error:
            result.left_out = str(error)
    if result.left_out and not result.runs:
        raise UserError(result.left_out)
    return result


def thesis_surveys(max_cycles: int, seed: int, device: str, bert_model: str = MODELS["bert"]) -> dict[str, Survey]:
    """The declared runs of "bert" and "gpt2", or their like under another seed or with another BERT."""
    models = {"bert": bert_model, "gpt2": MODELS["gpt2"]}
    return {
        name: results(model, _with_main_run(declared_plan(name, max_cycles)), seed=seed, device=device)
        for name, model in models.items()
    }


def _with_main_run(plan: Plan) -> Plan:
    """The summaries rest on random/random, whatever else a results chapter leaves out."""
    return {("random/random", protocol): max(plan.values()) for protocol in PROTOCOLS} | plan


def _choices(name: str, given: Sequence[str], options: Collection[str]) -> list[str]:
    """The chosen options, in their usual order."""
    given = given if isinstance(given, list | tuple) else [given]  # type: ignore[list-item]
    for value in given:
        check_choice(name, value, options)
    return [option for option in options if option in given]
