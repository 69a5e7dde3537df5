"""Counts the lines that each commit added and deleted (churn).

This takes most of the time of reading a log, so only what is needed is counted.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from extractor.discovery.git import Objects
from extractor.discovery.roles import role_of
from extractor.history.batches import batches_of, cache_key, map_batches
from extractor.history.commits import YEAR, Change, Commit, History
from extractor.history.edits.hunks import code_hunks
from extractor.history.entity_history import SHORT_HORIZON_YEARS
from extractor.running.cache import DoNotCache
from extractor.running.run import Run

_Counts = list[tuple[int | None, int | None]]
_Batch = list[list[Change]]  # some of the changes of each of its commits


class _BatchCounts(NamedTuple):
    counts: _Counts
    lacking: list[int]  # the positions of the commits that lack some of their text


def _first_recent(history: History, years: float) -> int:
    """Returns the position in the log from which commits are needed, to look back by `years`.

    A position also takes in a commit that was written earlier, but merged in those years.
    """
    start = history.now - years * YEAR
    # An earlier revision looks back from its own last change, which is much earlier if the project paused.
    if years > SHORT_HORIZON_YEARS and (earlier := history.last_before(start + SHORT_HORIZON_YEARS * YEAR)):
        start = history.at(earlier).now - SHORT_HORIZON_YEARS * YEAR
    before = history.last_before(start - 1)
    return before.log_length if before else 0


def with_churn(objects: Objects, history: History, years: float, without: Collection[str]) -> History:
    """Returns the history with the numbers of added and deleted lines of each change in the last `years` years.

    `without` has the paths of test files, whose lines are not counted, to save time. There are two exceptions: a file
    that was moved from a non-test path in those years, and a commit that edits no other code, where the counts tell
    whether the commit edits any code at all.
    """
    first = _first_recent(history, years)
    recent = {commit.id for commit in history.log[first:]}
    batches = [batch for batch in batches_of(history.counted) if batch[-1].id in recent]
    tests = history.paths(without).keys()
    changes = (each for commit in history.log[first:] for each in commit.changes or commit.moves)
    paths = {(each.file, each.old_path) for each in changes if each.file in tests and each.old_path}
    skipped = tests - {file for file, path in paths if role_of(path.removeprefix(history.prefix)) != "test"}

    def needed(commit: Commit) -> list[Change]:
        return [change for change in commit.changes if change.file not in skipped]

    def needed_after_all(commit: Commit) -> list[Change]:
        has_edit = any(change.added is not None for change in commit.edits)
        return [] if has_edit else [change for change in commit.changes if change.file in skipped]

    lacking: set[tuple[int, int]] = set()
    for part in (needed, needed_after_all):
        lacking |= _count(objects, [list(map(part, batch)) for batch in batches], history.run)
    return replace(history, counted_from=first, commits_without_text=len(lacking))


def _count(objects: Objects, batches: Sequence[_Batch], run: Run) -> set[tuple[int, int]]:
    """Sets the counts, and returns the commits that lack some text, each as its batch's number and its index there."""

    def count(batch: _Batch) -> _BatchCounts | DoNotCache[_BatchCounts]:
        changes = _changes(batch)
        counts: _Counts = [
            (None, None) if hunks is None else (sum(len(h.added) for h in hunks), sum(len(h.removed) for h in hunks))
            for hunks in code_hunks(objects, changes, run.cache)
        ]
        unknown = [each for each, (added, _) in zip(changes, counts, strict=True) if added is None]
        blobs = {blob for each in unknown for blob in (each.old_blob, each.blob) if blob}
        absent = blobs - objects.present(list(blobs)) if blobs else blobs
        lacking = [place for place, own in enumerate(batch) if any({c.old_blob, c.blob} & absent for c in own)]
        result = _BatchCounts(counts, lacking)
        return DoNotCache(result) if lacking else result

    wanted = {number: batch for number, batch in enumerate(batches) if any(batch)}
    store = run.cache.store("churn", _BatchCounts)
    found = map_batches(
        store, list(wanted.values()), lambda batch: _key(objects, batch), count, run, "Counting changed lines"
    )
    without_text: set[tuple[int, int]] = set()
    for (number, batch), (counts, lacking) in zip(wanted.items(), found, strict=True):
        without_text.update((number, place) for place in lacking)
        for change, (added, deleted) in zip(_changes(batch), counts, strict=True):
            change.added, change.deleted = added, deleted
    return without_text


def _key(objects: Objects, batch: _Batch) -> bytes:
    return cache_key(objects, *(f"{each.old_blob} {each.blob} {each.path}" for each in _changes(batch)))


def _changes(batch: _Batch) -> list[Change]:
    return [change for own in batch for change in own]
