"""Spans of a repository's past that have enough faults to learn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from extractor.discovery.roles import role_of
from extractor.history.commits import YEAR, Commit, History, Revision
from extractor.history.log.backports import commits_after
from extractor.snapshot import Snapshot
from faultrank.labels.log import FaultLog

WINDOW_YEARS = (0.5, 1, 2)
FEWEST_FAULTY = 5  # files in a window
_AMPLE_FAULTY = 25
_SHORTEST_WINDOW = YEAR / 12


class Window(NamedTuple):
    """The faults fixed after `start`, and up to `end`, label the tree at `start`."""

    start: Revision
    end: Revision
    seconds: float

    @property
    def months(self) -> float:
        return 12 * self.seconds / YEAR

    def commits(self, history: History) -> list[Commit]:
        return commits_after(history.at(self.end), self.start.id)


@dataclass(frozen=True)
class Windows:
    history: History
    covers: tuple[float, float]  # the times for which there are labels
    count_faulty: Callable[[Window], int]

    @staticmethod
    def of(snapshot: Snapshot, log: FaultLog) -> "Windows":
        """By their faulty files, judged from paths alone, to spare measuring a revision that would be of no use."""
        history = snapshot.required_history

        @cache
        def faulty_files(window: Window) -> int:
            fixes = (commit for fault in log.fixed_by(window.commits(history)) for commit in fault.commits)
            mended = {change.file for commit in fixes for change in commit.changes}
            files = ((path, file) for path, file in history.at(window.start).files.items() if file in mended)
            return len({file for path, file in files if snapshot.tree.settings.all or role_of(path) == "production"})

        return Windows(history, log.covers, faulty_files)

    def __iter__(self) -> Iterator[Window]:
        """From the latest back. A ranking at the end of each learns from it, so one measurement serves both."""
        end: Revision | None = self.history.head
        while end and end.commits:
            if window := self.before(end):
                yield window
            end = window.start if window else self.history.at(end).last_before(end.time - YEAR / 2)

    def before(self, end: Revision) -> Window | None:
        """The shortest window that has plenty of faulty files, or else the longest, if it has enough.

        It ends at `end`, or earlier if the labels do, and depends on nothing after that.
        """
        chosen = None
        for window in self._candidates(end):
            faulty = self.count_faulty(window)
            if faulty >= _AMPLE_FAULTY:
                return window
            if faulty >= FEWEST_FAULTY:
                chosen = window
        return chosen

    def _candidates(self, end: Revision) -> Iterator[Window]:
        history, (first, last) = self.history.at(end), self.covers
        closes = min(history.now, last)
        final = end if closes == history.now else history.last_before(closes)
        # The start needs a past of its own, so a young project is cut in half.
        longest = min((closes - history.began) / 2, closes - first)
        for seconds in sorted({min(years * YEAR, longest) for years in WINDOW_YEARS}):
            if final and seconds >= _SHORTEST_WINDOW and (start := history.last_before(closes - seconds)):
                yield Window(start, final, seconds)
