"""Gathers what a report shows beside the ranking: the plan, each file's links and fixes, and a Mandelbug ranking."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from extractor.coverage.counting_tests import count_tests, find_tests
from extractor.coverage.matching import Coverage
from extractor.coverage.scanning import SourceScanner
from extractor.discovery.project_names import title_of
from extractor.entities import file_entity
from extractor.history.co_change import co_change_graph
from extractor.history.commits import YEAR
from extractor.history.entity_history import HORIZON_YEARS, EntityHistory, Fix
from extractor.levels import Level
from extractor.linking.graph import file_graph
from extractor.linking.system import File
from extractor.measure import Binding
from extractor.metrics import CATALOGUE
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import histories_for
from faultrank.labels.log import FaultLog
from faultrank.learning.choice import ModelChoice, features_table
from faultrank.learning.default_model import has_enough_history
from faultrank.planning.budget import Budget, fit_in_budget
from faultrank.planning.plan import Plan, checks_of, make_plan, reading_sizes
from faultrank.planning.scope import Scope, scope_of
from faultrank.ranking.coverage import coverage_of
from faultrank.ranking.explaining import build_reasons
from faultrank.ranking.hazards import with_hazards
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.scoring import rank_tree
from faultrank.ranking.tree_ranking import TreeRanking
from faultrank.report_data.data import FileDetails, MethodDetails, ReportData
from predictor.models.model import load_model
from predictor.targets import MANDELBUG

# Only this many methods get reasons and checks, which take time to build. Nobody reads further down a plan.
MOST_EXPLAINED = 5000


def table_report_data(ranking: Ranking, budget: Budget) -> ReportData:
    """Returns the report's data for a ranking of a table of metrics."""
    return ReportData(_with_all_reasons(ranking, ranking.tables), Path(ranking.source).name, budget)


@collector_paused()
def gather_report_data(
    ranking: TreeRanking, by_method: TreeRanking | None, budget: Budget, coverage: Coverage, plan: Plan | None = None
) -> ReportData:
    """Returns the report's data for a tree, which must still be open.

    `by_method` ranks the same tree's methods by density. It is None if the tree has no methods. `plan` is
    the plan that was made from `by_method`, if there is one.
    """
    snapshot, log = ranking.snapshot.with_binding(Binding.ALL), ranking.choice.log
    assert log
    snapshot.run.begin("Gathering details")
    # These need no hazards, which other processes are still looking for.
    files, mandelbugs = file_details(ranking.snapshot, log), mandelbug_ranking_for(ranking)
    ranking, by_method = with_hazards(ranking), by_method and with_hazards(by_method)
    snapshot.run.begin("Gathering details")
    methods = (
        _methods(
            replace(by_method, changed=ranking.changed),
            plan.scope if plan else scope_of(by_method),
            budget,
            coverage,
            plan.split if plan else None,
        )
        if by_method
        else None
    )
    title = title_of(snapshot.tree.path)
    # There are too many methods for a table with reasons: the page shows them in the plan and in each file's panel.
    explained = _with_all_reasons(ranking, ranking.tables.keys() - {"method"})
    return ReportData(explained, title, budget, files, methods, mandelbugs)


def file_details(ranked: Snapshot, log: FaultLog) -> dict[str, FileDetails]:
    """Returns each file's links to other files and its recent fixes, by path. `ranked` need not have bound names."""
    snapshot = ranked.with_binding(Binding.ALL)
    history, uses = snapshot.history, file_graph(snapshot.system)
    together = co_change_graph(history, snapshot.paths).adj if history else {}
    histories = histories_for(ranked, "file", [CATALOGUE["RecentFixes"]], log.real_faults) if history else None

    def of(file: File) -> FileDetails:
        path = file.source.path
        links = (_weights(edges.get(path, {})) for edges in (uses.succ, uses.pred, together))
        own = None if histories is None else _recent_fixes(histories.get(file_entity(file.source))) or []
        return FileDetails(file.facts.problem, next(links), next(links), next(links), own)

    return {file.source.path: of(file) for file in snapshot.system.files}


def mandelbug_ranking_for(ranking: TreeRanking) -> Ranking:
    """Returns a ranking of the same tree for Mandelbugs: this one if it already is, or else one by a bundled model."""
    snapshot, log = ranking.snapshot.with_binding(Binding.ALL), ranking.choice.log
    assert log
    if ranking.model.target == MANDELBUG.name and "file" in ranking.tables:
        return ranking
    has_history = snapshot.history and has_enough_history(snapshot.history, snapshot.paths)
    model = load_model(MANDELBUG.with_history if has_history else MANDELBUG.without_history)
    return rank_tree(
        ranking.source, snapshot, ModelChoice(model, features_table(model, snapshot, log)), "file", MANDELBUG
    )


def _with_all_reasons(ranking: Ranking, levels: Iterable[Level | None]) -> Ranking:
    return replace(ranking, explained={level: build_reasons(ranking, ranking.tables[level]) for level in levels})


def _weights(edges: Mapping[str, Any]) -> Counter[str]:
    return Counter({other: edge["weight"] for other, edge in edges.items()})


def _methods(
    ranking: TreeRanking, scope: Scope, budget: Budget, coverage: Coverage, split: int | None
) -> MethodDetails:
    assert ranking.hazards
    rows, builder = ranking.tables["method"], ranking.reason_builders["method"]
    entities, scans = rows["entity"].tolist(), SourceScanner(ranking.snapshot.tree)
    rows = rows.assign(
        fixes=pd.Series([_recent_fixes(builder.history(each)) for each in entities], rows.index, dtype=object),
        tests=count_tests(ranking.snapshot, entities, scans),
        coverage=coverage_of(rows, coverage),
    )
    sizes = reading_sizes(ranking)[ranking.is_listed("method") & scope.is_to_read]
    room = budget.lines(int(ranking.tables["file"]["SLOC"][ranking.is_listed("file")].sum()))
    to_read = rows.loc[sizes.index]
    # The page's filters bring up methods from far down the plan, so those get reasons too.
    is_explained = to_read["entity"].isin({finding.entity for finding in ranking.hazards.findings})
    is_explained[to_read.index[to_read["coverage"] == 0][:MOST_EXPLAINED]] = True
    is_explained.iloc[:MOST_EXPLAINED] = True
    is_explained.iloc[fit_in_budget(sizes, room)] = True
    explained = to_read[is_explained]
    explained = explained.assign(reasons=build_reasons(ranking, explained), check=checks_of(ranking, explained))
    plan = replace(make_plan(ranking, scope, budget, None, coverage, scans), rows=explained, split=split)
    return MethodDetails(plan, rows, sizes, bool(find_tests(ranking.snapshot.tree)))


def _recent_fixes(history: EntityHistory | None) -> list[Fix] | None:
    if history is None:
        return None
    return [fix for fix in history.fixes if history.now - fix.commit.time < HORIZON_YEARS * YEAR]
