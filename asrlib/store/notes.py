"""What this machine has found out about stored runs. It is kept in the cache folder, as a store may be shared."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from asrlib.files import paths
from asrlib.files.fingerprints import fingerprint
from asrlib.files.replacing import replacing


def remember(question: object, answer: object) -> None:
    with suppress(OSError):
        _file(question).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_file(question)) as unfinished:
            unfinished.write_text(json.dumps(answer))


def recall(question: object) -> Any:
    """The answer, or None."""
    with suppress(OSError, ValueError):
        return json.loads(_file(question).read_bytes())
    return None


def _file(question: object) -> Path:
    return paths.download_cache() / "notes" / fingerprint(question)
