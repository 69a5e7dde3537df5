"""Builds a repository's dataset: the metrics at one revision, and the faults that were fixed after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from extractor.entities import Entity
from extractor.history.commits import Commit, History, Revision, day_of
from extractor.history.entity_history import Fix
from extractor.levels import Level
from extractor.metrics import CATALOGUE
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import open_revision
from extractor.snapshot.tables import metrics_table
from faultrank.errors import InputError
from faultrank.labels.later_fixes import fault_counts, fixes_after, fixes_known_at, module_counts
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import fault_log
from faultrank.labels.time_range import RevisionOrDate, commits_between
from faultrank.learning.windows import FEWEST_FAULTY, Windows
from predictor.tables.columns import listed
from predictor.tables.fault_lists import FaultList
from predictor.tables.joining import join
from predictor.tables.table import PLURAL, measured_table


@dataclass(frozen=True)
class LabelledRevision:
    """The metrics of one revision, with a column that counts the faults fixed after it."""

    rows: pd.DataFrame  # the metrics, and `faults`
    revision: Revision
    days: tuple[date, date] | None  # the first and last on which a fix counts; unknown for a list of names
    notes: list[str]


def labelled_revision(
    snapshot: Snapshot, log: FaultLog, level: Level, rev: str | None, until: RevisionOrDate | None
) -> LabelledRevision:
    """Measures the commit `rev`, and counts the faults that were fixed in each row afterwards.

    `snapshot` must have the history that contains the fixes. If `rev` is None, the revision is the one that `rank`
    learns from. Raises InputError if no known fault can be dated after it.
    """
    history = snapshot.required_history
    log.check_usable_as_labels()
    if log.undated_faults:
        return _labelled_by_name(snapshot, log.undated_faults, log.noun, level, rev, until)
    start, later = (
        (_start(history, rev), commits_between(history, rev, until)) if rev else _default_window(snapshot, log, until)
    )
    by_module = level == log.finest_level == "module"
    first, last = log.module_times("dataset") if by_module else log.covers
    covered = [commit for commit in later if first <= commit.time <= last]
    if not covered:
        span = f"from {day_of(first)} to {day_of(last)}"
        raise InputError(f"the known faults are dated {span}, outside the time after --rev: choose another revision")

    with open_revision(snapshot, start, count_lines=True) as then:
        revision = then.required_history.head
        rows = metrics_table(then, level, CATALOGUE, fixes_known_at(then, history, log))
        faults = log.fixed_by(covered)
        # A later commit may have a date before `rev`, if it was made on another branch.
        days = day_of(max(first, min(revision.time, *(each.time for each in covered)))), max(c.date for c in covered)
        left_out: list[str] = []
        if by_module and (reports := log.module_faults(then.modules, log.target)):
            counts = reports.counts(revision.date, days[1])
            rows["faults"] = [counts[module] for module in rows["module"]]
        elif level == "module":
            counts = module_counts(fixes_after(then, snapshot, "file", faults))
            rows["faults"] = [counts[module] for module in rows["module"]]
        else:
            fixes, entities = fixes_after(then, snapshot, level, faults), then.entities(level)
            rows["faults"] = fault_counts(fixes, entities)
            left_out = _free_function_notes(fixes, entities) if level == "class" else []
    noun = f"reports of {log.target.faults}" if by_module else log.noun
    notes = [*then.system.notes, *then.history_notes, *log.notes, *log.unconfirmed_notes, *left_out]
    if len(covered) < len(later):
        notes.append(
            f"Left out {len(later) - len(covered):,} later commits: they are outside the dates that --issues or "
            "--faults covers."
        )
    # A date before the measured commit would read as a leak, though that fix only arrived after it.
    period = f"from {days[0]} to" if days[0] > revision.date else "after that commit, up to"
    notes.append(f"{_tally(rows, level, revision)} had {noun} {period} {days[1]}.")
    return LabelledRevision(rows, revision, days, notes)


def _free_function_notes(fixes: Mapping[Entity, list[Fix]], classes: Sequence[Entity]) -> list[str]:
    """Says how many faults are in no row of a table of classes, which has no rows for free functions."""
    counted = {fix.fault.id for entity in classes for fix in fixes.get(entity, ())}
    lost = {(fix.fault.id, entity.file) for entity, own in fixes.items() for fix in own if fix.fault.id not in counted}
    if not lost:
        return []
    return [
        f"Faults in no row, because they were fixed only in free functions: {len({name for name, _ in lost}):,}, in "
        f"{listed(sorted({file for _, file in lost}), most=3)}. Use --level file or --level method to count them."
    ]


def _start(history: History, rev: str) -> Revision | str:
    """Returns the Revision if the commit is on the main line, so that its history need not be read again."""
    return next((revision for revision in history.revisions if revision.id == rev), rev)


def _default_window(snapshot: Snapshot, log: FaultLog, until: RevisionOrDate | None) -> tuple[Revision, list[Commit]]:
    """Returns the start and the commits of the window that `rank` learns from, or would have at `until`."""
    history = snapshot.required_history
    reached = {commit.id for commit in commits_between(history, None, until)}
    ends = (
        each for each in reversed(history.revisions) if each.commits and history.commits[each.commits - 1].id in reached
    )
    end = next(ends, None)
    if window := end and Windows.by_faulty_files(snapshot, log).before(end):
        return window.start, [commit for commit in window.commits(history) if commit.id in reached]
    cause = (
        f"too little history to choose a revision, which needs two months of commits and {FEWEST_FAULTY} files with "
        f"recent {log.noun}: name one with --rev; `faultrank faults` lists the fixes found."
    )
    raise InputError(" ".join([cause, *history.notes, *log.warnings]))


def _labelled_by_name(
    snapshot: Snapshot, faults: FaultList, noun: str, level: Level, rev: str | None, until: RevisionOrDate | None
) -> LabelledRevision:
    """Labels a revision with faults that have no commits. The user must name a revision from before them."""
    if until or not rev:
        advice = "leave out --until" if rev else "give as --rev a revision from before them"
        raise InputError(f"{faults.source} names few or no commits here, so its faults have no dates: {advice}")
    with open_revision(snapshot, _start(snapshot.required_history, rev), count_lines=True) as then:
        revision, rows = then.required_history.head, metrics_table(then, level, CATALOGUE, fault_log(then).real_faults)
    joined = join(faults, measured_table(rows, f"the tree of {revision.date}"))
    rows["faults"] = joined.counts.convert_dtypes()
    notes = [
        *then.system.notes,
        *then.history_notes,
        *joined.notes,
        f"{_tally(rows, level, revision)} have {noun}.",
    ]
    return LabelledRevision(rows, revision, None, notes)


def _tally(rows: pd.DataFrame, level: Level, revision: Revision) -> str:
    faulty = (rows["faults"] > 0).sum()
    return f"Of the {len(rows):,} {PLURAL[level]} at {revision.id[:10]} ({revision.date}), {faulty:,}"
