"""Values that a run may have been stored without: which models need each correction, and which of their runs.

A run's manifest lists those that it has. One that lacks a correction which it needs still opens, and is scored anew.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from packaging.version import Version

from asrlib.subjects.framing import LeftToRight
from asrlib.subjects.protocol import Subject

if TYPE_CHECKING:
    from transformers import PretrainedConfig

_KEEPS_SOFT_CAPPING = Version("5.27")  # the earliest transformers that is known to


class _Correction(NamedTuple):
    of_model: Callable[[Subject], bool]
    of_run: Callable[[Mapping[str, Any]], bool]  # given the run's fields
    needless: Callable[[Mapping[str, str]], bool] = lambda _: False  # given the versions that scored a stored run


def caps_attention(config: PretrainedConfig) -> bool:
    return bool(getattr(config.get_text_config(), "attn_logit_softcapping", None))


def _starts_otherwise(subject: Subject) -> bool:
    if not isinstance(framing := subject.framing, LeftToRight):
        return False
    named = [index for index in (subject.tokenizer.bos_token_id, subject.tokenizer.eos_token_id) if index is not None]
    return framing.prepended not in ((), tuple(named[:1]))


_CORRECTIONS = {
    "start token": _Correction(_starts_otherwise, lambda run: run.get("bos", run.get("protocol") != "thesis")),
    "soft-capping": _Correction(
        lambda subject: hasattr(subject, "model") and caps_attention(subject.model.config),
        lambda _: True,
        lambda versions: Version(versions["transformers"]) >= _KEEPS_SOFT_CAPPING,
    ),
    "unspaced text": _Correction(lambda subject: subject.framing.sees_ahead, lambda run: run.get("unspaced", False)),
}


def needed(subject: Subject, run: object) -> list[str]:
    return sorted(name for name, each in _CORRECTIONS.items() if each.of_run(vars(run)) and each.of_model(subject))


def has_all(manifest: Mapping[str, Any], wanted: list[str]) -> bool:
    """Whether a stored run has just these corrections."""
    scored_with = [machine["versions"] for machine in manifest["scored_with"]]
    needless = {name for name in wanted if all(map(_CORRECTIONS[name].needless, scored_with))}
    return needless.union(manifest.get("corrections", [])) == set(wanted)
