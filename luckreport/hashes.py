"""The SHA-256 of an input file."""

import hashlib
from pathlib import Path

from luckreport import limits


def of_file(path: Path) -> str:
    """Or, where there is none, a word for why: that too is a state in which a result was made."""
    try:
        if not path.is_file() or path.stat().st_size > limits.DATA_BYTES:
            return f"unusable: {path.exists()}"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return "unreadable"
