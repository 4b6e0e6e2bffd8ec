"""Plain statements of whatever a run gives, for where a reader's parameters leave a chapter nothing else to say."""

import math
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from asrlib.analysis.effects import OVERALL, RULE
from asrlib.analysis.intervals import Interval
from asrlib.publish.page import code
from studies.prose import bits, listed, percent
from studies.thesis_statistics import inequalities
from studies.trigram_effects import choice_accuracy, choice_shares

_SHIFTS = {
    "positive": "shifts towards the primed pattern",
    "negative": "shifts away from the primed pattern",
    "negligible": "shows no shift to speak of",
    "undecided": "has an interval too wide to decide whether it shifts",
}


def shift(interval: Interval) -> str:
    """A predicate, as in "GPT-2 ..."."""
    if not interval.n:
        return "was not measured"
    if math.isnan(interval.margin):
        return f"has too few cycles to decide whether it shifts ({bits(interval)})"
    return f"{_SHIFTS[interval.verdict]} ({bits(interval)})"


def rule(effects: Mapping[str, Interval]) -> str:
    """Whether the contrast between AAB and ABB rules out mere copying. It cannot show a rule."""
    contrast = effects[RULE]
    opening = f"The contrast of AAB against ABB ({contrast} bits)"
    if contrast.verdict == "undecided":
        return f"{opening} cannot be told from zero, so copying may be all there is to it."
    if contrast.verdict != "positive":
        return f"{opening} is {contrast.verdict}, so there is no sign of more than copying."
    if effects[OVERALL].verdict != "positive":
        return f"{opening} is positive, but the overall effect does not confirm it."
    return f"{opening} holds, so the shift is more than a habit of copying."


def preference(scores: pd.DataFrame, subject: str = "it") -> str:
    """Whether the model, unnormalized, chooses the primed pattern."""
    accuracy = choice_accuracy(scores)
    favourites = set(choice_shares(scores).mean().unstack().idxmax(axis=1))
    habit = f" Its commonest choice is {favourites.pop()} after every kind of prime." if len(favourites) == 1 else ""
    return (
        f"Left to choose among AAB, ABA and ABB, {subject} takes the primed pattern in {percent(accuracy)} "
        f"of cases, where chance is 33.3%.{habit}"
    )


def inequality_count(scores: pd.DataFrame) -> str:
    verdicts: Counter[str] = Counter(lead.verdict for lead in inequalities(scores).values())
    counts = [f"{verdicts['positive']} {'holds' if verdicts['positive'] == 1 else 'hold'}"] + [
        f"{count} {'is' if count == 1 else 'are'} {word}"
        for verdict, word in [("negative", "reversed"), ("negligible", "tied"), ("undecided", "too close to decide")]
        if (count := verdicts[verdict])
    ]
    return f"Of the {verdicts.total()} inequalities of Equation 4.4, {listed(counts)}."


def of_run(model: str, setting: str, protocol: str, parts: Mapping[str, Interval]) -> str:
    return f"**In {setting}, under the {protocol} protocol, {code(model)} {shift(parts[OVERALL])}.** {rule(parts)}"


def by_setting(effects: Mapping[str, Mapping[str, Interval]]) -> str:
    """A bullet list with each setting's verdict on the shift and, where there is one to explain, on the rule."""
    return "\n".join(
        f"- In **{setting}** it {shift(parts[OVERALL])}."
        # A control's probes are its primes, so copying explains it whatever the contrast.
        + (f" {rule(parts)}" if parts[OVERALL].verdict == "positive" and not setting.endswith("same") else "")
        for setting, parts in effects.items()
    )
