import io
import subprocess
import tarfile

import pytest

from asrlib.files import paths

RELEASE = "2329d40"


@pytest.fixture(scope="session")
def released_copy(tmp_path_factory):
    """What the released `asrlib new` laid out."""
    command = ["git", "archive", RELEASE, "book", "notebooks", "_config.yml", "_toc.yml"]
    packed = subprocess.run(command, cwd=paths.installed_book(), capture_output=True, check=False)
    if packed.returncode:
        pytest.skip(f"needs commit {RELEASE} in the repository's history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder
