"""Lets an experiment take a list of subjects."""

import os
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import pandas as pd

from asrlib.errors import UserError
from asrlib.store.sources import source_of
from asrlib.subjects.checkpoint import check_model_name

Experiment = TypeVar("Experiment", bound=Callable[..., pd.DataFrame])


def one_or_several(experiment: Experiment) -> Experiment:
    """Given a list, the experiment runs on each in turn, and the table gets a first column `model`."""

    @wraps(experiment)
    def run(subject: Any, *arguments: Any, **options: Any) -> pd.DataFrame:
        if not isinstance(subject, list | tuple):
            return experiment(subject, *arguments, **options)
        if not subject:
            raise UserError("The list of models is empty.")
        for each in subject:
            if isinstance(each, str | os.PathLike):
                check_model_name(each)  # before the first one is scored
        tables, seen = [], Counter[str]()
        for each in subject:
            table = experiment(each, *arguments, **options)
            if "model" in table:
                raise UserError("The table already has a column model. Rename it, so that it is not overwritten.")
            name = str(each) if isinstance(each, str | os.PathLike) else source_of(each, identify=False).given.model
            seen[name] += 1
            table.insert(0, "model", name if seen[name] == 1 else f"{name} ({seen[name]})")
            tables.append(table)
        return pd.concat(tables, ignore_index=True)

    return cast(Experiment, run)
