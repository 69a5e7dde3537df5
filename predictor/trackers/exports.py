"""Reads an issue tracker's export as a list of reports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from predictor.errors import DataError
from predictor.fault_types import parse_fault_type
from predictor.tables.sheets import Row, fold
from predictor.tables.table import TableSource
from predictor.trackers.dates import read_days
from predictor.trackers.duplicates import with_linked_originals
from predictor.trackers.export_errors import advice_on_columns
from predictor.trackers.fields import ReportReader
from predictor.trackers.pages import read_pages
from predictor.trackers.projects import with_unique_ids
from predictor.trackers.report import Report, id_key
from predictor.trackers.unknown_values import resolve_unknown_values


@dataclass(frozen=True)
class Export:
    """The reports that were read from one or more issue tracker exports, with notes for the user."""

    source: str
    reports: list[Report]  # in the file's order, each id once
    notes: list[str]
    date_problem: str = ""  # why the dates could not be used; "" if they could
    own_project: str = ""  # among several projects, the one whose repository is being read
    is_of_other_project: bool = False  # whether its one project is not the one whose repository is being read

    @property
    def covers(self) -> tuple[date, date] | None:
        """The range of dates that the export covers: the earliest and latest creation date of its reports.

        If no report has a creation date, the resolution dates are used. If there are none either, it is None.
        """
        days = [report.created for report in self.reports if report.created]
        days = days or [report.resolved for report in self.reports if report.resolved]
        return (min(days), max(days)) if days else None


def read_exports(sources: Sequence[TableSource]) -> Export:
    """Reads and merges tracker exports, such as the pages of a long export, or a corrected output of `classify`.

    A report that is listed twice counts once. Raises DataError if a file is no export, or two reports share a number.
    """
    exports = [_read_export(source) for source in sources]
    names = ", ".join(export.source for export in exports)
    by_id: dict[str, Report] = {}
    for report in with_unique_ids([report for export in exports for report in export.reports], names):
        key = id_key(report.id)
        if key in by_id and _are_different(by_id[key], report):
            raise DataError(
                f"two reports in {names} have the number {report.id}: {by_id[key].summary!r} and {report.summary!r}. "
                "If they are of two projects, export them with their URLs, or export one project. "
                "If they are one report, remove the older row"
            )
        by_id[key] = _merged(by_id[key], report) if key in by_id else report
    reports, value_notes = resolve_unknown_values(with_linked_originals(list(by_id.values())), names)
    return Export(
        source=names,
        reports=reports,
        notes=[*(note for export in exports for note in export.notes), *value_notes],
        date_problem=next((export.date_problem for export in exports if export.date_problem), ""),
    )


def _are_different(first: Report, second: Report) -> bool:
    """Returns whether two rows with the same number are different reports, and not one report listed twice."""
    if not id_key(first.id).isdigit() or (first.project and second.project):
        return False
    if any(each.verdict and not (each.marks or each.created) for each in (first, second)):
        return False  # a row from `classify`
    return fold(first.summary) != fold(second.summary)


def _merged(first: Report, second: Report) -> Report:
    """Returns the more complete of two rows for one report. A type that a person entered is kept from either."""
    fuller = max(first, second, key=lambda each: (bool(each.marks or each.created), len(each.description)))
    entered = [each.verdict for each in (first, second) if each.verdict and each.verdict.entered]
    return replace(fuller, verdict=entered[-1]) if entered else fuller


def _read_export(source: TableSource) -> Export:
    pages = [ReportReader(sheet) for sheet in read_pages(source)]
    name, notes = pages[0].sheet.source, list(pages[0].sheet.notes)
    rows: list[tuple[ReportReader, Row]] = []
    others: list[int] = []
    for page in pages:
        if missing := [part for part in ("id", "summary") if not page.positions[part]]:
            raise DataError(advice_on_columns(page.sheet, missing))
        for row in page.sheet.rows:
            if page.is_report(row):
                rows.append((page, row))
            elif any(parse_fault_type(row.cells[at]) for at in page.type_columns):
                raise DataError(
                    f"{name}, line {row.line}: the row has a fault type but no id; add the id, or remove the row"
                )
            else:
                others.append(row.line)
    if not rows:
        raise DataError(f"{name} holds no reports: export again with a wider filter")
    date_problem = ""
    try:
        days = read_days(page.first(part, row) for page, row in rows for part in ("created", "resolved"))
    except DataError as error:  # classifying needs no dates, and commit dates can replace them
        days, date_problem = {}, f"in {name}, {error}; write dates as 2026-01-31"
    if others:
        notes.append(
            f"Rows of {name} left out because they have no id: {len(others):,}, the first on line {others[0]}."
        )
    if not all(page.shows_rejections for page in pages):
        notes.append(
            f"{name} does not say how its reports were resolved, so rejected ones may count as bugs. "
            "Export the resolution or status too (on GitHub, stateReason, with gh 2.50 or later)."
        )
    return Export(name, [page.report(row, days) for page, row in rows], notes, date_problem)
