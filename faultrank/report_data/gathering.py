"""What a report tells beside a ranking: the plan, each file's couplings and fixes, and where Mandelbugs are."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from extractor.coverage.counting_tests import count_tests, find_tests
from extractor.coverage.matching import Coverage
from extractor.discovery.project_names import title_of
from extractor.entities import file_entity
from extractor.history.co_change import co_change_graph
from extractor.history.commits import YEAR
from extractor.history.entity_history import HORIZON_YEARS, EntityHistory, Fix
from extractor.linking.graph import file_graph
from extractor.linking.system import File
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import locate_fixes
from faultrank.labels.log import FaultLog
from faultrank.learning.choice import ModelChoice, features_table
from faultrank.learning.default_model import has_enough_history
from faultrank.planning.budget import Budget, fit_in_budget
from faultrank.planning.plan import checks_of, reading_sizes
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.scoring import rank_tree
from predictor.models.model import load_model
from predictor.targets import MANDELBUG

# Reasons and checks are the costly part of a method's row, and nobody reads this far down a plan.
MOST_EXPLAINED = 5000


class FileDetails(NamedTuple):
    problem: str
    # By the other file's path, the references or the commits that the two share.
    uses: Counter[str]
    used_by: Counter[str]
    changes_with: Counter[str]
    fixes: list[Fix] | None  # oldest first; None with no history


class MethodDetails(NamedTuple):
    """All that a plan of any budget is made from."""

    ranking: Ranking  # by density
    rows: pd.DataFrame  # the ranking's, with `fixes` in HORIZON_YEARS, `tests` and `coverage`
    sizes: "pd.Series[float]"  # what each costs of a budget; only those that may be planned, in the plan's order
    checks: "pd.Series[Any]"  # of those that come first, and those within the budget
    has_tests: bool


@dataclass(frozen=True)
class ReportData:
    """A table has only the first three."""

    ranking: Ranking
    title: str
    budget: Budget  # to start with
    files: dict[str, FileDetails] = field(default_factory=dict)
    methods: MethodDetails | None = None
    mandelbugs: Ranking | None = None

    def with_notes(self, edited: Callable[[list[str]], list[str]]) -> "ReportData":
        return replace(self, ranking=self.ranking.with_notes(edited))


@collector_paused()
def gather_report_data(ranking: Ranking, by_method: Ranking | None, budget: Budget, coverage: Coverage) -> ReportData:
    """`by_method` ranks the same tree's methods by density, if it has any. The tree must still be open."""
    snapshot, log = ranking.snapshot, ranking.choice.log
    assert snapshot and log
    snapshot.run.begin("Gathering details")
    methods = _methods(replace(by_method, changed=ranking.changed), budget, coverage) if by_method else None
    title = title_of(snapshot.tree.path)
    return ReportData(ranking, title, budget, file_details(snapshot, log), methods, mandelbug_ranking_for(ranking))


def file_details(snapshot: Snapshot, log: FaultLog) -> dict[str, FileDetails]:
    history, uses = snapshot.history, file_graph(snapshot.system)
    together = co_change_graph(history, snapshot.paths).adj if history else {}
    fixes = locate_fixes(snapshot, "file", log.real_faults) if history else None

    def of(file: File) -> FileDetails:
        path = file.source.path
        links = (_weights(edges.get(path, {})) for edges in (uses.succ, uses.pred, together))
        own = None if fixes is None else fixes.get(file_entity(file.source), [])
        return FileDetails(file.facts.problem, next(links), next(links), next(links), own)

    return {file.source.path: of(file) for file in snapshot.system.files}


def mandelbug_ranking_for(ranking: Ranking) -> Ranking:
    """A Mandelbug ranking keeps its own scores. Any other gets a bundled model's, which needs no labels."""
    snapshot, log = ranking.snapshot, ranking.choice.log
    assert snapshot and log
    if ranking.model.target == MANDELBUG.name and "file" in ranking.tables:
        return ranking
    has_history = snapshot.history and has_enough_history(snapshot.history, snapshot.paths)
    model = load_model(MANDELBUG.with_history if has_history else MANDELBUG.without_history)
    return rank_tree(
        ranking.source, snapshot, ModelChoice(model, features_table(model, snapshot, log)), "file", MANDELBUG
    )


def _weights(edges: Mapping[str, Any]) -> Counter[str]:
    return Counter({other: edge["weight"] for other, edge in edges.items()})


def _methods(ranking: Ranking, budget: Budget, coverage: Coverage) -> MethodDetails:
    assert ranking.snapshot
    rows, grounds = ranking.tables["method"], ranking.grounds["method"]
    positions = [why.position for why in rows["reasons"]]
    entities = [grounds.rows[position][0] for position in positions]
    rows = rows.assign(
        fixes=pd.Series((_recent_fixes(grounds.history(position)) for position in positions), rows.index, dtype=float),
        tests=count_tests(ranking.snapshot, entities),
        coverage=pd.Series(map(coverage.share, entities), rows.index, dtype=float),
    )
    sizes = reading_sizes(ranking)[ranking.is_listed("method")]
    room = budget.lines(int(ranking.tables["file"]["SLOC"][ranking.is_listed("file")].sum()))
    explained = sizes.index[:MOST_EXPLAINED].union(sizes.index[np.array(fit_in_budget(sizes, room), dtype=int)])
    checks = checks_of(ranking, rows.loc[explained])
    return MethodDetails(ranking, rows, sizes, checks, bool(find_tests(ranking.snapshot.tree)))


def _recent_fixes(history: EntityHistory | None) -> int | None:
    if history is None:
        return None
    return sum(history.now - fix.commit.time < HORIZON_YEARS * YEAR for fix in history.fixes)
