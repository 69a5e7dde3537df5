"""Reads from git which source files each commit changed."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain

import grammars
from extractor.discovery.git import GitError, Objects, path_bytes, path_text
from extractor.history.batches import batches_of, cache_key, map_batches
from extractor.history.commits import Change
from extractor.history.log.extractions import find_extractions
from extractor.running.cache import DoNotCache
from extractor.running.run import Run

_SUFFIXES: tuple[str, ...] = tuple(chain(*grammars.load("files")["suffixes"].values()))
# No -I here: with --stdin, git 2.33 to 2.36.0 crash or hang on it.
_COMPARE = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "-l5000")
_SOURCES = ("--", *(f":(icase)*{suffix}" for suffix in _SUFFIXES))
_BATCH = 500  # commits; each git process must first unpack the whole tree, which is slow

_Stored = list[list[tuple[bytes, bytes, str, str]]]  # paths as bytes, since they need not be UTF-8


def changed_files(objects: Objects, names: Sequence[str], run: Run) -> list[list[Change]]:
    """Returns the changes to source files in each commit.

    A name is a commit's id. It may be followed by the id of the commit to compare it with.
    """

    def compare(batch: Sequence[str]) -> _Stored | DoNotCache[_Stored]:
        commits, has_renames = _with_renames(objects, batch)
        extractions, has_texts = find_extractions(objects, commits)
        for index, stayed, moved in extractions:
            old, new = commits[index][stayed], commits[index][moved]
            new.old_path, new.old_blob, old.old_path, old.old_blob = old.old_path, old.old_blob, "", ""
        stored = [[(path_bytes(c.path), path_bytes(c.old_path), c.blob, c.old_blob) for c in own] for own in commits]
        return stored if has_renames and has_texts else DoNotCache(stored)  # a partial clone may fetch more

    def key(batch: Sequence[str]) -> bytes:
        return cache_key(objects, *sorted(objects.cut_off), *_SOURCES, *batch)

    store = run.cache.store("changed files", _Stored)
    decoded = cache(path_text)
    return [
        [Change(decoded(path), decoded(old_path), blob, old_blob) for path, old_path, blob, old_blob in own]
        for stored in map_batches(store, batches_of(names, _BATCH), key, compare, run, "Reading the log")
        for own in stored
    ]


def _with_renames(objects: Objects, names: Sequence[str]) -> tuple[list[list[Change]], bool]:
    """Returns each commit's changes, and whether the clone had the texts needed to find every rename.

    Git takes three times as long when it selects the source files itself, so it does that only for commits that may
    have moved one.
    """
    commits = dict(zip(names, _compared(objects, names, "--no-renames"), strict=True))
    moving = [
        name for name, own in commits.items() if any(not c.blob for c in own) and any(not c.old_blob for c in own)
    ]
    try:
        moved, is_whole = _compared(objects, moving, "-M", *_SOURCES), True
    except GitError:
        # A partial clone lacks the texts by which git finds a file that was edited as it was renamed.
        moved, is_whole = _compared(objects, moving, "-M100%", *_SOURCES), False
    commits.update(zip(moving, map(_with_moves_joined, moved), strict=True))
    return [commits[name] for name in names], is_whole


def _compared(objects: Objects, names: Sequence[str], *options: str) -> list[list[Change]]:
    """Runs `diff-tree -z --raw`, which prints a commit's id, then a record and one or two paths for each file."""
    answer = objects.read(*_COMPARE, *options, stdin="".join(f"{name}\n" for name in names).encode()) if names else b""
    commits: list[list[Change]] = []
    fields = iter(path_text(answer).split("\0")[:-1])
    for field in fields:
        if field.startswith(":"):
            _, _, old_blob, blob, status = field.split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if status == "A":
                old_path = old_blob = ""
            if path.lower().endswith(_SUFFIXES):
                commits[-1].append(Change(path, old_path, "" if status == "D" else blob, old_blob))
        else:
            commits.append([])
    if len(commits) != len(names):
        raise GitError(f"git compared {len(commits):,} of {len(names):,} commits")
    return commits


def _with_moves_joined(changes: list[Change]) -> list[Change]:
    """Treats a file name that leaves one folder and appears in another as a move, however much its text changed."""
    by_name = defaultdict(list)
    for change in changes:
        if not (change.blob and change.old_blob):
            by_name[change.path.rpartition("/")[2]].append(change)
    gone = set()
    for pair in by_name.values():
        if len(pair) == 2 and bool(pair[0].blob) != bool(pair[1].blob):
            old, new = sorted(pair, key=lambda change: change.blob)
            new.old_path, new.old_blob = old.path, old.old_blob
            gone.add(old.path)
    return [change for change in changes if change.path not in gone]
