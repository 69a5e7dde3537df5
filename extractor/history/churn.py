"""How many lines each commit added and deleted."""

from collections.abc import Sequence

from msgspec import msgpack

from extractor.discovery.git import Objects
from extractor.history.batches import answers, batches_of, cache_key
from extractor.history.commits import Change, Commit
from extractor.history.hunks import code_hunks
from extractor.running.run import Run

_Counts = list[tuple[int | None, int | None]]


def count_lines(objects: Objects, commits: list[Commit], since: float, run: Run) -> int:
    """Set the lines added and deleted by the commits from that time on. Returns how many lack their text."""

    def count(batch: Sequence[Commit]) -> tuple[bytes, bool]:
        changes = _changes(batch)
        counts: _Counts = [
            (None, None) if hunks is None else (sum(len(h.added) for h in hunks), sum(len(h.removed) for h in hunks))
            for hunks in code_hunks(objects, changes, run.cache)
        ]
        unknown = [each for each, (added, _) in zip(changes, counts, strict=True) if added is None]
        blobs = {blob for each in unknown for blob in (each.old_blob, each.blob) if blob}
        absent = blobs - objects.present(list(blobs)) if blobs else blobs
        lacking = sum(any({c.old_blob, c.blob} & absent for c in commit.changes) for commit in batch)
        return msgpack.encode((counts, lacking)), not lacking

    batches = [batch for batch in batches_of(commits) if any(commit.time >= since for commit in batch)]
    keys = [cache_key(objects, "lines", *(f"{c.old_blob} {c.blob} {c.path}" for c in _changes(b))) for b in batches]
    total = 0
    for batch, answer in zip(batches, answers(batches, keys, count, run, "Counting changed lines"), strict=True):
        counts, lacking = msgpack.decode(answer, type=tuple[_Counts, int])
        total += lacking
        for change, (added, deleted) in zip(_changes(batch), counts, strict=True):
            change.added, change.deleted = added, deleted
    return total


def _changes(commits: Sequence[Commit]) -> list[Change]:
    return [change for commit in commits for change in commit.changes]
