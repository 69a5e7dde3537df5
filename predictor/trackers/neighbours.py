"""Marks that show which rows a person has deleted. A stored format, which docs/reference/formats.md defines.

A deleted row leaves nothing behind, and a spreadsheet keeps nothing but cells. So each row says where it stood and
what stood beside it: `[17/240:0123456789abcdef]`. Only a row that fits such a gap is taken to be deleted.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from predictor.trackers.report import abbreviates, id_key

Cells = Mapping[str, str]

MARK = re.compile(r"\s*\[(\d+)/(\d+):([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})\]")


class Mark(NamedTuple):
    position: int  # from 1, the oldest first
    total: int
    # The fingerprints of four rows.
    first: str
    before: str
    after: str
    last: str


def marked(rows: Sequence[Cells]) -> list[dict[str, str]]:
    order = _oldest_first(rows)
    prints = [_fingerprint(rows[at]) for at in order]
    result = [dict(row) for row in rows]
    for place, at in enumerate(order):
        around = prints[0] + prints[place - 1] + prints[(place + 1) % len(rows)] + prints[-1]
        result[at]["evidence"] += f" [{place + 1}/{len(rows)}:{around}]"
    return result


def mark_of(row: Cells) -> Mark | None:
    found = MARK.search(row.get("evidence", ""))
    return Mark(int(found[1]), int(found[2]), found[3], found[4], found[5], found[6]) if found else None


def once_listed(fresh: Sequence[Cells], survivors: Mapping[int, Mark], latest: Collection[Mark]) -> set[int]:
    """The fresh rows that an earlier run wrote between the survivors, which are keyed by their fresh rows.

    An edited row keeps the mark of the run that wrote it. Such a run counts only if the list has merely grown since:
    otherwise its gaps may be rows that a later run removed. `latest` holds marks that are surely the last run's.
    """
    if not survivors:
        return set()
    newest = max(latest or survivors.values(), key=lambda mark: mark.total)
    order = _oldest_first(fresh)
    runs: dict[tuple[int, str], list[tuple[int, Mark]]] = defaultdict(list)
    for place, at in enumerate(order):
        if (mark := survivors.get(at)) and mark.first == newest.first and mark.total <= newest.total:
            runs[mark.total, mark.last].append((place, mark))
    prints = [_fingerprint(fresh[at]) for at in order]
    by_commit = any(row.get("commit") for row in fresh)
    return {order[place] for run in runs.values() for place in _in_gaps(prints, run, by_commit)}


def _in_gaps(prints: list[str], run: list[tuple[int, Mark]], by_commit: bool) -> list[int]:
    (start, oldest), (end, newest) = run[0], run[-1]
    found = _fitting(prints, range(start - 1, -1, -1), oldest.position - 1, oldest.before, oldest.first)
    found += _fitting(prints, range(end + 1, len(prints)), newest.total - newest.position, newest.after, newest.last)
    for (low, older), (high, newer) in pairwise(run):
        places, size = range(low + 1, high), newer.position - older.position - 1
        # Between two commits, as many rows as are missing are those rows, even if they were renamed or reworded.
        found += (
            places if by_commit and len(places) == size else _fitting(prints, places, size, older.after, newer.before)
        )
    return found


def _fitting(prints: list[str], places: range, size: int, near: str, far: str) -> list[int]:
    """The places of a gap of `size` rows, by the fingerprints of its ends. Only the ends, if rows have come between."""
    starts, ends = ([at for at, place in enumerate(places) if prints[place] == each] for each in (near, far))
    if size < 1:
        return []
    if starts and (within := [at for at in ends if starts[0] <= at < starts[0] + size]):
        return list(places[starts[0] : within[-1] + 1])
    return [places[at] for at in (*starts[:1], *ends[:1])]


def _oldest_first(rows: Sequence[Cells]) -> list[int]:
    """Faults come the latest first. Reports come in any order, so they go by their ids."""
    if any("file" in row for row in rows[:1]):
        return list(range(len(rows)))[::-1]
    keys = [id_key(row["id"]).rpartition("-") for row in rows]
    return sorted(range(len(rows)), key=lambda at: (keys[at][0], len(keys[at][2]), keys[at][2]))


def _fingerprint(row: Cells) -> str:
    """Of what outlasts a rebase, a move to another folder and a shift of lines."""
    name = row["summary"] if abbreviates(row["id"], row.get("commit", "")) else id_key(row["id"])
    parts = name, row.get("file", "").rpartition("/")[2], row.get("class", ""), row.get("method", "")
    return hashlib.sha256("\n".join(parts).encode(errors="backslashreplace")).hexdigest()[:4]
