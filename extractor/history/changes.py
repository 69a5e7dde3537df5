"""What commits changed: first their files, then for some their lines. Git runs on all cores, behind the cache."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import grammars
from extractor.discovery.git import GitError, Objects
from extractor.history.commits import Change, Commit
from extractor.running.cache import digest
from extractor.running.run import Run

# A line with no code. It ends in a line feed, since git's `$` would also match the empty text after one.
_COMMENT = r"^[[:blank:]]*(//.*|/\*([^*]|\*+[^*/])*\**/?|\*+([[:blank:]].*|/)?)?[[:space:]]*" + "\n"
CODE_ONLY = ("--ignore-all-space", f"-I{_COMMENT}")

_SUFFIXES: list[str] = list(chain(*grammars.load("files")["suffixes"].values()))
_COMPARE = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "-l5000")
_SOURCES = ("--", *(f":(icase)*{suffix}" for suffix in _SUFFIXES))
_BATCH = 250  # commits


def changed_files(objects: Objects, names: list[str], run: Run) -> dict[str, list[Change]]:
    """The source files that each of these commits changed."""
    changes: dict[str, list[Change]] = {}
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    for batch, answer in _answers(objects, batches, ("--raw", "-M"), run, "Reading the log"):
        # A partial clone lacks the texts by which git finds a file that was edited as it was renamed.
        changes |= _files(answer or _compare(objects, batch, ("--raw", "-M100%")))
    if len(changes) != len(names):
        raise GitError(f"git compared {len(changes):,} of {len(names):,} commits")
    return changes


def count_lines(objects: Objects, commits: list[Commit], since: float, run: Run) -> int:
    """Set the lines added and deleted by the commits from that time on. Returns how many lack their text."""
    # Batches start where they did in earlier runs, so that the cache still has them.
    groups = (commits[start : start + _BATCH] for start in range(0, len(commits), _BATCH))
    batches = [[each.id for each in group] for group in groups if any(each.time >= since for each in group)]
    by_id = {commit.id: commit for commit in commits}
    options = ("--numstat", "-M", *CODE_ONLY)
    lacking = 0
    for batch, answer in _answers(objects, batches, options, run, "Counting changed lines"):
        if answer is None:
            blobs = {name: {b for c in by_id[name].changes for b in (c.blob, c.old_blob) if b} for name in batch}
            present = objects.present(list(set(chain.from_iterable(blobs.values()))))
            whole = [name for name in batch if blobs[name] <= present]
            lacking += len(batch) - len(whole)
            answer = _compare(objects, whole, options)
        for name, counts in _lines(answer).items():
            for change in by_id[name].changes:
                # Git lists nothing for a change that it ignored, and a move that it missed under both of its names.
                change.added, deleted = counts.get(change.path, (0, 0))
                is_missed_move = change.old_path != change.path and change.old_path in counts
                change.deleted = counts[change.old_path][1] if is_missed_move else deleted
    return lacking


def _answers(
    objects: Objects, batches: list[list[str]], options: Sequence[str], run: Run, stage: str
) -> Iterator[tuple[list[str], bytes | None]]:
    """Each batch with what git says of it, or None if git failed."""
    question = (objects.read("version").decode(), *sorted(objects.cut_off), *_COMPARE, *options, *_SOURCES)
    keys = [digest(*question, *batch) for batch in batches]
    cached = run.cache.get(keys)
    fresh = {}

    def answer(key: bytes, batch: list[str]) -> bytes | None:
        if key not in cached:
            try:
                fresh[key] = _compare(objects, batch, options)
            except GitError:
                return None
        return cached.get(key) or fresh[key]

    with ThreadPoolExecutor(run.jobs) as pool:
        for done, pair in enumerate(zip(batches, pool.map(answer, keys, batches), strict=True), 1):
            run.progress(stage, done, len(batches))
            yield pair
    run.cache.put(fresh)


def _compare(objects: Objects, names: Sequence[str], options: Sequence[str]) -> bytes:
    return objects.read(*_COMPARE, *options, *_SOURCES, stdin="".join(f"{name}\n" for name in names).encode())


def _files(answer: bytes) -> dict[str, list[Change]]:
    """Read `diff-tree -z --raw`: a commit's id, then a record and one or two paths for each file."""
    commits: dict[str, list[Change]] = {}
    changes: list[Change] = []
    fields = iter(os.fsdecode(answer).split("\0")[:-1])
    for field in fields:
        if field.startswith(":"):
            _, _, old_blob, blob, status = field.split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if status == "A":
                old_path = old_blob = ""
            changes.append(Change(path, old_path, "" if status == "D" else blob, old_blob))
        else:
            changes = commits[field] = []
    return commits


def _lines(answer: bytes) -> dict[str, dict[str, tuple[int | None, int | None]]]:
    """Read `diff-tree -z --numstat`: a commit's id, then each file's counts and its path, or both paths of a rename."""
    commits: dict[str, dict[str, tuple[int | None, int | None]]] = {}
    counts: dict[str, tuple[int | None, int | None]] = {}
    fields = iter(os.fsdecode(answer).split("\0")[:-1])
    for field in fields:
        if "\t" in field:
            added, deleted, path = field.split("\t", 2)
            if not path:
                _, path = next(fields), next(fields)
            counts[path] = (None, None) if added == "-" else (int(added), int(deleted))
        else:
            counts = commits[field] = {}
    return commits
