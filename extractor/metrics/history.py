"""Metrics of a file's or a class's past. They need no parser, so they stand beside the catalogue of code metrics."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from posixpath import dirname

import pandas as pd

from extractor.history.past import Past
from extractor.history.places import Touch

_MINOR_SHARE = 0.05
_HABIT = 3  # commits that two files must share to count as changing together
_WEIGHTED = "A change that is y years old counts as 1/(1+y)², and as nothing after five years."

Compute = Callable[[Past], float | None]


@dataclass(frozen=True)
class HistoryMetric:
    name: str
    label: str  # plain words that can follow a number
    definition: str
    compute: Compute
    is_recent: bool  # whether it looks no further back than the horizon
    of_folder: bool = False  # whether a row has the mean of this over its folder


HISTORY_CATALOGUE: dict[str, HistoryMetric] = {}


def _metric(name: str, label: str, is_recent: bool = False) -> Callable[[Compute], Compute]:
    def declare(compute: Compute) -> Compute:
        definition = " ".join([*cleandoc(compute.__doc__ or "").splitlines(), _WEIGHTED if is_recent else ""]).strip()
        HISTORY_CATALOGUE[name] = HistoryMetric(name, label, definition, compute, is_recent)
        return compute

    return declare


def history_table(
    files: Sequence[str], pasts: Sequence[Past | None], only: Iterable[str] | None = None
) -> pd.DataFrame:
    """A row for each past, in their order. `files` says which file each is in."""
    wanted = set(HISTORY_CATALOGUE if only is None else only)
    columns = {}
    for metric in HISTORY_CATALOGUE.values():
        if metric.name in wanted:
            values = pd.Series([past and metric.compute(past) for past in pasts], dtype=float)
            folders = pd.Series([dirname(file) for file in files], dtype=str)
            columns[metric.name] = values.groupby(folders).transform("mean") if metric.of_folder else values
    return pd.DataFrame(columns, index=range(len(files)))


@_metric("Commits", "commits")
def commits(past: Past) -> int:
    """Commits that changed it, under any earlier name too. Merges, commits of more than 30 source files and those in
    `.git-blame-ignore-revs` count for no history metric but `Age`.
    """
    return len(past.touches)


@_metric("LinesAdded", "lines added")
def lines_added(past: Past) -> float | None:
    """Lines that its commits added. Edits to comments or spacing alone are left out."""
    return _total((touch.added, 1) for touch in past.edits)


@_metric("LinesDeleted", "lines deleted")
def lines_deleted(past: Past) -> float | None:
    """Lines that its commits deleted. Edits to comments or spacing alone are left out."""
    return _total((touch.deleted, 1) for touch in past.edits)


@_metric("Authors", "authors")
def authors(past: Past) -> int:
    """The authors of its commits, by their names after `.mailmap`."""
    return len(_commits_by_author(past))


@_metric("Ownership", "percent of commits by one author")
def ownership(past: Past) -> float | None:
    """The percentage of its commits that its most frequent author made. Empty with no commit."""
    return 100 * max(_commits_by_author(past).values()) / len(past.touches) if past.touches else None


@_metric("MinorAuthors", "occasional authors")
def minor_authors(past: Past) -> int:
    """Authors of less than 5% of its commits."""
    return sum(count < _MINOR_SHARE * len(past.touches) for count in _commits_by_author(past).values())


@_metric("Age", "days old")
def age(past: Past) -> float:
    """Days from the first commit of its file to the last commit of any source file in the tree."""
    return past.days_since(past.born)


@_metric("IdleDays", "days since its last change")
def idle_days(past: Past) -> float:
    """Days from the last change to its code to the last commit of any source file in the tree."""
    return past.days_since(max((touch.commit.time for touch in past.edits), default=past.born))


@_metric("Fixes", "earlier fixes")
def fixes(past: Past) -> int:
    """Faults that were fixed in it, as `faultrank faults` lists them."""
    return len(past.fixes)


@_metric("CoChangedFiles", "files that change with it")
def co_changed_files(past: Past) -> int:
    """Other source files whose code changed together with its own in three or more commits."""
    shared = Counter(file for touch in past.edits for file in _companions(touch))
    return sum(count >= _HABIT for count in shared.values())


@_metric("RecentCommits", "recent commits", is_recent=True)
def recent_commits(past: Past) -> float:
    """Commits that changed its code, by their recency."""
    return sum(weight for _, weight in past.recent)


@_metric("RecentWeeks", "weeks of recent change", is_recent=True)
def recent_weeks(past: Past) -> float:
    """Weeks in which its code changed, by their recency, so that it matters little how finely a team cuts its
    commits. A week counts as its last commit does.
    """
    weeks: dict[float, float] = {}
    for touch, weight in past.recent:
        week = past.days_since(touch.commit.time) // 7
        weeks[week] = max(weight, weeks.get(week, 0))
    return sum(weeks.values())


@_metric("RecentChurn", "lines recently changed", is_recent=True)
def recent_churn(past: Past) -> float | None:
    """Lines added and deleted, by their recency."""
    return _total((lines, weight) for touch, weight in past.recent for lines in (touch.added, touch.deleted))


@_metric("RecentFixes", "recent fixes", is_recent=True)
def recent_fixes(past: Past) -> float:
    """Faults that were fixed in it, by their recency."""
    return sum(past.weight(fix.commit) for fix in past.fixes)


@_metric("RecentCoChanges", "recent changes to other files with it", is_recent=True)
def recent_co_changes(past: Past) -> float:
    """Changes that its commits made to the code of other source files, by their recency."""
    return sum(weight * len(_companions(touch)) for touch, weight in past.recent)


for _name, _label, _own in (
    ("FolderWeeks", "weeks of recent change per file nearby", "RecentWeeks"),
    ("FolderFixes", "recent fixes per file nearby", "RecentFixes"),
):
    _definition = f"The mean of `{_own}` over the files, or the classes, in its folder."
    HISTORY_CATALOGUE[_name] = HistoryMetric(
        _name, _label, _definition, HISTORY_CATALOGUE[_own].compute, is_recent=True, of_folder=True
    )


def _commits_by_author(past: Past) -> Counter[str]:
    return Counter(touch.commit.author.casefold() for touch in past.touches)


def _companions(touch: Touch) -> list[int]:
    return [change.file for change in touch.commit.changes if change.file != touch.file and change.changes_code]


def _total(weighted_lines: Iterable[tuple[int | None, float]]) -> float | None:
    """None if any count is unknown."""
    total = 0.0
    for lines, weight in weighted_lines:
        if lines is None:
            return None
        total += lines * weight
    return total
