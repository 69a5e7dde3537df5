"""Builds the rows of a fault list from a FaultLog: one for each fault and each file, class or method fixed."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from extractor.entities import FREE_FUNCTIONS, Entity
from extractor.errors import SourceError
from extractor.history.commits import Commit, Fault, faults_fixed_by
from extractor.history.entity_history import Fix
from extractor.levels import Level
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import locate_fixes
from extractor.snapshot.opening import open_revision
from faultrank.fault_lists.found_rows import FoundRows
from faultrank.labels.later_fixes import earlier_file_numbers, fixes_after, renumbered
from faultrank.labels.log import FaultLog
from faultrank.output.terminal import escape_controls
from predictor.fault_types import format_type_counts

FaultLevel = Literal["file", "class", "method"]

_COLUMNS = ["id", "commit", "date", "file", "class", "method", "line", "end_line", "type", "evidence", "summary"]
_LEFT_OUT = {"file": ("class", "method", "line", "end_line"), "class": ("method", "line", "end_line"), "method": ()}

Row = dict[str, str]
Fixes = list[tuple[Fix, Entity]]


def columns_at(level: FaultLevel) -> list[str]:
    """Returns the columns of a fault list at this level."""
    return [name for name in _COLUMNS if name not in _LEFT_OUT[level]]


def as_list(rows: list[Row], level: FaultLevel, notes: list[str]) -> FoundRows:
    """Returns the rows as FoundRows: the latest first, with this level's columns and a note on the fault types."""
    columns = columns_at(level)
    latest_first = sorted(rows, key=lambda row: row["date"], reverse=True)
    cells = [
        {name: row.get(name, "") for name in columns} | {"summary": escape_controls(row["summary"])}
        for row in latest_first
    ]
    types = format_type_counts({row["id"]: row["type"] for row in rows}.values())
    notes = [*notes, f"Types, suggested unless a person entered them: {types}."] if rows else notes
    return FoundRows(columns, cells, notes)


def commit_rows(
    snapshot: Snapshot, log: FaultLog, level: Level, commits: Sequence[Commit], named_at: str | None
) -> tuple[list[Row], list[str]]:
    """Returns fault list rows for the faults that these commits fixed, the latest first, and any notes.

    If `named_at` is a commit, the files and classes that existed in it have the names that they had there.
    """
    faults, notes = faults_fixed_by(log.faults, commits), []
    try:
        fixes = _fixes_since(named_at, snapshot, faults, level) if named_at else None
    except SourceError as error:
        fixes, notes = (
            None,
            [f"Code is listed under its names in today's tree, because the tree at --since cannot be read: {error}."],
        )
    fixes = _fixes(snapshot, faults, level) if fixes is None else fixes
    order = {commit.id: index for index, commit in enumerate(commits)}
    fixes.sort(key=lambda pair: (-order[pair[0].commit.id], pair[1]))
    rows = [
        _row(fault, commit.date, entity.file) | {"commit": commit.id} | _names(entity)
        for (fault, commit), entity in fixes
    ]
    return rows, notes


def module_rows(snapshot: Snapshot, log: FaultLog, first: date, last: date) -> tuple[list[Row], list[str]]:
    """Returns fault list rows for the faults from day `first` to `last` whose module is known but whose file is not.

    The module's name goes in the column `file`. Notes on the faults that were not located are returned too.
    """
    faults, notes = log.module_faults_between(snapshot.modules, first, last)
    return [_row(fault, fault.day, fault.module) for fault in faults], notes


def _row(fault: Fault, day: date | None, file: str) -> Row:
    about = {"type": fault.type, "evidence": fault.evidence, "summary": fault.summary}
    return {"id": fault.id, "date": str(day or ""), "file": file, **about}


def _names(entity: Entity) -> Row:
    if entity.level != "method" or entity.parent is None:
        return {"class": entity.name or FREE_FUNCTIONS}
    if not entity.name:  # a file that failed to parse
        return {}
    return _names(entity.parent) | {"method": entity.name, "line": str(entity.line), "end_line": str(entity.span[1])}


def _fixes(snapshot: Snapshot, faults: Sequence[Fault], level: Level) -> Fixes:
    return [(fix, entity) for entity, own in locate_fixes(snapshot, level, faults).items() for fix in own]


def _fixes_since(commit: str, snapshot: Snapshot, faults: Sequence[Fault], level: Level) -> Fixes:
    """Locates the fixes in the tree of `commit` for the files that it had, and in today's tree for newer files."""
    history = snapshot.required_history
    with open_revision(snapshot, commit) as opened:
        then = opened.with_binding(snapshot.binding)
        old = earlier_file_numbers(then, history)
        fixes = [(fix, entity) for entity, own in fixes_after(then, snapshot, level, faults).items() for fix in own]
    new = {file: file for file in history.files.values() if file not in old}
    placed = {(fix.fault.id, entity.file, entity.name) for fix, entity in fixes}
    return fixes + [
        (fix, entity)
        for fix, entity in _fixes(snapshot, renumbered(faults, new), level)
        if (fix.fault.id, entity.file, entity.name) not in placed
        and (level == "class" or history.files[entity.file] in new)
    ]
