"""Finds the periods of a repository's past that have enough faults to learn from."""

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
_PLENTY_FAULTY = 25
_SHORTEST_WINDOW = YEAR / 12


class Window(NamedTuple):
    """A period of the history. The faults fixed after `start`, up to `end`, label the tree at `start`."""

    start: Revision
    end: Revision
    seconds: float

    @property
    def months(self) -> float:
        """Returns the length of the window in months."""
        return 12 * self.seconds / YEAR

    def commits(self, history: History) -> list[Commit]:
        """Returns the commits that were made during the window."""
        return commits_after(history.at(self.end), self.start.id)


@dataclass(frozen=True)
class Windows:
    """Chooses the periods of a history that have enough faults. Iterating gives them, the latest first."""

    history: History
    covers: tuple[float, float]  # the times for which there are labels
    count_faulty: Callable[[Window], int]

    @staticmethod
    def by_faulty_files(snapshot: Snapshot, log: FaultLog) -> "Windows":
        """Returns a chooser of a repository's periods, which judges each by how many files had fixes in it.

        Files are counted from their paths alone, so that no revision is measured only to be rejected.
        """
        history = snapshot.required_history

        @cache
        def faulty_files(window: Window) -> int:
            fixes = (commit for fault in log.fixed_by(window.commits(history)) for commit in fault.commits)
            fixed_files = {change.file for commit in fixes for change in commit.changes}
            files = ((path, file) for path, file in history.at(window.start).files.items() if file in fixed_files)
            return len({file for path, file in files if snapshot.tree.settings.all or role_of(path) == "production"})

        return Windows(history, log.covers, faulty_files)

    def __iter__(self) -> Iterator[Window]:
        """Yields windows from the latest back. Each ends where the next starts, so one measurement serves both."""
        end: Revision | None = self.history.head
        while end and end.commits:
            if window := self.before(end):
                yield window
            end = window.start if window else self.history.at(end).last_before(end.time - YEAR / 2)

    def before(self, end: Revision) -> Window | None:
        """Returns a period that ends at `end` and has enough faulty files to learn from, or None if there is none.

        It is the shortest with _PLENTY_FAULTY faulty files, or else the longest with FEWEST_FAULTY. It ends earlier if
        the labels do, and depends on nothing after its end.
        """
        chosen = None
        for window in self._candidates(end):
            faulty = self.count_faulty(window)
            if faulty >= _PLENTY_FAULTY:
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
