"""Selects the commits and days between --since and --until, each of which is a revision or a date."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from extractor.discovery.commit_copy import resolve_commit
from extractor.discovery.git import git
from extractor.errors import SourceError
from extractor.history.commits import Commit, History
from extractor.history.log.backports import commits_after
from faultrank.errors import InputError

RevisionOrDate = str | date


def revision_of(history: History, moment: RevisionOrDate | None) -> str | None:
    """Returns the commit id if `moment` is a revision, or None if it is a date.

    Raises InputError if it is neither. A `moment` of None gives None.
    """
    return _commit(history, moment) if isinstance(moment, str) and not _day(moment) else None


def days_between(
    since: RevisionOrDate | None, until: RevisionOrDate | None, commits: Sequence[Commit]
) -> tuple[date, date]:
    """Returns the first and last day of the range from `since` to `until`, given the commits in that range.

    An open end is `date.min` or `date.max`. Raises InputError if an end is a revision and there are no commits.
    """
    days = [commit.date for commit in commits]
    if not days and any(moment and not _day(moment) for moment in (since, until)):
        raise InputError("there is no git history to find a revision in: give --since and --until as YYYY-MM-DD")
    return (_day(since) or min(days) if since else date.min), (_day(until) or max(days) if until else date.max)


def commits_between(history: History, since: RevisionOrDate | None, until: RevisionOrDate | None) -> list[Commit]:
    """Returns the commits in the range from `since` to `until`.

    A date is included at either end. A revision as `until` is included. A revision as `since` is left out, and so is
    every commit that was cherry-picked into it. Raises InputError if a range is given and is empty.
    """
    commits = history.commits
    if since and (start := _day(since)):
        commits = [c for c in commits if c.date >= start]
    elif since:
        commits = commits_after(history, _commit(history, str(since)))
    if until:
        end = _day(until)
        reached = set() if end else _ancestors(history, str(until))
        commits = [c for c in commits if (c.date <= end if end else c.id in reached)]
    if (since or until) and not commits:
        span = f"runs from {history.commits[0].date} to {history.commits[-1].date}" if history.commits else "is empty"
        raise InputError(f"no commit between --since and --until changes Java or C++ code; the history {span}")
    return commits


def labelled_times(first: date, last: date) -> tuple[float, float]:
    """Returns the first and last time, in seconds, for which an export of these days gives reliable labels.

    The month in which the export was saved is left out, because most of its reports are not yet triaged.
    """
    whole = (last + timedelta(days=1)).replace(day=1) - timedelta(days=1)
    closes = whole if whole > first else last
    return datetime.combine(first, time.min, UTC).timestamp(), datetime.combine(closes, time.max, UTC).timestamp()


def _day(moment: RevisionOrDate) -> date | None:
    """Returns the date that `moment` spells, or None if it is a revision."""
    if isinstance(moment, date):
        return moment.date() if isinstance(moment, datetime) else moment
    written = re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]\d.*)?", moment.strip())
    try:
        return date(*map(int, written.groups())) if written else None
    except ValueError as error:
        raise InputError(f"{moment} is not a date ({error}); write it as YYYY-MM-DD") from error


def _commit(history: History, rev: str) -> str:
    try:
        return resolve_commit(history.folder, rev)
    except SourceError as error:
        raise InputError(f"{rev!r} is neither a commit here nor a date; name a tag or write YYYY-MM-DD") from error


def _ancestors(history: History, rev: str) -> set[str]:
    return set(git(history.folder, "rev-list", _commit(history, rev), "--").decode().split())
