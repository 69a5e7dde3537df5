"""Metrics of a file's or a class's past. They need the git log, so they stand beside the catalogue of code."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import cleandoc
from posixpath import dirname
from statistics import fmean
from typing import Literal

import pandas as pd

from extractor.history.past import Past
from extractor.history.places import Place, Touch

_MINOR_SHARE = 0.05
_HABIT = 3  # commits that two files must share to count as changing together
_WEIGHTED = "A change that is y years old counts as 1/(1+y)², and as nothing after five years."

Around = Literal["folder", "used"]
Compute = Callable[[Past], float | None]


@dataclass(frozen=True)
class HistoryMetric:
    name: str
    label: str  # plain words, as for `Metric.label`
    definition: str
    compute: Compute
    is_recent: bool  # whether it looks no further back than the horizon
    mean_over: Around | None = None  # the rows whose mean a row has, in place of its own value


HISTORY_CATALOGUE: dict[str, HistoryMetric] = {}


def _metric(name: str, label: str, is_recent: bool = False) -> Callable[[Compute], Compute]:
    def declare(compute: Compute) -> Compute:
        definition = " ".join([*cleandoc(compute.__doc__ or "").splitlines(), _WEIGHTED if is_recent else ""]).strip()
        HISTORY_CATALOGUE[name] = HistoryMetric(name, label, definition, compute, is_recent)
        return compute

    return declare


def history_table(
    places: Sequence[Place], pasts: Sequence[Past | None], used: Mapping[Place, set[Place]], only: Collection[str]
) -> pd.DataFrame:
    """A row for each place, in their order."""
    columns = {}
    for metric in HISTORY_CATALOGUE.values():
        if metric.name in only:
            values = pd.Series([past and metric.compute(past) for past in pasts], dtype=float)
            if metric.mean_over == "folder":
                values = values.groupby(pd.Series([dirname(place.file) for place in places])).transform("mean")
            elif metric.mean_over == "used":
                own = dict(zip(places, values.fillna(0), strict=True))
                values = pd.Series(
                    [fmean([own.get(other, 0) for other in used.get(place, ())] or [0]) for place in places]
                )
            columns[metric.name] = values
    return pd.DataFrame(columns, index=range(len(places)), dtype=float)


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


@_metric("RecentWeeks", "recent activity", is_recent=True)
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


def _mean_of(own: str, over: Around, name: str, label: str) -> None:
    others = {
        "folder": "the files, or the classes, in its folder",
        "used": "the other files whose classes it uses, or the classes that it uses; 0 if there are none",
    }
    definition = f"The mean of `{own}` over {others[over]}."
    HISTORY_CATALOGUE[name] = replace(
        HISTORY_CATALOGUE[own], name=name, label=label, definition=definition, mean_over=over
    )


_mean_of("RecentWeeks", "folder", "FolderWeeks", "recent activity in its folder")
_mean_of("RecentFixes", "folder", "FolderFixes", "recent fixes in its folder")
_mean_of("RecentWeeks", "used", "UsedWeeks", "recent activity in what it uses")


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
