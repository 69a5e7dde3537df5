"""Reading a tracker's export: CSV or xlsx from Jira, MantisBT or Bugzilla, or the JSON of `gh issue list`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from grammars import load
from predictor.errors import DataError
from predictor.fault_types import read_type
from predictor.tables.sheets import Sheet, decode, read_bytes, read_sheet, sheet_of
from predictor.trackers.dates import read_days
from predictor.trackers.fields import Fields
from predictor.trackers.report import Report, id_key

_GH_COMMAND = "gh issue list --state all --limit 100000 --json number,title,body,labels,stateReason,createdAt,closedAt"


@dataclass(frozen=True)
class Export:
    source: str
    reports: list[Report]  # in the file's order, each id once
    notes: list[str]
    date_problem: str = ""  # why its dates could not be used

    @property
    def covers(self) -> tuple[date, date] | None:
        """From the first report to the last. Later fixes may be here too, but only those of older reports."""
        days = [report.created for report in self.reports if report.created]
        days = days or [report.resolved for report in self.reports if report.resolved]
        return (min(days), max(days)) if days else None


def read_exports(paths: Sequence[Path]) -> Export:
    """Several files as one: the pages of a long export, or an export and a corrected output of `classify`."""
    exports = [_read_export(path) for path in paths]
    reports: dict[str, Report] = {}
    for report in (report for export in exports for report in export.reports):
        key = id_key(report.id)
        reports[key] = _merged(reports[key], report) if key in reports else report
    return Export(
        source=", ".join(export.source for export in exports),
        reports=list(reports.values()),
        notes=[note for export in exports for note in export.notes],
        date_problem=next((export.date_problem for export in exports if export.date_problem), ""),
    )


def _merged(first: Report, second: Report) -> Report:
    """The fuller of two rows for one report. A type that a person entered is kept from either."""
    fuller = max(first, second, key=lambda each: (bool(each.marks or each.created), len(each.description)))
    entered = [each.verdict for each in (first, second) if each.verdict and each.verdict.entered]
    return replace(fuller, verdict=entered[-1]) if entered else fuller


def _read_export(path: Path) -> Export:
    names = [name for names in load("trackers")["columns"].values() for name in names]
    sheet = _json_sheet(path) or read_sheet(path, known=names)
    fields = Fields(sheet)
    if missing := [part for part in ("id", "summary") if not fields.positions[part]]:
        raise DataError(
            f"{path} is not a tracker export that faultrank knows: it has no {' and no '.join(missing)} column; it "
            "needs an id (Issue key, Id, bug_id or number) and a summary (Summary, short_desc or title), under "
            "their English names"
        )
    rows = [row for row in sheet.rows if fields.is_report(row)]
    others = [row for row in sheet.rows if not fields.is_report(row)]
    if typed := [row for row in others if any(read_type(row.cells[at]) for at in fields.type_columns)]:
        raise DataError(f"{path}, line {typed[0].line}: a type stands beside no id; add the id, or remove the row")
    if not rows:
        raise DataError(f"{path} holds no reports: export again with a wider filter")
    date_problem = ""
    try:
        days = read_days(fields.first(part, row) for row in rows for part in ("created", "resolved"))
    except DataError as error:  # types need no dates, and the commits can stand in for them
        days, date_problem = {}, f"in {path}, {error}; write dates as 2026-01-31"
    reports = [fields.report(row, days) for row in rows]
    notes = list(sheet.notes)
    if others:
        notes.append(f"Rows of {path} left out for having no id: {len(others):,}, from line {others[0].line}.")
    return Export(str(path), reports, notes, date_problem)


def _json_sheet(path: Path) -> Sheet | None:
    """GitHub's records as a table, whatever the file is called. None if the file is not JSON."""
    data = read_bytes(path)
    if not re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*(\[[\s\0]*[]{]|\{)", data):
        return None
    try:
        records = json.loads(decode(data, path), strict=False)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}); save it again") from error
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise DataError(f"{path} is not a list of reports: make it with `{_GH_COMMAND}`")
    names = list(dict.fromkeys(name for record in records for name in record)) or ["number", "title"]
    return sheet_of(str(path), names, ([_cell_value(record.get(name)) for name in names] for record in records))


def _cell_value(value: object) -> object:
    """Labels, issue types and pull requests are objects, of which the name or number is all that matters."""
    if isinstance(value, list):
        return "\n".join(str(_cell_value(item)) for item in value)
    return value.get("name") or value.get("number") or "" if isinstance(value, dict) else value
