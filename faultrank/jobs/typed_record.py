"""What `rank` and `backtest` learn from when they are given a tracker's export, or Mandelbugs as their target."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from extractor.history.commits import day_of
from faultrank.errors import InputError
from faultrank.jobs.classify import Exports, open_exports
from faultrank.jobs.records import Record
from faultrank.jobs.typed_faults import TypedFaults, by_component, typed_faults
from predictor.tables.fault_lists import Target
from predictor.tables.table import TableSource
from predictor.trackers.exports import Export
from predictor.trackers.report import Report
from predictor.trackers.suggest import may_be_a_bug

NOUNS = {"any": "fixes", "mandelbug": "Mandelbug fixes"}

_FROM_DIFFS = (
    "Mandelbugs are suggested from fix commits' messages and diffs. The diff rules look for the same locks and waits "
    "that the model counts, so these labels flatter it; --issues, or a reviewed list as --faults, is a better guide."
)
_FROM_REPORTS = "Mandelbugs are suggested from each report's words and fields, unless a person entered its type."


class Typed(NamedTuple):
    record: Record | None  # None if there is no history
    notes: list[str]
    # All the export's bugs, if their components place more of them than commits do. `record` then has none of them.
    reports: Sequence[Report] = ()


def export_for(issues: Exports | None, faults: TableSource | None) -> Export | None:
    if issues and faults is not None:
        raise InputError("give --issues or --faults, not both: a list from `faultrank faults --issues` has the reports")
    return open_exports(issues) if issues else None


def typed_record(
    plain: Record | None, export: Export | None, target: Target, modules: Collection[str], until: date | None = None
) -> Typed:
    """`plain` has the fixes that commit messages show. Reports filed after `until` are not read."""
    if export is None:
        return Typed(_of_commits(plain, target), [_FROM_DIFFS] if plain and target == "mandelbug" else [])
    days, filed = export.covers, [each for each in export.reports if (each.created or date.min) <= (until or date.max)]
    if not filed:
        raise InputError(f"every report in {export.source} was filed after {until}: choose a later --rev")
    export = replace(export, reports=filed)
    typed = typed_faults(plain.history, export) if plain else TypedFaults([], export.notes)
    cited = sum(fault.type != "NOC" for fault in typed.faults)
    bugs = [report for report in export.reports if may_be_a_bug(report)]
    placed, placing = by_component(bugs, modules) if typed.uncited or not cited else ([], [])
    notes = [*typed.notes, *placing, *([_FROM_REPORTS] if target == "mandelbug" else [])]
    if len({fault.id for fault in placed}) > cited:
        return Typed(_of_commits(plain, target), notes, bugs)
    if not (plain and cited and typed.covers):
        commits = "no fix commit names one" if plain else "there is no history to find their commits in"
        components = " ".join(placing) or "They have no components to join by."
        raise InputError(f"no bug of {export.source} can be placed in this tree: {commits}. {components}")

    first, last = covers = labelled_times(*(days or typed.covers))
    # Without these, a file would seem to have had no fixes since the export was saved. They are never labels.
    joined = {commit.id for fault in typed.faults for commit in fault.commits}
    outside = [f for f in plain.faults if not first <= f.commits[0].time <= last and f.commits[0].id not in joined]
    if last < plain.history.now:
        notes.append(f"Labels end on {day_of(last)}. After that, commit messages tell which files had fixes.")
    return Typed(Record(plain.history, [*typed.faults, *outside], target, covers, NOUNS[target]), notes)


def labelled_times(first: date, last: date) -> tuple[float, float]:
    """An export's days as seconds, less the month in which it was saved: most of those reports await triage."""
    whole = (last + timedelta(days=1)).replace(day=1) - timedelta(days=1)
    closes = whole if whole > first else last
    return datetime.combine(first, time.min, UTC).timestamp(), datetime.combine(closes, time.max, UTC).timestamp()


def _of_commits(plain: Record | None, target: Target) -> Record | None:
    if plain is None or target == "any":
        return plain
    return replace(plain, faults=typed_faults(plain.history).faults, target=target, noun=NOUNS[target])
