"""Works out when each commit was written, allowing for rebases and for clocks that were wrong."""

import math
import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from extractor.history.commits import DAY, YEAR

_EARLIEST = 11 * YEAR  # a clock that was reset says 1970 or 1980
_LATEST = 2**33
_SLACK = 30 * DAY  # dates that are less out of order are taken as they are


class RecordedDates(NamedTuple):
    """The parents and the two dates that git recorded for a commit."""

    parents: list[str]
    written: int  # the author's date, which a rebase and a cherry-pick keep
    committed: int


def commit_times(log: dict[str, RecordedDates], main_line: Sequence[str]) -> dict[str, int]:
    """Returns each commit's author date, or its parent's time where that date cannot be right.

    Parents must come before their children in `log`.
    """
    bounds = _bounds(log, main_line)
    later = _latest_after(log)
    times: dict[str, int] = {}
    for name, (parents, written, committed) in log.items():
        first, last = bounds[name]
        before = max((times[parent] for parent in parents if parent in times), default=None)
        is_rewritten = abs(committed - written) > _SLACK
        if is_rewritten:
            # A rebased patch may be of any age. So its date is wrong only if it is after the commit was made, or
            # over a year later than the commits on both sides of it.
            is_wrong = written > min(committed, last) + _SLACK and (committed >= first - _SLACK or written > last)
            is_wrong |= 0 < later[name] < written - YEAR and (before or 0) < written - YEAR
        else:
            is_wrong = not first - _SLACK <= committed <= last + _SLACK
        if not is_wrong and _is_possible(written, before):
            times[name] = written
        elif before is not None:
            times[name] = before
    # Only the first commits can be left. They take the next date that is right, if there is any.
    following = None
    for name in reversed(log):
        following = times.setdefault(name, following or min(log[name].written, _LATEST))
    return times


def today() -> int:
    """Returns the time at which this UTC day began, so that results which depend on it can be cached for the day."""
    return int(time.time()) // DAY * DAY


def _is_possible(seconds: int, before: int | None) -> bool:
    """Says whether a date is plausible. A future date is if it is close to the one before: our clock may be behind."""
    return _EARLIEST < seconds < _LATEST and seconds <= max(today(), before or 0) + _SLACK


def _bounds(log: dict[str, RecordedDates], main_line: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Returns the earliest and latest possible time of each commit, from the main line's dates that are in order."""
    trusted = _longest_in_order([(name, log[name].committed) for name in main_line])
    firsts: dict[str, float] = {}
    for name, recorded in log.items():
        inherited = max((firsts[parent] for parent in recorded.parents), default=-math.inf)
        firsts[name] = recorded.committed if name in trusted else inherited
    bounds: dict[str, tuple[float, float]] = {}
    last = math.inf
    for name in reversed(log):
        last = log[name].committed if name in trusted else last
        bounds[name] = firsts[name], last
    return bounds


def _longest_in_order(dated: list[tuple[str, int]]) -> set[str]:
    """Returns the largest set of commits whose dates never decrease (a longest non-decreasing subsequence)."""
    ends: list[int] = []  # for each length, the earliest date on which such a run ends
    names: list[str] = []
    previous: dict[str, str | None] = {}
    for name, seconds in dated:
        if _is_possible(seconds, ends[-1] if ends else None):
            length = bisect_right(ends, seconds)
            previous[name] = names[length - 1] if length else None
            ends[length : length + 1], names[length : length + 1] = [seconds], [name]
    run = names[-1:]
    while run and (link := previous[run[-1]]):
        run.append(link)
    if len(run) > 1:  # any earlier date could start the run: believe the nearest
        dates = dict(dated)
        earlier = takewhile(run[-2].__ne__, dates)
        run[-1] = max((name for name in earlier if dates[name] <= dates[run[-2]]), key=dates.__getitem__)
    return set(run)


def _latest_after(log: dict[str, RecordedDates]) -> dict[str, int]:
    """Returns, for each commit, the latest author date among the commits that follow it in the log."""
    latest, after = 0, {}
    for name in reversed(log):
        after[name] = latest
        if _is_possible(log[name].written, None):
            latest = max(latest, log[name].written)
    return after
