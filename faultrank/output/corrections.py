"""Writing typed reports or faults over an earlier list, which a person may have corrected and a spreadsheet saved."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from faultrank.errors import InputError, input_errors
from faultrank.labels.rewritten import Mention, successors
from faultrank.output.files import FORMATS, STANDARD_OUTPUT, write_bytes, write_table
from faultrank.output.layouts import Layout, Rows, layouts
from predictor.errors import DataError
from predictor.fault_types import read_type
from predictor.tables.sheets import decoded, fold
from predictor.trackers.dates import possible_days, read_days
from predictor.trackers.neighbours import mark_of
from predictor.trackers.recognition import is_fault_list
from predictor.trackers.rerun import Cells, SavedRow, update
from predictor.trackers.seals import seal_of

_IDENTITY = {"id", "type", "file", "class", "method"}


@dataclass(frozen=True)
class _SavedList:
    encoding: str
    saved_as: Layout
    written_as: Layout
    above: Rows  # titles, and then the header
    body: Rows
    below: Rows  # remarks and totals under the last typed row
    places: dict[str, int]  # of the table's columns
    rows: list[SavedRow]  # the body, as read


@input_errors()
def write_around_corrections(table: pd.DataFrame, path: Path, repository: Path | None = None) -> None:
    """Write `table`, keeping every row, column and edit that a person has made in `path`. Adds to the table's notes."""
    saved = _read(path, table, repository)
    if saved is None:
        return write_table(table, path)
    # The last rows of any layout are the table's, each cell escaped as that layout needs.
    spelled = saved.written_as.split(FORMATS[path.suffix.lower()](table))[::-1][: len(table)][::-1]
    steps, deleted = update(saved.rows, _records(table))
    body = []
    for step in steps:
        if step.fresh is not None:
            cells = dict(zip(table.columns, spelled[step.fresh], strict=True))
            body.append(_with(cells, [] if step.saved is None else saved.body[step.saved], saved))
        elif step.saved is not None:
            row, read = saved.body[step.saved], saved.rows[step.saved]
            body.append(
                _with({name: read.now[name] for name in ("id", "commit")}, row, saved) if read.successor else row
            )
    text = saved.saved_as.join([*saved.above, *body, *saved.below])
    write_bytes(text.encode(saved.encoding, errors="replace"), path)
    kept = sum(step.fresh is None and _is_typed(saved.rows[step.saved or 0]) for step in steps)
    added = sum(step.saved is None for step in steps)
    note = f"edited rows kept: {kept:,}; rows added: {added:,}; unedited rows removed: "
    note += f"{len(saved.rows) + added - len(steps):,}" + f"; deleted rows left out: {deleted:,}" * bool(deleted)
    table.attrs["notes"] = [*table.attrs.get("notes", []), f"Updated {path}: {note}."]
    return None


@input_errors()
def reviewed_beyond(table: pd.DataFrame, path: Path, repository: Path) -> tuple[date | None, date | None]:
    """The list's first day, if a person has reviewed rows older than the table's; and its last, if newer ones.

    To keep just the edited rows from out there would leave a gap that reads as a time without faults.
    """
    saved = _read(path, table, repository)
    commits = set(table["commit"]) - {""}
    rows = [row for row in (saved.rows if saved else ()) if seal_of(row.cells) and row.now.get("commit") not in commits]
    marks = [mark for row in (saved.rows if saved else ()) if (mark := mark_of(row.cells))]
    has_deletions = saved is not None and any(mark.total > len(saved.rows) for mark in marks)
    days = _days([row.cells.get("date", "") for row in rows])
    reviewed = [day for row, own in zip(rows, days, strict=True) if row.is_edited or has_deletions for day in own]
    fresh = [date.fromisoformat(day) for day in table["date"] if day]
    every = [day for own in days for day in own]
    # Where the rows at one end were deleted, nothing tells how far they went.
    every += [date.min] * (bool(marks) and all(mark.position > 1 for mark in marks))
    every += [date.max] * (bool(marks) and all(mark.position < mark.total for mark in marks))
    return (
        min(every) if reviewed and min(reviewed) < min(fresh, default=date.max) else None,
        max(every) if reviewed and max(reviewed) > max(fresh, default=date.min) else None,
    )


def _days(cells: list[str]) -> list[list[date]]:
    """What each cell may mean."""
    try:
        known = read_days(cells)
    except DataError:
        return [list(possible_days(cell).values()) for cell in cells]
    return [[known[cell]] if cell else [] for cell in cells]


def _read(path: Path, table: pd.DataFrame, repository: Path | None) -> _SavedList | None:
    """None if there is nothing to keep."""
    if path == STANDARD_OUTPUT or not path.is_file() or not path.stat().st_size:
        return None
    data = path.read_bytes()
    # The file goes back in its own encoding, so that text in a code page that we do not know survives.
    found = decoded(data)
    if found is None or data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is not a text file, and may hold corrections: give -o another name")
    saved_as, written_as = layouts(path, str(found))
    grid = saved_as.split(str(found))
    needed = _IDENTITY & set(table.columns)
    start = next((at for at, row in enumerate(grid) if needed <= {fold(str(cell)) for cell in row}), None)
    if start is None:
        if is_fault_list(path):
            raise InputError(
                f"{path} may hold corrections, but has no header with {', '.join(sorted(needed))}: restore those "
                "names, or give -o another file"
            )
        return None
    names = [fold(saved_as.text(cell)) for cell in grid[start]]
    if "file" not in needed and {"commit", "file"} <= set(names):
        raise InputError(f"{path} is a list from `faultrank faults`, and would be lost: give -o another name")
    places = {name: names.index(fold(name)) for name in table.columns if fold(name) in names}

    def read(row: list[Any]) -> SavedRow:
        cells = [saved_as.text(cell) for cell in row]
        ours = {name: cells[at] for name, at in places.items() if at < len(cells)}
        return SavedRow(ours, any(cell.strip() for at, cell in enumerate(cells) if at not in places.values()))

    body = grid[start + 1 :]
    rows = [read(row) for row in body]
    end = max((at + 1 for at, row in enumerate(rows) if _is_typed(row)), default=len(rows))
    rows = _with_successors(rows[:end], table, repository) if repository else rows[:end]
    encoding = "utf_8_sig" if found.encoding == "utf_8" and found.bom else found.encoding
    return _SavedList(encoding, saved_as, written_as, grid[: start + 1], body[:end], body[end:], places, rows)


def _with_successors(rows: list[SavedRow], table: pd.DataFrame, repository: Path) -> list[SavedRow]:
    def only_in(these: list[Cells], others: list[Cells]) -> list[Mention]:
        known = {row.get("commit", "") for row in others} | {""}
        mentions = (Mention(*(row.get(name, "") for name in ("commit", "file", "summary", "id"))) for row in these)
        return [each for each in mentions if each.commit not in known][::-1]

    saved, fresh = [row.cells for row in rows], _records(table)
    found = successors(repository, only_in(saved, fresh), only_in(fresh, saved))
    return [replace(row, successor=found.get(row.cells.get("commit", ""), "")) for row in rows]


def _with(cells: dict[Any, Any], row: list[Any], saved: _SavedList) -> list[Any]:
    result = [cell for cell, _ in zip_longest(row, saved.above[-1], fillvalue="")]
    for name in cells.keys() & saved.places.keys():
        result[saved.places[name]] = cells[name]
    return result


def _is_typed(row: SavedRow) -> bool:
    return bool(seal_of(row.cells) or read_type(row.cells.get("type", "")))


def _records(table: pd.DataFrame) -> list[Cells]:
    return [{str(name): str(cell) for name, cell in row.items()} for row in table.to_dict("records")]
