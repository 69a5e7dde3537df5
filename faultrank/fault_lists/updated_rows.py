"""Puts the rows of an updated fault list in order, and decides the cells that each is written with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from faultrank.fault_lists.checksums import has_entered_type, sealed, with_mark
from faultrank.fault_lists.file_formats import Rows
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.record import Record
from faultrank.fault_lists.saved import SavedList, SavedRow
from faultrank.output.files import FORMATS
from predictor.trackers.report import abbreviates


@dataclass(frozen=True)
class UpdatedRow:
    """One row of a fault list that is being updated: as it is saved, as it was logged, and as this run found it."""

    saved: SavedRow | None  # None for a new row
    number: int | None  # the index of its entry; None for a person's own row
    position: int | None  # the index of its row in this run, if the run found it


def sort_rows(kept: list[UpdatedRow], added: list[UpdatedRow], record: Record, found: FoundRows) -> list[UpdatedRow]:
    """Returns `kept` with each `added` row where a new list would have it, or last if a person has sorted the list."""
    first_row: dict[str, int] = {}
    for position, entry in enumerate(found.entries):
        first_row.setdefault(entry.fault, position)
    days = sorted({entry.date for entry in (*record.entries, *found.entries)}, reverse=True)
    day_ranks = {day: rank for rank, day in enumerate(days)}

    def rank(line: UpdatedRow, previous: tuple[int, int]) -> tuple[int, int]:
        if line.position is not None:
            entry = found.entries[line.position]
            return day_ranks[entry.date], first_row[entry.fault]
        return previous if line.number is None else max(previous, (day_ranks[record.entries[line.number].date], -1))

    ranks = [(-1, -1)]
    for line in kept:
        ranks.append(rank(line, ranks[-1]))
    added = sorted(added, key=lambda line: line.position or 0)
    if ranks != sorted(ranks):
        return [*kept, *added]
    ranked = [*zip(ranks[1:], kept, strict=True), *((rank(line, ranks[0]), line) for line in added)]
    return [line for _, line in sorted(ranked, key=lambda pair: pair[0])]


def cells_to_write(
    lines: list[UpdatedRow], saved: SavedList, found: FoundRows, record: Record, commits: Mapping[str, str]
) -> Rows:
    """Returns the cells to write for each row of an updated fault list, in the file's own format.

    Untouched rows take this run's values, and edited rows keep theirs. `commits` maps each logged commit id to its
    current id, so that the rows follow a rebase.
    """
    version = record.version()
    renewed = {
        at: sealed(found.rows[line.position], version.mark(line.number))
        for at, line in enumerate(lines)
        if line.number is not None and line.position is not None and _is_renewed(line.saved, found.rows[line.position])
    }
    text = FORMATS[saved.path.suffix.lower()](pd.DataFrame(list(renewed.values()), columns=found.columns, dtype=str))
    spelled = dict(zip(reversed(renewed), reversed(saved.written_as.split(text)), strict=False))
    body = []
    for at, line in enumerate(lines):
        raw = line.saved.raw if line.saved else []
        if at in spelled:
            raw = saved.with_cells(raw, dict(zip(found.columns, spelled[at], strict=True)))
        elif line.saved and line.number is not None:
            first = record.entries[line.number].commit
            is_rewritten = line.saved.cells.get("commit") in {each.id for each in record.commits.get(first, ())}
            commit = commits.get(first) if is_rewritten else None
            raw = _marked_again(line.saved, saved, version.mark(line.number), commit)
        elif line.saved and line.saved.cells.get("commit") in commits:
            raw = _marked_again(line.saved, saved, "", commits[line.saved.cells["commit"]])
        body.append(raw)
    return body


def _is_renewed(row: SavedRow | None, new: Mapping[str, str]) -> bool:
    """Returns whether this run's row replaces the saved one.

    A type entered in the export replaces a suggestion, or a type entered there earlier, but never an edit of the list.
    """
    if row is None or (row.is_intact and has_entered_type(new)):
        return True
    return row.is_untouched and not has_entered_type(row.cells)


def _marked_again(row: SavedRow, saved: SavedList, mark: str, commit: str | None) -> list[Any]:
    """Returns the cells of a saved row, changing only its row mark and the id of its commit."""
    changes = {}
    if commit and commit != row.cells["commit"]:
        changes["commit"] = commit
        if abbreviates(name := row.cells.get("id", ""), row.cells["commit"]):
            changes["id"] = commit[: len(name)]
    if mark:
        evidence = str(row.raw[saved.positions["evidence"]])
        changes["evidence"] = with_mark(evidence, mark, {**row.cells, **changes} if row.is_intact else None)
    return saved.with_cells(row.raw, changes) if changes else row.raw
