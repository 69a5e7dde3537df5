"""When each commit was written, though it may have been rebased since, and a clock may have been wrong."""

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


class Stamps(NamedTuple):
    """What a commit says of itself."""

    parents: list[str]
    written: int  # the author's date, which a rebase and a cherry-pick keep
    committed: int


def commit_times(log: dict[str, Stamps], main_line: Sequence[str]) -> dict[str, int]:
    """The author's date of each commit, or its parent's where that cannot be right. Parents come first in `log`."""
    bounds = _bounds(log, main_line)
    later = _latest_after(log)
    times: dict[str, int] = {}
    for name, (parents, written, committed) in log.items():
        first, last = bounds[name]
        before = max((times[parent] for parent in parents if parent in times), default=None)
        is_rewritten = abs(committed - written) > _SLACK
        if is_rewritten:
            # A patch may be of any age. But the committer's dates no longer show one that stands out from all others.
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
    """The time at which this day began, so that what is worked out from it can be kept for the day."""
    return int(time.time()) // DAY * DAY


def _is_possible(seconds: int, before: int | None) -> bool:
    """A date after today must follow on from the one before it: then it is this machine's clock that is behind."""
    return _EARLIEST < seconds < _LATEST and seconds <= max(today(), before or 0) + _SLACK


def _bounds(log: dict[str, Stamps], main_line: Sequence[str]) -> dict[str, tuple[float, float]]:
    """The times between which each commit must have been made, going by the main line's dates that agree."""
    sound = _longest_rise([(name, log[name].committed) for name in main_line])
    firsts: dict[str, float] = {}
    for name, stamps in log.items():
        inherited = max((firsts[parent] for parent in stamps.parents), default=-math.inf)
        firsts[name] = stamps.committed if name in sound else inherited
    bounds: dict[str, tuple[float, float]] = {}
    last = math.inf
    for name in reversed(log):
        last = log[name].committed if name in sound else last
        bounds[name] = firsts[name], last
    return bounds


def _longest_rise(dated: list[tuple[str, int]]) -> set[str]:
    """The most commits whose dates never go back."""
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


def _latest_after(log: dict[str, Stamps]) -> dict[str, int]:
    """For each commit, the latest author's date of those that follow it in the log."""
    latest, after = 0, {}
    for name in reversed(log):
        after[name] = latest
        if _is_possible(log[name].written, None):
            latest = max(latest, log[name].written)
    return after
