"""What a report tells beside a tree's ranking: each file's methods, couplings and fixes, and where Mandelbugs are."""

from collections import Counter
from collections.abc import Mapping
from heapq import nlargest
from typing import Any, NamedTuple

from extractor.entities import file_entity
from extractor.history.co_change import co_change_graph
from extractor.history.entity_history import Fix
from extractor.linking.graph import file_graph
from extractor.linking.system import File
from extractor.metrics import flow
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from faultrank.labels.log import FaultLog
from faultrank.learning.choice import ModelChoice, features_table
from faultrank.learning.default_model import has_enough_history
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.scoring import rank_tree
from predictor.models.model import load_model
from predictor.targets import MANDELBUG

_METHODS = 5


class Method(NamedTuple):
    name: str
    line: int
    cyclomatic: int
    nesting: int
    lines: int


class FileDetails(NamedTuple):
    problem: str
    methods: list[Method]  # the most complex
    # By the other file's path, the references or the commits that the two share.
    uses: Counter[str]
    used_by: Counter[str]
    changes_with: Counter[str]
    fixes: list[Fix] | None  # oldest first; None with no history


class Details(NamedTuple):
    files: dict[str, FileDetails]
    mandelbugs: Ranking


@collector_paused()
def details_of(ranking: Ranking) -> Details | None:
    """None for a ranking of a table."""
    snapshot, log = ranking.snapshot, ranking.choice.log
    if not (snapshot and log):
        return None
    history, uses = snapshot.history, file_graph(snapshot.system)
    together = co_change_graph(history, snapshot.paths).adj if history else {}
    fixes = snapshot.fixes("file", log.of()) if history else None

    def of(file: File) -> FileDetails:
        path = file.source.path
        links = (_weights(edges.get(path, {})) for edges in (uses.succ, uses.pred, together))
        own = None if fixes is None else fixes.get(file_entity(file.source), [])
        return FileDetails(file.facts.problem, _most_complex(file), next(links), next(links), next(links), own)

    return Details({file.source.path: of(file) for file in snapshot.system.files}, _mandelbugs(ranking, snapshot, log))


def _weights(edges: Mapping[str, Any]) -> Counter[str]:
    return Counter({other: edge["weight"] for other, edge in edges.items()})


def _most_complex(file: File) -> list[Method]:
    bodies = (function.facts for function in file.functions if function.facts.has_body)
    return [
        Method(
            each.name,
            each.line,
            flow.cyclomatic(each.flow),
            flow.nesting(each.flow).deepest,
            each.last_line - each.line + 1,
        )
        for each in nlargest(_METHODS, bodies, key=lambda each: flow.cyclomatic(each.flow))
    ]


def _mandelbugs(ranking: Ranking, snapshot: Snapshot, log: FaultLog) -> Ranking:
    """A Mandelbug ranking keeps its own scores. Any other gets a bundled model's, which needs no labels."""
    if ranking.model.target == MANDELBUG.name and "file" in ranking.tables:
        return ranking
    has_history = snapshot.history and has_enough_history(snapshot.history, snapshot.paths)
    model = load_model(MANDELBUG.with_history if has_history else MANDELBUG.without_history)
    return rank_tree(
        ranking.source, snapshot, ModelChoice(model, features_table(model, snapshot, log)), "file", MANDELBUG
    )
