"""Makes a reading plan: the methods with the most expected faults per line, as many as a budget allows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from extractor.coverage.counting_tests import count_tests, find_tests
from extractor.coverage.matching import Coverage
from extractor.coverage.scanning import SourceScanner
from faultrank.planning.budget import Budget, fit_in_budget
from faultrank.planning.checks import checks_for
from faultrank.ranking.coverage import coverage_of
from faultrank.ranking.explaining import build_reasons
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.tree_ranking import TreeRanking
from predictor.targets import MANDELBUG


@dataclass(frozen=True)
class Plan:
    """The methods to read within a budget, with their reasons, what to check in them, and their tests."""

    ranking: Ranking  # every method, in order of risk per line
    budget: Budget
    # The ranking's rows that fit, with RowReasons in `reasons`, Findings in `check`, and `tests` and `coverage`.
    rows: pd.DataFrame
    tree_lines: int
    has_tests: bool  # whether the tree has any test files
    notes: list[str]  # sentences about the tests and their coverage

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "Plan":
        """Returns a copy in which each list of notes has been passed through `edited`."""
        return replace(self, ranking=self.ranking.with_notes(edited), notes=edited(self.notes))

    @property
    def lines(self) -> int:
        """The total lines of code of the methods in the plan."""
        return int(self.rows["SLOC"].sum())

    @property
    def share_of_faults(self) -> float:
        """The share of all expected faults that the model expects in the plan's methods."""
        return float(self.rows["risk"].sum() / (self.ranking.tables["method"]["risk"].sum() or 1))


def make_plan(ranking: TreeRanking, budget: Budget, coverage: Coverage, scans: SourceScanner) -> Plan:
    """Returns the plan that fits the budget. The ranking's snapshot must still be open, because its tests are read."""
    assert ranking.order == "density"
    methods = ranking.tables["method"]
    tree_lines = int(ranking.tables["file"]["SLOC"].sum())
    rows = methods.iloc[fit_in_budget(reading_sizes(ranking), budget.lines(tree_lines))]
    rows = rows.assign(
        rank=range(1, len(rows) + 1),
        reasons=build_reasons(ranking, rows),
        check=checks_of(ranking, rows),
        tests=count_tests(ranking.snapshot, rows["entity"].tolist(), scans),
        coverage=coverage_of(rows, coverage),
    )
    has_tests = bool(find_tests(ranking.snapshot.tree))
    notes = [*coverage.notes, *([] if has_tests else ["The measured tree has no test files, so no tests are counted."])]
    return Plan(ranking, budget, rows, tree_lines, has_tests, notes)


def reading_sizes(ranking: Ranking) -> "pd.Series[float]":
    """Returns the lines that each method costs. A file that could not be read counts as one of the median size."""
    return ranking.tables["method"]["SLOC"].astype(float).fillna(ranking.tables["file"]["SLOC"].astype(float).median())


def checks_of(ranking: TreeRanking, rows: pd.DataFrame) -> "pd.Series[Any]":
    """Returns the findings to check in each of these methods. The ranking must have its hazards."""
    assert ranking.hazards
    builder, methods, for_mandelbugs = ranking.reason_builders["method"], rows["entity"], ranking.target is MANDELBUG
    checks = [
        checks_for(
            method,
            function.facts if function else None,
            builder.history(method),
            ranking.hazards.within(method),
            for_mandelbugs,
        )
        for function, method in zip(map(builder.function, methods), methods, strict=True)
    ]
    return pd.Series(checks, rows.index, dtype=object)
