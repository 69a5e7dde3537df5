"""The finished data from which the HTML report of `rank` and `plan` is drawn."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from extractor.history.entity_history import Fix
from faultrank.planning.budget import Budget
from faultrank.planning.plan import Plan
from faultrank.ranking.ranking import Ranking


class FileDetails(NamedTuple):
    """One file's parse problem, its links to other files, and its recent fixes."""

    problem: str
    # Each of these counts the shared references or commits, by the other file's path.
    uses: Counter[str]
    used_by: Counter[str]
    changes_with: Counter[str]
    fixes: list[Fix] | None  # oldest first; None if there is no history


class MethodDetails(NamedTuple):
    """The data on a tree's methods from which the page can make a plan for any budget."""

    plan: Plan  # its rows are the methods that have reasons and checks, which are more than the budget holds
    rows: pd.DataFrame  # every method, with the columns `fixes` (a list, or None), `tests` and `coverage`
    sizes: "pd.Series[float]"  # the lines that each method to read costs of a budget, in the plan's order
    has_tests: bool


@dataclass(frozen=True)
class ReportData:
    """Everything that the report shows. A ranking of a table of metrics has only the first three fields."""

    ranking: Ranking  # it has a tree's hazards, and reasons for every row of each level that is shown as a table
    title: str
    budget: Budget  # the budget that the page opens with
    files: dict[str, FileDetails] = field(default_factory=dict)
    methods: MethodDetails | None = None
    mandelbugs: Ranking | None = None

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "ReportData":
        """Returns a copy in which the notes have been passed through `edited`."""
        methods = self.methods and self.methods._replace(plan=self.methods.plan.with_notes(edited))
        return replace(self, ranking=self.ranking.with_notes(edited), methods=methods)
