import io
import subprocess
import tarfile
from functools import cache

import pytest

from asrlib.files import paths


@pytest.fixture(scope="session")
def released_store(tmp_path_factory):
    """The scores that came with a release's book."""

    @cache
    def unpack(release):
        command = ["git", "archive", release, "book/scores"]
        packed = subprocess.run(command, cwd=paths.installed_book(), capture_output=True, check=False)
        if packed.returncode:
            pytest.skip(f"needs commit {release} in the repository's history")
        folder = tmp_path_factory.mktemp(release)
        with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
            archive.extractall(folder, filter="data")
        return folder / "book" / "scores"

    return unpack
