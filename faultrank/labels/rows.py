"""A FaultLog as the rows of a list to review: one for each fault and each file, class or method mended."""

from collections.abc import Sequence
from datetime import date

from extractor.entities import FREE_FUNCTIONS, Entity, Level
from extractor.errors import SourceError
from extractor.history.commits import Commit, Fault, within
from extractor.history.entity_history import Fix
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import locate_fixes
from extractor.snapshot.opening import open_revision
from faultrank.labels.components import place_by_component
from faultrank.labels.later_fixes import earlier_file_numbers, fixes_after, renumbered
from faultrank.labels.log import FaultLog

Row = dict[str, str]
Fixes = list[tuple[Fix, Entity]]


def commit_rows(
    snapshot: Snapshot, log: FaultLog, level: Level, commits: Sequence[Commit], named_at: str | None
) -> tuple[list[Row], list[str]]:
    """The faults that these commits fixed, the latest first, with any notes.

    With a commit as `named_at`, the files and classes that it had go by their names there.
    """
    faults, notes = within(log.faults, commits), []
    try:
        fixes = _fixes_since(named_at, snapshot, faults, level) if named_at else None
    except SourceError as error:
        fixes, notes = None, [f"Names are those of today's tree, as that of --since cannot be read: {error}."]
    fixes = _fixes(snapshot, faults, level) if fixes is None else fixes
    order = {commit.id: index for index, commit in enumerate(commits)}
    fixes.sort(key=lambda pair: (-order[pair[0].commit.id], pair[1]))
    rows = [
        _row(fault, commit.date, entity.file) | {"commit": commit.id} | _names(entity)
        for (fault, commit), entity in fixes
    ]
    return rows, notes


def module_rows(snapshot: Snapshot, log: FaultLog, first: date, last: date) -> tuple[list[Row], list[str]]:
    """The reports of those days that have only a component, with the module under `file`."""
    reports = log.component_reports
    if (first, last) != (date.min, date.max):
        reports = [report for report in reports if report.day and first <= report.day <= last]
    faults, notes = place_by_component(reports, snapshot.modules)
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
    """In the tree of `commit` for the files that it had, and in today's for the newer ones."""
    history = snapshot.required_history
    with open_revision(snapshot, commit) as then:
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
