"""Stimuli, scoring and statistics for rule-learning and surprisal experiments on language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asrlib.errors import UserError
from asrlib.files import own_studies

if TYPE_CHECKING:
    from asrlib.analysis.choices import choices
    from asrlib.analysis.effects import effects
    from asrlib.analysis.factorial import contrasts
    from asrlib.experiments.grammar import run_grammar
    from asrlib.experiments.priming import run_priming
    from asrlib.experiments.probes import score_probes
    from asrlib.experiments.surprisal import score_sentences
    from asrlib.experiments.words import score_words
    from asrlib.subjects.loading import load_subject

__all__ = [
    "UserError",
    "choices",
    "contrasts",
    "effects",
    "load_subject",
    "run_grammar",
    "run_priming",
    "score_probes",
    "score_sentences",
    "score_words",
]

# Resolved on first use, so that `import asrlib` loads neither torch nor pandas.
_HOMES = {
    "choices": "asrlib.analysis.choices",
    "contrasts": "asrlib.analysis.factorial",
    "effects": "asrlib.analysis.effects",
    "run_grammar": "asrlib.experiments.grammar",
    "load_subject": "asrlib.subjects.loading",
    "run_priming": "asrlib.experiments.priming",
    "score_probes": "asrlib.experiments.probes",
    "score_sentences": "asrlib.experiments.surprisal",
    "score_words": "asrlib.experiments.words",
}

own_studies.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'asrlib' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
