"""The one type for a line of source that a result points at."""

from typing import NamedTuple


class Place(NamedTuple):
    """A line of a file, with a few words that say what is there."""

    file: str
    line: int
    what: str
