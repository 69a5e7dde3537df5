"""Finds files that change together (co-change, also called change coupling)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from extractor.history.commits import YEAR, Commit, History
from extractor.history.entity_history import HORIZON_YEARS

if TYPE_CHECKING:
    import networkx as nx

FEWEST_SHARED_COMMITS = 3  # for two files to count as changing together

_LATEST_COMMITS = 20  # only a file's latest commits count, because coupling changes over time
_MIN_COMMITS = 8
_NEARLY_ALWAYS = 0.9
_OFTEN = 0.6


class Companion(NamedTuple):
    """A file (`path`) that nearly always changes when another file (`of`) does."""

    path: str
    of: str
    together: int  # how many of `commits` edited both files
    commits: int  # how many of the latest commits to `of` were examined


def co_change_graph(history: History, among: list[str]) -> "nx.Graph":
    """Returns a graph of these paths, in which an edge's weight is the number of recent commits that edited both.

    Pairs of files that share fewer than `FEWEST_SHARED_COMMITS` commits get no edge.
    """
    import networkx as nx  # imported here because it is slow to load, and most runs need no graph

    paths = history.paths(among)
    pairs: Counter[tuple[str, str]] = Counter()
    for commit in _recent_commits(history):
        pairs.update(combinations(sorted({paths[each.file] for each in commit.edits if each.file in paths}), 2))
    graph = nx.Graph()
    graph.add_nodes_from(among)
    graph.add_weighted_edges_from((*pair, count) for pair, count in pairs.items() if count >= FEWEST_SHARED_COMMITS)
    return graph


def companions_of(history: History, among: Iterable[str]) -> list[Companion]:
    """Returns the pairs of these files in which one nearly always changes with the other, the strongest first.

    Only a file's latest commits are examined, and a file with few commits has no companion.
    """
    paths = history.paths(among)
    commits: defaultdict[str, list[set[str]]] = defaultdict(list)
    for commit in _recent_commits(history):
        edited = {paths[each.file] for each in commit.edits if each.file in paths}
        for path in edited:
            commits[path].append(edited)
    found = []
    for path, own in commits.items():
        if len(latest := own[-_LATEST_COMMITS:]) >= _MIN_COMMITS:
            counts = Counter(other for edited in latest for other in edited if other != path)
            usual = ((other, count) for other, count in counts.items() if count >= _NEARLY_ALWAYS * len(latest))
            # A file that changes with everything is no companion, so the coupling must hold both ways.
            mutual = (each for each in usual if _share_with(commits[each[0]], path) >= _OFTEN)
            found += [Companion(other, path, count, len(latest)) for other, count in mutual]
    return sorted(found, key=lambda each: (-each.together / (each.commits + 1), each))


def _recent_commits(history: History) -> list[Commit]:
    """Leaves out older commits, whose lines may not be counted: an edit to comments would then pass for one to code."""
    return [commit for commit in history.counted if history.now - commit.time < HORIZON_YEARS * YEAR]


def _share_with(commits: list[set[str]], path: str) -> float:
    latest = commits[-_LATEST_COMMITS:]
    return sum(path in edited for edited in latest) / len(latest)


def missing_companions(
    companions: Iterable[Companion], edited: Collection[str], touched: Collection[str]
) -> list[Companion]:
    """Returns the files that usually change with the `edited` files but are not in `touched`, each once."""
    missing: dict[str, Companion] = {}
    for each in companions:
        if each.of in edited and each.path not in touched:
            missing.setdefault(each.path, each)
    return list(missing.values())
