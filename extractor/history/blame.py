"""Finds the commits that last wrote some lines of a file."""

import re
from collections.abc import Collection
from pathlib import Path

from extractor.discovery.git import GitError, objects_of

# A commit, where a run of lines starts in it and in the blamed file, and the length of that run.
_HEADER = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


def last_writers(folder: Path, commit: str, path: str, lines: Collection[int]) -> set[str]:
    """Returns the ids of the commits that wrote these lines of `commit`, or none if git cannot tell.

    `path` starts at the top of the repository. A change of spacing does not count as writing.
    """
    if not lines:
        return set()
    try:
        with objects_of(folder) as objects:
            output = objects.read("blame", "--incremental", "-w", f"-L{min(lines)},{max(lines)}", commit, "--", path)
    except GitError:  # as in a partial clone
        return set()
    return {
        name.decode()
        for name, first, count in _HEADER.findall(output)
        if any(int(first) <= line < int(first) + int(count) for line in lines)
    }
