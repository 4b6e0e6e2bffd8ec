"""Short, stable names for values."""

import hashlib
import json


def fingerprint(value: object) -> str:
    """For anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
