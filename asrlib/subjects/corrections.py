"""Values that a run may have been stored without: which models need each correction, and which of their runs.

A run's manifest lists those that it has. One that lacks a correction which it needs still opens, and is scored anew.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from packaging.version import Version

from asrlib.stimuli.vocabulary import word_space
from asrlib.subjects.centring import has_large_keys
from asrlib.subjects.framing import HiddenTarget, LeftToRight
from asrlib.subjects.protocol import Subject
from asrlib.subjects.tekken import was_mended

if TYPE_CHECKING:
    from transformers import PretrainedConfig

Fields = Mapping[str, Any]  # of a run


class _Correction(NamedTuple):
    of_model: Callable[[Subject], bool]
    of_run: Callable[[Fields], bool]
    needless: Callable[[Mapping[str, str]], bool] = lambda _: False  # given the versions that scored a stored run


def caps_attention(config: PretrainedConfig) -> bool:
    return bool(getattr(config.get_text_config(), "attn_logit_softcapping", None))


def _starts_otherwise(subject: Subject) -> bool:
    return isinstance(framing := subject.framing, LeftToRight) and framing.prepended not in ((), framing.named[:1])


def _scales_attention_otherwise(config: PretrainedConfig) -> bool:
    return config.model_type == "gpt2" and (config.scale_attn_by_inverse_layer_idx or not config.scale_attn_weights)


def _network_that(holds: Callable[[PretrainedConfig], bool]) -> Callable[[Subject], bool]:
    return lambda subject: hasattr(subject, "model") and holds(subject.model.config)


def _has_start_token(run: Fields) -> bool:
    return run.get("bos", run.get("protocol") != "thesis")


def _spells_words(run: Fields) -> bool:
    """Whether a grammar or a design has words that the tokenizer spells, and not only token ids drawn at random."""
    if (grammar := run.get("grammar")) is None:
        return "design" in run and run["design"].vocabulary == "words"
    listed = any(each.listed for each in grammar.classes) or bool(grammar.literals([*grammar.primes, *grammar.probes]))
    return listed or grammar.vocabulary == "words"


def _scored_since(version: str) -> Callable[[Mapping[str, str]], bool]:
    """The earliest transformers that is known to be right by itself."""
    return lambda versions: Version(versions["transformers"]) >= Version(version)


_CORRECTIONS = {
    "start token": _Correction(_starts_otherwise, _has_start_token),
    "role marker": _Correction(
        lambda subject: isinstance(subject.framing, LeftToRight) and subject.framing.names_role_marker, _has_start_token
    ),
    "word start": _Correction(
        lambda subject: not word_space(subject.tokenizer), lambda run: run.get("leading_space") or _spells_words(run)
    ),
    "split": _Correction(
        lambda subject: was_mended(subject.tokenizer), lambda run: "items" in run or _spells_words(run)
    ),
    "unspaced text": _Correction(lambda subject: subject.framing.sees_ahead, lambda run: run.get("unspaced", False)),
    "first word": _Correction(
        lambda subject: isinstance(subject.framing, HiddenTarget) and not subject.framing.padding,
        lambda run: run.get("from_position") == 1,
    ),
    "soft-capping": _Correction(_network_that(caps_attention), lambda _: True, _scored_since("5.27")),
    "layer scaling": _Correction(_network_that(_scales_attention_otherwise), lambda _: True, _scored_since("5.4")),
    "centred keys": _Correction(_network_that(has_large_keys), lambda run: run["checkpoint"].origin != "given"),
}
KNOWN = sorted(_CORRECTIONS)  # a stored run that was not checked for one of these is checked when it is asked for


def needed(subject: Subject, run: object) -> list[str]:
    return sorted(name for name, each in _CORRECTIONS.items() if each.of_run(vars(run)) and each.of_model(subject))


def has_all(manifest: Mapping[str, Any], wanted: list[str]) -> bool:
    """Whether a stored run has just these corrections."""
    scored_with = [machine["versions"] for machine in manifest["scored_with"]]
    needless = {name for name in wanted if all(map(_CORRECTIONS[name].needless, scored_with))}
    return needless.union(manifest.get("corrections", [])) == set(wanted)
