"""The thesis's two models, as the first page, the discussion and the conclusion report them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from asrlib.analysis.effects import effect_breakdown
from asrlib.analysis.intervals import Interval, t_interval
from asrlib.build.plan import chapter_parameters
from asrlib.publish.names import model_name
from asrlib.publish.page import plain
from studies import variety
from studies.survey import Survey, thesis_surveys
from studies.thesis import effect_rows, gather_effects


@dataclass(frozen=True)
class Headline:
    """One of the thesis's models, in the runs of its results chapter and with varied primes."""

    thesis_model: str
    survey: Survey
    varied: pd.DataFrame  # the main run's like, with varied primes

    @property
    def name(self) -> str:
        """As Markdown."""
        return plain(model_name(self.survey.model))

    @property
    def main(self) -> pd.DataFrame:
        return self.survey.main

    @cached_property
    def varied_effects(self) -> dict[str, Interval]:
        return effect_breakdown(self.varied)

    def effect(self, setting: str = "random/random", protocol: str = "corrected") -> dict[str, Interval]:
        """By part. Those of a run that was left out are empty."""
        if (setting, protocol) in self.survey.runs:
            return self.survey.effects(setting, protocol)
        return defaultdict(lambda: t_interval([]))

    def from_every_source(self) -> pd.DataFrame:
        """The effects in random/random, as `gather_effects` gives them, and with varied primes."""
        repeated = gather_effects({self.thesis_model: self.survey}, settings=["random/random"])
        varied = effect_rows(self.varied_effects, self.survey.model, "random/random", "varied")
        return pd.concat([repeated, pd.DataFrame(varied)], ignore_index=True)


def headlines(bert_model: str, max_cycles: int, seed: int, device: str) -> tuple[Headline, Headline]:
    """GPT-2's and BERT's. No run with varied primes is longer than the model's main one."""
    surveys, declared = thesis_surveys(max_cycles, seed, device, bert_model), chapter_parameters("variety")
    gpt2, bert = surveys["gpt2"], surveys["bert"]
    cycles = min(declared["cycles"], gpt2.main["cycle"].nunique())
    side_cycles = min(declared["side_cycles"], bert.main["cycle"].nunique())
    of_gpt2, of_bert = variety.results(gpt2.model, cycles, bert.model, side_cycles, seed, device)
    return Headline("gpt2", gpt2, of_gpt2["varied"]), Headline("bert", bert, of_bert["varied"])
