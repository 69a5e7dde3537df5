"""Going back in time: a tree as it was, with the faults that were fixed in it afterwards."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from extractor.discovery.roles import role_of
from extractor.discovery.tree import Tree
from extractor.errors import SourceError
from extractor.history.commits import YEAR, History, Revision
from extractor.linking.system import System
from extractor.measure import measure
from extractor.metrics import free_function_table, table
from extractor.running.run import Run
from faultrank.jobs.records import FREE_FUNCTIONS, Record, Survey, Unit, places_of
from faultrank.jobs.trees import TreeOptions, run_for, tree_at
from predictor.tables.table import Level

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
    def months(self) -> int:
        return round(12 * self.seconds / YEAR)


def code_rows(system: System, level: Level, metrics: Sequence[str] | None) -> pd.DataFrame:
    """The rows that a model scores. A file's free functions are one more class."""
    rows = table(system, level, only=metrics)
    if level == "class":
        free = free_function_table(system, metrics).assign(**{"class": FREE_FUNCTIONS})
        rows = pd.concat([rows, free], ignore_index=True)
    return rows


def earlier_tree(tree: Tree, commit: str, options: TreeOptions) -> AbstractContextManager[Tree]:
    """The same folder at another commit, with the same kinds of file."""
    then: TreeOptions = {"rev": commit, "all": tree.settings.all, "exclude": tree.settings.exclude}
    return tree_at(tree.path, options | then)


def require_text(tree: Tree, history: History) -> None:
    """A partial clone lacks just the files that have changed since, so having no metrics would give the faulty away."""
    if history.is_partial and (lacking := sum(not (tree.root / file.path).exists() for file in tree.files)):
        raise SourceError(f"this partial clone lacks the text of {lacking:,} of its files; clone without --filter")


@dataclass
class Sampler:
    """Measures earlier revisions of a tree as the tree itself was measured, each one once."""

    tree: Tree
    options: TreeOptions
    record: Record
    unit: Unit
    metrics: Sequence[str]
    _samples: dict[Window, pd.DataFrame] = field(default_factory=dict)

    def sample(self, window: Window) -> pd.DataFrame:
        """The metrics at the window's start, from what was known then, and a column `faults` of those that followed."""
        if window not in self._samples:
            known = self.record.at(window.start)
            with earlier_tree(self.tree, window.start.id, self.options) as tree:
                require_text(tree, known.history)
                survey = Survey(tree, measure(tree, self._run(window)), known.history, self.unit)
                rows = self.measured(survey, known)
                fixes = survey.fixes(self.record.labels(window.start, window.end))
            self._samples[window] = rows.assign(faults=[len(fixes.get(place, ())) for place in places_of(rows)])
        return self._samples[window]

    def measured(self, survey: Survey, known: Record) -> pd.DataFrame:
        rows = code_rows(survey.system, self.unit, self.metrics)
        return survey.with_history(rows, known.of_type("any"), self.metrics)

    def windows(self) -> Iterator[Window]:
        """From the latest back. A ranking at the end of each learns from it, so one measurement serves both."""
        history = self.record.history
        end: Revision | None = history.head
        while end and end.commits:
            if window := self.window_before(end):
                yield window
            end = window.start if window else history.at(end).last_before(end.time - YEAR / 2)

    def window_before(self, end: Revision) -> Window | None:
        """The shortest window that has plenty of faulty files, or else the longest, if it has enough.

        It ends at `end`, or earlier if the record does, and depends on nothing after that.
        """
        chosen = None
        for window in self._candidates(end):
            faulty = self._faulty_files(window)
            if faulty >= _AMPLE_FAULTY:
                return window
            if faulty >= FEWEST_FAULTY:
                chosen = window
        return chosen

    def _candidates(self, end: Revision) -> Iterator[Window]:
        history, (first, last) = self.record.history.at(end), self.record.covers
        closes = min(history.now, last)
        final = end if closes == history.now else history.last_before(closes)
        # The start needs a past of its own, so a young project is cut in half.
        longest = min((closes - history.began) / 2, closes - first)
        for seconds in sorted({min(years * YEAR, longest) for years in WINDOW_YEARS}):
            if final and seconds >= _SHORTEST_WINDOW and (start := history.last_before(closes - seconds)):
                yield Window(start, final, seconds)

    def _faulty_files(self, window: Window) -> int:
        """Judged from paths alone, to spare measuring a revision that would be of no use."""
        files = self.record.history.at(window.start).files
        wanted = {file for path, file in files.items() if self.tree.settings.all or role_of(path) == "production"}
        faults = self.record.labels(window.start, window.end)
        return len(wanted & {change.file for fault in faults for commit in fault.commits for change in commit.changes})

    def _run(self, window: Window) -> Run:
        run = run_for(self.options)
        return Run(run.jobs, run.cache, lambda stage, *steps: run.progress(f"{stage} at {window.start.date}", *steps))
