"""Metrics of the history of a file, a class or a method, from the git log."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from inspect import cleandoc
from posixpath import dirname
from statistics import fmean
from typing import TYPE_CHECKING, Literal

from extractor.entities import Entity
from extractor.history.co_change import FEWEST_SHARED_COMMITS
from extractor.history.entity_history import EntityHistory, recency_weight
from extractor.history.events import EventKind
from extractor.history.tracing.entity_changes import EntityChange
from extractor.levels import Level
from extractor.metrics.metric import ALL_LEVELS, Dependency, Family, Metric, Needs, RollUp

if TYPE_CHECKING:
    import pandas as pd

FAMILY = Family("History", "faultrank, from the git log with --history")

_MINOR_SHARE = 0.05
_PER_LINES = 10_000
_EXTRA_LINES = 100  # so that one commit to a tiny file does not make it the densest
_WEIGHTED = "A change that is y years old counts as 1/(1+y)², and as nothing after five years."

Compute = Callable[[EntityHistory], float | None]


def _metric(
    name: str,
    label: str,
    is_recent: bool = False,
    levels: tuple[Level, ...] = ALL_LEVELS,
    events: EventKind | None = None,
    text: str = "",
) -> Callable[[Compute], Compute]:
    def declare(compute: Compute) -> Compute:
        definition = f"{text or cleandoc(compute.__doc__ or '')} {_WEIGHTED if is_recent else ''}".strip()
        needs = Needs.RECENT_HISTORY if is_recent else Needs.HISTORY
        FAMILY.metric(name, label, definition, levels=levels, roll_up=RollUp.HISTORY, needs=needs)(compute)
        FAMILY.metrics[-1] = replace(FAMILY.metrics[-1], events=events)
        return compute

    return declare


def history_table(
    metrics: Iterable[Metric],
    entities: Sequence[Entity],
    histories: Sequence[EntityHistory | None],
    dependencies: Callable[[Dependency], Mapping[Entity, set[Entity]]],
    file_lines: Mapping[str, int],
) -> "pd.DataFrame":
    """Returns a table of history metrics, with one row for each entity, in order.

    `dependencies` gives the entities over which some metrics take a mean, and `file_lines` each file's size.
    """
    import pandas as pd

    columns = {}
    for metric in metrics:
        values = pd.Series([history and metric.compute(history) for history in histories], dtype=float)
        if metric.is_density:
            lines = pd.Series([file_lines[each.file] for each in entities], dtype=float)
            if metric.mean_over == "folder":
                folders = pd.Series([dirname(each.file) for each in entities])
                values, lines = (each.groupby(folders).transform("sum") for each in (values, lines))
            values = values * _PER_LINES / (lines + _EXTRA_LINES)
        elif metric.mean_over == "folder":
            values = values.groupby(pd.Series([dirname(each.file) for each in entities])).transform("mean")
        elif metric.mean_over:
            own, used = dict(zip(entities, values.fillna(0), strict=True)), dependencies(metric.mean_over)
            values = pd.Series([fmean([own.get(other, 0) for other in used.get(each, ())] or [0]) for each in entities])
        columns[metric.name] = values
    return pd.DataFrame(columns, index=range(len(entities)), dtype=float)


@_metric("Commits", "commits", events="commits")
def commits(history: EntityHistory) -> int:
    """Commits that changed it, under any earlier name too. Merges, commits of more than 30 source files and those in
    `.git-blame-ignore-revs` count for no history metric but `Age`.
    """
    return len(history.changes)


@_metric("LinesAdded", "lines added")
def lines_added(history: EntityHistory) -> float | None:
    """Lines that its commits added. Edits to comments or spacing alone are left out."""
    return _total((edit.added, 1) for edit in history.edits)


@_metric("LinesDeleted", "lines deleted")
def lines_deleted(history: EntityHistory) -> float | None:
    """Lines that its commits deleted. Edits to comments or spacing alone are left out."""
    return _total((edit.deleted, 1) for edit in history.edits)


@_metric("Authors", "authors")
def authors(history: EntityHistory) -> int:
    """The authors of its commits, by their names after `.mailmap`."""
    return len(_commits_by_author(history))


@_metric("Ownership", "percent of commits by one author")
def ownership(history: EntityHistory) -> float | None:
    """The percentage of its commits that its most frequent author made. Empty with no commit."""
    return 100 * max(_commits_by_author(history).values()) / len(history.changes) if history.changes else None


@_metric("MinorAuthors", "occasional authors")
def minor_authors(history: EntityHistory) -> int:
    """Authors of less than 5% of its commits."""
    return sum(count < _MINOR_SHARE * len(history.changes) for count in _commits_by_author(history).values())


@_metric("Age", "days old")
def age(history: EntityHistory) -> float:
    """Days from the first commit of its file, or the one that wrote a method, to the last commit of any source file in
    the tree.
    """
    return history.days_since(history.created)


@_metric("IdleDays", "days since its last change")
def idle_days(history: EntityHistory) -> float:
    """Days from the last change to its code to the last commit of any source file in the tree."""
    return history.days_since(max((edit.commit.time for edit in history.edits), default=history.created))


@_metric("Fixes", "earlier fixes", events="fixes")
def fixes(history: EntityHistory) -> int:
    """Faults that were fixed in it, as `faultrank faults` lists them."""
    return len(history.fixes)


@_metric("CoChangedFiles", "files that change with it")
def co_changed_files(history: EntityHistory) -> int:
    """Other source files whose code changed together with its own in three or more commits."""
    shared = Counter(file for edit in history.edits for file in _co_changed_files(edit))
    return sum(count >= FEWEST_SHARED_COMMITS for count in shared.values())


@_metric("RecentCommits", "recent commits", is_recent=True, events="edits")
def recent_commits(history: EntityHistory) -> float:
    """Commits that changed its code, by their recency."""
    return sum(weight for _, weight in history.recent)


@_metric("RecentWeeks", "recent activity", is_recent=True, events="edits")
def recent_weeks(history: EntityHistory) -> float:
    """Weeks in which its code changed, by their recency, so that it matters little how finely a team cuts its
    commits. A week counts as its last commit does.
    """
    weeks: dict[float, float] = {}
    for edit, weight in history.recent:
        week = history.days_since(edit.commit.time) // 7
        weeks[week] = max(weight, weeks.get(week, 0))
    return sum(weeks.values())


@_metric("RecentChurn", "lines recently changed", is_recent=True, events="changed lines")
def recent_churn(history: EntityHistory) -> float | None:
    """Lines added and deleted, by their recency."""
    return _total((lines, weight) for edit, weight in history.recent for lines in (edit.added, edit.deleted))


@_metric("RecentFixes", "recent fixes", is_recent=True, events="fixes")
def recent_fixes(history: EntityHistory) -> float:
    """Faults that were fixed in it, by their recency."""
    return sum(history.weight(fix.commit) for fix in history.fixes)


@_metric("RecentCoChanges", "recent changes to other files with it", is_recent=True)
def recent_co_changes(history: EntityHistory) -> float:
    """Changes that its commits made to the code of other source files, by their recency."""
    return sum(weight * len(_co_changed_files(edit)) for edit, weight in history.recent)


@_metric("RecentLines", "recently written lines", is_recent=True, levels=("method",), events="new lines")
def recent_lines(history: EntityHistory) -> float:
    """Its lines of code, each by the recency of the commit that wrote it."""
    return sum(weight * edit.measured_lines for edit, weight in history.recent)


@_metric("CommitShare", "share of recent commits", is_recent=True, levels=("method",), events="edits")
def commit_share(history: EntityHistory) -> float:
    """Commits that changed the method, weighted by recency. Each commit has 100 points, split evenly among the methods
    that it changed, so a commit to this method alone counts for more than a sweeping one.
    """
    return 100 * _shared_commits(history)


@_metric("FixShare", "share of recent fixes", is_recent=True, levels=("method",), events="fixes")
def fix_share(history: EntityHistory) -> float:
    """Faults that were fixed in the method, weighted by recency. Each fault has 100 points, split evenly among the
    methods that its fix changed.
    """
    return 100 * _shared_fixes(history)


@_metric("Newness", "newness", is_recent=True, levels=("method",), events="creation")
def newness(history: EntityHistory) -> float:
    """How new the method is: 100 times the recency weight of the commit that wrote it, so it falls with age. If that
    commit is not known, the first commit of its file is used.
    """
    return 100 * recency_weight(history.now, history.created)


def _shared_commits(history: EntityHistory) -> float:
    return sum(weight / history.commit_spread[edit.commit.id] for edit, weight in history.recent)


def _shared_fixes(history: EntityHistory) -> float:
    return sum(history.weight(fix.commit) / history.fault_spread[fix.fault.id] for fix in history.fixes)


def _density(name: str, label: str, events: Literal["edits", "fixes"], place: Literal["file", "folder"]) -> None:
    what, compute = ("commits", _shared_commits) if events == "edits" else ("fixes", _shared_fixes)
    definition = (
        f"Recent {what} in the method's {place}, for each {_PER_LINES:,} of its lines of code, with {_EXTRA_LINES} "
        "added to those lines. Each commit is split evenly among the files that it changed."
    )
    _metric(name, label, is_recent=True, levels=("method",), events=events, text=definition)(compute)
    over: Literal["folder"] | None = "folder" if place == "folder" else None
    FAMILY.metrics[-1] = replace(FAMILY.metrics[-1], of_file=name, mean_over=over, is_density=True)


def _mean_of(own: str, over: Literal["folder", Dependency], name: str, label: str) -> None:
    others = {
        "folder": "the files, or the classes, in its folder",
        "used": "the other files whose classes it uses, or the classes that it uses; 0 if there are none",
        "named": "the other files, or classes, whose top-level class names occur in its code; 0 if there are none. Of "
        "several classes with one name, the nearest counts",
    }
    definition = f"The mean of `{own}` over {others[over]}. A method has the value of its file."
    averaged = next(metric for metric in FAMILY.metrics if metric.name == own)
    FAMILY.metrics.append(
        replace(averaged, name=name, label=label, definition=definition, mean_over=over, of_file=name)
    )


def _of_file(own: str, name: str, label: str) -> None:
    metric = next(metric for metric in FAMILY.metrics if metric.name == own)
    definition = f"The `{own}` of the file that holds the method."
    FAMILY.metrics.append(
        replace(metric, name=name, label=label, definition=definition, levels=("method",), of_file=own)
    )


_of_file("RecentCommits", "FileCommits", "recent commits to its file")
_of_file("RecentFixes", "FileFixes", "recent fixes in its file")
_density("FileCommitDensity", "density of commits in its file", "edits", "file")
_density("FileFixDensity", "density of fixes in its file", "fixes", "file")
_density("FolderFixDensity", "density of fixes in its folder", "fixes", "folder")
_mean_of("RecentWeeks", "folder", "FolderWeeks", "recent activity in its folder")
_mean_of("RecentFixes", "folder", "FolderFixes", "recent fixes in its folder")
_mean_of("RecentWeeks", "used", "UsedWeeks", "recent activity in what it uses")
_mean_of("RecentWeeks", "named", "NamedWeeks", "recent activity in the classes that it names")


def _commits_by_author(history: EntityHistory) -> Counter[str]:
    return Counter(change.commit.author.casefold() for change in history.changes)


def _co_changed_files(edit: EntityChange) -> list[int]:
    return [change.file for change in edit.commit.changes if change.file != edit.file and change.changes_code]


def _total(weighted_lines: Iterable[tuple[int | None, float]]) -> float | None:
    """Returns the weighted sum of line counts, or None if any count is unknown."""
    total = 0.0
    for lines, weight in weighted_lines:
        if lines is None:
            return None
        total += lines * weight
    return total
