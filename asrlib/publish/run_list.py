"""Lists what a store holds, from its manifests."""

from pathlib import Path
from typing import Any

import pandas as pd

from asrlib.errors import UserError
from asrlib.experiments.cycles import Run
from asrlib.experiments.runs import without_defaults
from asrlib.experiments.sentence_rows import SentenceRun
from asrlib.experiments.store import stored_runs, unit_count
from asrlib.publish.thesis import model_name


def runs_and_machines(store: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row a run, and a row for each machine that the runs name by number."""
    if not (manifests := [stored.manifest() for stored in stored_runs(store)]):
        raise UserError(f"There is no stored run in {store}.")
    machines = list(dict.fromkeys(_machine(scorer) for manifest in manifests for scorer in manifest["scored_with"]))
    rows = []
    for manifest in manifests:
        used = sorted({machines.index(_machine(scorer)) + 1 for scorer in manifest["scored_with"]})
        rows.append(_describe(manifest) | {"machine": ", ".join(map(str, used))})
    columns = ["model", "revision", "run", "options", "seed", "cycles", "machine"]
    table = pd.DataFrame(rows, columns=columns).fillna({"revision": ""})
    table["model"] += table.pop("revision").map(lambda revision: f" @ {revision}" if revision else "")
    numbered = pd.DataFrame(machines, index=range(1, len(machines) + 1), columns=["hardware", "versions"])
    return table.sort_values(["model", "options", "run"]).set_index(["model", "run"]), numbered


def _machine(scorer: dict[str, Any]) -> tuple[str, str]:
    return scorer["hardware"], ", ".join(f"{name} {version}" for name, version in scorer["versions"].items())


def _describe(manifest: dict[str, Any]) -> dict[str, object]:
    if manifest["experiment"] == Run.experiment:
        run = Run.from_manifest(manifest)
        own: dict[str, object] = {"run": run.label, "seed": run.seed, "cycles": unit_count(manifest, run.unit)}
        checkpoint, options = run.checkpoint, without_defaults(run.design)
    elif manifest["experiment"] == SentenceRun.experiment:
        sentences = SentenceRun.from_manifest(manifest)
        own = {"run": f"surprisal of {unit_count(manifest, sentences.unit):,} sentences"}
        checkpoint, options = sentences.checkpoint, without_defaults(sentences)
    else:
        numbers = {name: value for name, value in manifest["run"].items() if not isinstance(value, dict)}
        return {"model": manifest["name"], "run": "table", "options": _written(numbers)}
    revision = (manifest["commit"] or manifest["weights"])[:7]
    return own | {
        "model": model_name(checkpoint.model),
        "revision": revision,
        "options": _written(options | without_defaults(checkpoint)),
    }


def _written(options: dict[str, Any]) -> str:
    shown_elsewhere = ("model", "revision", "checkpoint", "setting")
    return "; ".join(f"{name} {value}" for name, value in options.items() if name not in shown_elsewhere)
