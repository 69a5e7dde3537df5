"""What both front ends use to give a class or a method a stable name and a digest of its code."""

from collections import Counter
from hashlib import sha256


class StableNames:
    """Makes the declaration names in one file unique, by numbering only those that occur more than once."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def take(self, name: str) -> str:
        """Returns `name` the first time, then `name#2`, `name#3` and so on."""
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}#{self._uses[name]}"


def code_digest(tokens: bytes) -> str:
    """Returns 16 hexadecimal digits that identify a sequence of tokens."""
    return sha256(tokens).hexdigest()[:16]


def key_suffix(path: str) -> str:
    """Returns the suffix that makes the key of a Java class in this file unique in the tree."""
    return f"@{path.encode(errors='backslashreplace').decode()}"
