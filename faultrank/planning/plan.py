"""Makes a reading plan: the methods with the most expected faults per line, as many as a budget allows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from extractor.coverage.counting_tests import are_most_named_by_tests, count_tests, find_tests, sample_test_counts
from extractor.coverage.matching import Coverage
from extractor.coverage.scanning import SourceScanner
from extractor.snapshot.uses import functions_with_uses
from faultrank.planning.budget import Budget, fit_in_budget
from faultrank.planning.checks import checks_for
from faultrank.planning.scope import Scope
from faultrank.planning.splitting import split_into_parts
from faultrank.ranking.coverage import coverage_of
from faultrank.ranking.explaining import build_reasons
from faultrank.ranking.hazards import with_hazards
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.tree_ranking import TreeRanking
from predictor.targets import MANDELBUG

# These first methods decide whether a lack of tests is marked. The budget must not, since the report can change it.
_METHODS_THAT_DECIDE = 200


@dataclass(frozen=True)
class Plan:
    """The methods to read within a budget, with their reasons, what to check in them, and their tests."""

    ranking: Ranking  # every method, in order of risk per line
    scope: Scope
    budget: Budget
    split: int | None  # the number of parts that was asked for; `rows` then has the column `part`
    # The ranking's rows that fit, with RowReasons in `reasons`, Findings in `check`, and `tests` and `coverage`.
    rows: pd.DataFrame
    tree_lines: int
    warns_of_no_tests: bool  # whether to mark a method whose class no test names
    notes: list[str]  # sentences about the tests and their coverage

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "Plan":
        """Returns a copy in which each list of notes has been passed through `edited`."""
        scope = self.scope
        if reviewed := scope.reviewed:
            plans = [each._replace(name=edited([each.name])[0]) for each in reviewed.plans]
            scope = replace(scope, reviewed=reviewed._replace(plans=plans))
        return replace(self, ranking=self.ranking.with_notes(edited), scope=scope, notes=edited(self.notes))

    @property
    def lines(self) -> int:
        """The total lines of code of the methods in the plan."""
        return int(self.rows["SLOC"].sum())

    @property
    def share_of_faults(self) -> float:
        """The share of the scope's expected faults that the model expects in the plan's methods."""
        return self._share(self.rows)

    @property
    def share_read(self) -> float:
        """The share of the scope's expected faults that is in the methods that have been read already."""
        return self._share(self.ranking.tables["method"][self.scope.is_read])

    def _share(self, rows: pd.DataFrame) -> float:
        return float(rows["risk"].sum() / (self.ranking.tables["method"]["risk"][self.scope.is_included].sum() or 1))


def make_plan(
    ranking: TreeRanking, scope: Scope, budget: Budget, split: int | None, coverage: Coverage, scans: SourceScanner
) -> Plan:
    """Returns the reading plan that fits the budget, divided among `split` people if that is given.

    The ranking must be by density, and its snapshot must still be open. If it has no hazards yet, only the files of the
    plan are checked for them.
    """
    assert ranking.order == "density"
    methods, sizes = ranking.tables["method"][scope.is_to_read], reading_sizes(ranking)[scope.is_to_read]
    tree_lines = int(ranking.tables["file"]["SLOC"].sum())
    rows = methods.iloc[fit_in_budget(sizes, budget.lines(tree_lines))]
    ranking = with_hazards(ranking, only_in=set(rows["file"]))
    rows = rows.assign(
        rank=range(1, len(rows) + 1),
        reasons=build_reasons(ranking, rows),
        check=checks_of(ranking, rows),
        tests=count_tests(ranking.snapshot, rows["entity"].tolist(), scans),
        coverage=coverage_of(rows, coverage),
    )
    if split:
        rows["part"] = pd.Series(
            split_into_parts(rows["file"], sizes[rows.index], rows["risk"], split), rows.index, int
        )
    has_tests = bool(find_tests(ranking.snapshot.tree))
    first = methods.iloc[:_METHODS_THAT_DECIDE]
    unknown = first["entity"][coverage_of(first, coverage).isna()].tolist()
    warns = has_tests and are_most_named_by_tests(
        count_tests(ranking.snapshot, unknown, scans), lambda: sample_test_counts(ranking.snapshot, scans)
    )
    notes = list(coverage.notes)
    if not has_tests:
        notes.append("The measured tree has no test files, so no tests are counted.")
    elif not warns:
        notes.append(
            "Most methods are in classes that no test file mentions, so only --coverage can show which are untested."
        )
    return Plan(ranking, scope, budget, split, rows, tree_lines, warns, notes)


def reading_sizes(ranking: Ranking) -> "pd.Series[float]":
    """Returns each method's size in lines, for the budget. An unreadable file gets the median file's size."""
    return ranking.tables["method"]["SLOC"].astype(float).fillna(ranking.tables["file"]["SLOC"].astype(float).median())


def checks_of(ranking: TreeRanking, rows: pd.DataFrame) -> "pd.Series[Any]":
    """Returns the findings to check in each of these methods. The ranking must have its hazards."""
    assert ranking.hazards
    builder, methods, for_mandelbugs = ranking.reason_builders["method"], rows["entity"], ranking.target is MANDELBUG
    functions = functions_with_uses(ranking.snapshot, set(rows["file"]))
    checks = [
        checks_for(
            method,
            functions.get((method.file, method.stable_name)),
            builder.history(method),
            ranking.hazards.within(method),
            for_mandelbugs,
        )
        for method in methods
    ]
    return pd.Series(checks, rows.index, dtype=object)
