"""The lines that differ between two versions of a file, for any number of pairs at once."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import Objects, objects_of
from extractor.history.changes import CODE_ONLY
from extractor.history.commits import Change, History

_BATCH = 2000  # pairs
_HEAD = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunk(NamedTuple):
    """Lines that were replaced. An empty side starts at the line that follows the gap."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]


def changed_lines(history: History, changes: Sequence[Change]) -> list[list[Hunk] | None]:
    """Each change's hunks, without those that only touch comments or spacing. None where the text is not at hand."""
    with objects_of(history.folder) as objects:
        return list(compare_blobs(objects, [(change.old_blob, change.blob) for change in changes], CODE_ONLY))


def compare_blobs(
    objects: Objects, pairs: Sequence[tuple[str, str]], options: Sequence[str]
) -> Iterator[list[Hunk] | None]:
    """The hunks from the first of each pair to the second. "" stands for an empty file."""
    empty = objects.write("hash-object", "-w", "--stdin").decode().strip()
    for start in range(0, len(pairs), _BATCH):
        batch = [(old or empty, new or empty) for old, new in pairs[start : start + _BATCH]]
        present = objects.present(list(set(chain.from_iterable(batch))))
        whole = {index: pair for index, pair in enumerate(batch) if present.issuperset(pair)}
        # Git compares two blobs in a process, or two trees: so make trees whose files are the pairs.
        trees = [_tree(objects, {index: pair[side] for index, pair in whole.items()}) for side in (0, 1)]
        found = _parse(objects.read("diff-tree", "--patch", "--unified=0", "--no-prefix", *options, *trees))
        yield from (found.get(index, []) if index in whole else None for index in range(len(batch)))


def store_files(objects: Objects, files: Sequence[Path]) -> list[str]:
    """Make blobs of files as they are on disk."""
    # Git reads a line that starts with a quotation mark as a C string, which can spell any name.
    quoted = (b'"' + b"".join(b"\\%03o" % byte for byte in bytes(file.absolute())) + b'"\n' for file in files)
    return objects.write("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=b"".join(quoted)).decode().split()


def _tree(objects: Objects, blobs: dict[int, str]) -> str:
    listing = "".join(f"100644 blob {blob}\t{index}\n" for index, blob in blobs.items())
    return objects.write("mktree", "--missing", stdin=listing.encode()).decode().strip()


def _parse(patch: bytes) -> dict[int, list[Hunk] | None]:
    files: dict[int, list[Hunk] | None] = {}
    hunks: list[Hunk] = []
    index = 0
    for line in patch.decode(errors="replace").split("\n"):
        if hunks and line.startswith(("-", "+")):
            (hunks[-1].added if line[0] == "+" else hunks[-1].removed).append(line[1:].removesuffix("\r"))
        elif head := _HEAD.match(line):
            old_start, old_count, new_start, new_count = head.groups()
            hunks.append(Hunk(int(old_start) + (old_count == "0"), [], int(new_start) + (new_count == "0"), []))
        elif line.startswith("diff --git "):
            index = int(line.rpartition(" ")[2])
            hunks = files[index] = []
        elif line.startswith("Binary files "):
            files[index] = None
    return files
