"""The results that the first page, the discussion and the conclusion draw on."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from asrlib.analysis.intervals import Interval
from asrlib.build.plan import chapter_parameters
from asrlib.experiments.priming import run_priming
from asrlib.experiments.surprisal import score_sentences
from asrlib.publish.names import model_name
from asrlib.publish.page import plain
from studies.conditions import by_item
from studies.npi_items import own_sentences
from studies.survey import Survey, thesis_surveys
from studies.thesis import ALL_SOURCES, effect_rows, gather_effects, pick

_VARIED_CYCLES = {"gpt2": "cycles", "bert": "side_cycles"}  # the parameters of the chapter on variety


@dataclass(frozen=True)
class Headline:
    """One of the thesis's models, in the runs of all three parts of the book."""

    thesis_model: str
    survey: Survey
    seed: int
    device: str

    @property
    def name(self) -> str:
        """As Markdown."""
        return plain(model_name(self.survey.model))

    @property
    def main(self) -> pd.DataFrame:
        return self.survey.runs["random/random", "corrected"]

    @cached_property
    def varied(self) -> pd.DataFrame:
        cycles = min(chapter_parameters("variety")[_VARIED_CYCLES[self.thesis_model]], self.main["cycle"].nunique())
        return run_priming(self.survey.model, cycles=cycles, seed=self.seed, prime_design="varied", device=self.device)

    @cached_property
    def effects(self) -> pd.DataFrame:
        varied = effect_rows(self.varied, model_name(self.survey.model), "random/random", ALL_SOURCES["varied"])
        return pd.concat([gather_effects({self.thesis_model: self.survey}), pd.DataFrame(varied)], ignore_index=True)

    def effect(self, setting: str = "random/random", source: str = "corrected") -> dict[str, Interval]:
        """By part. `source` is a protocol, or "varied" for the corrected protocol with varied primes."""
        return pick(self.effects, model_name(self.survey.model), setting, source)

    def npi(self, items: int) -> pd.DataFrame:
        return by_item(score_sentences(self.survey.model, own_sentences(items), device=self.device))


def headlines(bert_model: str, max_cycles: int, seed: int, device: str) -> tuple[Headline, Headline]:
    """GPT-2's and BERT's."""
    surveys = thesis_surveys(max_cycles, seed, device, bert_model)
    return Headline("gpt2", surveys["gpt2"], seed, device), Headline("bert", surveys["bert"], seed, device)
