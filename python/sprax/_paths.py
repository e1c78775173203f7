"""Paths on their way to C."""

import os

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def existing(path: Path) -> bytes:
    """The path for C. A missing file raises FileNotFoundError, as elsewhere in Python."""
    name = os.fsencode(path)
    if name != b"-":
        os.stat(path)
    return name
