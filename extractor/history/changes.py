"""The source files that commits changed."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from msgspec import msgpack

import grammars
from extractor.discovery.git import GitError, Objects
from extractor.history.batches import answers, batches_of, cache_key
from extractor.history.commits import Change
from extractor.history.extractions import find_extractions
from extractor.running.run import Run

_SUFFIXES: list[str] = list(chain(*grammars.load("files")["suffixes"].values()))
# No -I here: with --stdin, git 2.33 to 2.36.0 crash or hang on it.
_COMPARE = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "-l5000")
_SOURCES = ("--", *(f":(icase)*{suffix}" for suffix in _SUFFIXES))


def changed_files(objects: Objects, names: Sequence[str], run: Run) -> list[list[Change]]:
    """For each commit. A name may also be a commit's id followed by that of the one to compare it with."""

    def compare(batch: Sequence[str]) -> tuple[bytes, bool]:
        asked = "".join(f"{name}\n" for name in batch).encode()
        try:
            answer, is_whole = objects.read(*_COMPARE, "-M", *_SOURCES, stdin=asked), True
        except GitError:
            # A partial clone lacks the texts by which git finds a file that was edited as it was renamed.
            answer, is_whole = objects.read(*_COMPARE, "-M100%", *_SOURCES, stdin=asked), False
        commits = _files(answer)
        if len(commits) != len(batch):
            raise GitError(f"git compared {len(commits):,} of {len(batch):,} commits")
        extractions, has_texts = find_extractions(objects, commits)
        return msgpack.encode((answer, extractions)), is_whole and has_texts

    batches = batches_of(names)
    keys = [cache_key(objects, "files", *sorted(objects.cut_off), *_SOURCES, *batch) for batch in batches]
    changes = []
    for stored in answers(batches, keys, compare, run, "Reading the log"):
        answer, extractions = msgpack.decode(stored)
        commits = _files(answer)
        for index, stayed, moved in extractions:
            old, new = commits[index][stayed], commits[index][moved]
            new.old_path, new.old_blob, old.old_path, old.old_blob = old.old_path, old.old_blob, "", ""
        changes += commits
    return changes


def _files(answer: bytes) -> list[list[Change]]:
    """Read `diff-tree -z --raw`: a commit's id, then a record and one or two paths for each file."""
    commits: list[list[Change]] = []
    fields = iter(os.fsdecode(answer).split("\0")[:-1])
    for field in fields:
        if field.startswith(":"):
            _, _, old_blob, blob, status = field.split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if status == "A":
                old_path = old_blob = ""
            commits[-1].append(Change(path, old_path, "" if status == "D" else blob, old_blob))
        else:
            commits.append([])
    return list(map(_with_moves_joined, commits))


def _with_moves_joined(changes: list[Change]) -> list[Change]:
    """A name that leaves one folder and appears in another has moved, though git found the texts too unlike."""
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
