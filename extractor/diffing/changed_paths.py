"""Finding which files differ from a commit, by their ids in git. `git diff` is not used, as it can run filters."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import git, objects_of, path_bytes, path_text
from extractor.discovery.listing import SUBMODULE_MODE
from extractor.discovery.text import MAX_FILE_BYTES
from extractor.discovery.tree import Tree

_SHA1_DIGITS = 40
_CONVERTING_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


class TrackedFiles(NamedTuple):
    """What git knows about the files below a tree's folder, now and at an earlier commit."""

    changed: set[str]
    same: set[str]
    now: set[str]  # the files that the tree has, though a sparse checkout may leave them off the disk
    submodules: list[str]  # of the earlier commit
    is_partial_clone: bool


class _Entry(NamedTuple):
    mode: str
    id: str


def tracked_files(tree: Tree, commit: str, skipped: Collection[str]) -> TrackedFiles:
    """Compares the tree's tracked files with those of `commit`. The `skipped` files are left out."""
    old = entries_at(tree.path, commit)
    new = entries_at(tree.path, tree.commit) if tree.commit else _working_entries(tree.path, old, skipped)
    paths = {path for path in old | new if path not in skipped}
    same = {path for path in paths if path in old and path in new and old[path].id == new[path].id}
    submodules = [path for path, entry in old.items() if entry.mode == SUBMODULE_MODE]
    with objects_of(tree.path) as objects:
        return TrackedFiles(paths - same, same, set(new), submodules, objects.is_partial)


def entries_at(folder: Path, commit: str) -> dict[str, _Entry]:
    """Returns the mode and id of each file below `folder` at a commit."""
    lines = (line.partition("\t") for line in _lines(git(folder, "ls-tree", "-r", "-z", commit)))
    return {path: _Entry(*details.split()[::2]) for details, _, path in lines}


def _working_entries(folder: Path, old: dict[str, _Entry], skipped: Collection[str]) -> dict[str, _Entry]:
    """Returns the index's entries. A file whose text on disk is not that of the index gets the id of that text."""
    entries, on_disk = {}, {}
    for line in _lines(git(folder, "ls-files", "-z", "--stage", "-t")):
        details, _, path = line.partition("\t")
        tag, mode, blob, _ = details.split()
        entries[path] = _Entry(mode, blob)
        if tag != "S" and mode != SUBMODULE_MODE and path not in skipped:  # S marks a file outside a sparse checkout
            try:
                ids = _blob_ids(folder / path, "sha1" if len(blob) == _SHA1_DIGITS else "sha256")
            except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
                del entries[path]
            except OSError:
                continue  # the index is all that is known
            else:
                if blob not in ids:
                    on_disk[path] = _Entry(mode, old[path].id if path in old and old[path].id in ids else ids[0])
    converted = _converted(folder, on_disk)
    return entries | {path: entry for path, entry in on_disk.items() if path not in converted}


def _blob_ids(file: Path, algorithm: str) -> list[str]:
    """Returns the ids that git may give the file: as it is, and with LF in place of CRLF."""
    if file.is_symlink():
        data = os.fsencode(file.readlink())
    elif (size := file.stat().st_size) > MAX_FILE_BYTES:
        with file.open("rb") as stream:
            return [hashlib.file_digest(stream, lambda: hashlib.new(algorithm, b"blob %d\0" % size)).hexdigest()]
    else:
        data = file.read_bytes() if size else b""  # a FIFO has no size, and opening it would wait for ever
    forms = [data, data.replace(b"\r\n", b"\n")] if b"\r" in data else [data]
    return [hashlib.new(algorithm, b"blob %d\0%s" % (len(each), each)).hexdigest() for each in forms]


def _converted(folder: Path, paths: Collection[str]) -> set[str]:
    """Returns the files that git stores in another form, as Git LFS does. Their text on disk says nothing."""
    if not paths:
        return set()
    asked = path_bytes("".join(f"{path}\0" for path in paths))
    answers = _lines(git(folder, "check-attr", "-z", "--stdin", *_CONVERTING_ATTRIBUTES, stdin=asked))
    return {
        path for path, value in zip(answers[::3], answers[2::3], strict=True) if value not in ("unspecified", "unset")
    }


def _lines(output: bytes) -> list[str]:
    return path_text(output).split("\0")[:-1]
