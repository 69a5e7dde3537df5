"""Reading a tracker's export as reports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from predictor.errors import DataError
from predictor.fault_types import read_type
from predictor.tables.columns import listed
from predictor.tables.sheets import Row
from predictor.tables.table import TableSource
from predictor.trackers.advice import advice_on_columns
from predictor.trackers.dates import read_days
from predictor.trackers.fields import Fields
from predictor.trackers.pages import read_pages
from predictor.trackers.report import Report, id_key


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


def read_exports(sources: Sequence[TableSource]) -> Export:
    """Several files as one: the pages of a long export, or an export and a corrected output of `classify`."""
    exports = [_read_export(source) for source in sources]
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


def _read_export(source: TableSource) -> Export:
    pages = [Fields(sheet) for sheet in read_pages(source)]
    name, notes = pages[0].sheet.source, list(pages[0].sheet.notes)
    rows: list[tuple[Fields, Row]] = []
    others: list[int] = []
    for page in pages:
        if missing := [part for part in ("id", "summary") if not page.positions[part]]:
            raise DataError(advice_on_columns(page.sheet, missing))
        for row in page.sheet.rows:
            if page.is_report(row):
                rows.append((page, row))
            elif any(read_type(row.cells[at]) for at in page.type_columns):
                raise DataError(f"{name}, line {row.line}: a type stands beside no id; add the id, or remove the row")
            else:
                others.append(row.line)
    if not rows:
        raise DataError(f"{name} holds no reports: export again with a wider filter")
    date_problem = ""
    try:
        days = read_days(page.first(part, row) for page, row in rows for part in ("created", "resolved"))
    except DataError as error:  # types need no dates, and the commits can stand in for them
        days, date_problem = {}, f"in {name}, {error}; write dates as 2026-01-31"
    if others:
        notes.append(f"Rows of {name} left out for having no id: {len(others):,}, from line {others[0]}.")
    if unknown := sorted({kind for page, row in rows if (kind := page.unknown_kind(row))}):
        notes.append(f"These kinds of report in {name} are not known, and may count as bugs: {listed(unknown)}.")
    return Export(name, [page.report(row, days) for page, row in rows], notes, date_problem)
