"""Runs in a chapter's kernel, before its first cell."""

import gc
from importlib import import_module


def load_ipython_extension(_: object) -> None:
    # Searching pandas and Altair for garbage, again and again, would take a third of a short chapter's time.
    gc.disable()
    import_module("asrlib.publish.page")  # so that a plain Altair chart is shown as ours are
    gc.freeze()
    gc.enable()
