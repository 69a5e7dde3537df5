"""The finished reasons for a row's score. They are plain data, which faultrank/output/ turns into words."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from extractor.history.commits import Commit
from extractor.history.events import EventKind
from faultrank.rules.rule import Finding
from predictor.ranking.explanations import Constructs, Explanation

# Whose history is counted: the row's own, its file's, its folder's, or that of the code it uses.
Whose = Literal["own", "file", "folder", "used", "named"]


class Activity(NamedTuple):
    """A count of the fixes, commits or changed lines in or near a row, in the months up to the last commit."""

    kind: EventKind
    whose: Whose
    amount: int
    months: int | None  # None for the whole history
    latest: Commit
    age: float  # years since the latest commit
    is_creation: bool  # True if the only commit is the one that wrote the method


class MetricLocation(NamedTuple):
    """The line where a reader can see what a metric counts."""

    line: int
    method: str = ""  # the method at that line, if the row is a class or a file
    value: int = 0  # that method's part of the row's value


class Reason(NamedTuple):
    """One metric that raised a row's score, with the facts that let a reader check it."""

    metric: str
    value: float
    is_high: bool  # False if a low value raised the score
    share: float | None  # the share of rows with an equally extreme value; None if that says nothing
    is_most_of_siblings: bool = False  # True if it is the highest value in the row's file or module
    fact: Activity | MetricLocation | None = None


class RowReasons(NamedTuple):
    """Everything that is said about why one row has its score."""

    explanation: Explanation
    reasons: Sequence[Reason] = ()  # the few to show, the most important first
    top_member: "RowReasons | None" = None  # shown for a file or module that has no reasons of its own
    hazards: Sequence[Finding] = ()  # those in the row, in a ranking for Mandelbugs

    @property
    def constructs(self) -> Constructs | None:
        """The row's locks, threads and I/O, in a ranking for Mandelbugs."""
        return self.explanation.constructs
