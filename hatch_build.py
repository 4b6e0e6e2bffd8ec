"""Stamps a wheel or a source archive with the commit that it is built from, for `asrlib new` to pin."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class OriginStamp(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, self.scratch = Path(self.root), TemporaryDirectory()
        of_checkout = runpy.run_path(str(root / "asrlib" / "build" / "origin.py"))["of_checkout"]
        if version != "editable" and (requirement := of_checkout(root)):
            stamp = Path(self.scratch.name) / "origin.txt"
            stamp.write_text(requirement, encoding="utf-8")
            build_data["force_include"][str(stamp)] = "asrlib/build/origin.txt"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
