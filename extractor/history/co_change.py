"""Which files change together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from extractor.history.commits import History

if TYPE_CHECKING:
    import networkx as nx

FEWEST_SHARED_COMMITS = 3  # for two files to count as changing together

_LATEST_COMMITS = 20  # of a file, as its habits change
_FEWEST_COMMITS = 8
_NEARLY_ALWAYS = 0.9


class Companion(NamedTuple):
    """A file that nearly always changes when another does."""

    path: str
    of: str
    together: int
    commits: int  # the latest that edited `of`


def co_change_graph(history: History, among: list[str]) -> "nx.Graph":
    """These paths, and edges weighted by the commits that edited both files."""
    import networkx as nx  # a run that draws no graph is spared its import

    paths = history.paths(among)
    pairs: Counter[tuple[str, str]] = Counter()
    for commit in history.counted:
        pairs.update(combinations(sorted({paths[each.file] for each in commit.edits if each.file in paths}), 2))
    graph = nx.Graph()
    graph.add_nodes_from(among)
    graph.add_weighted_edges_from((*pair, count) for pair, count in pairs.items() if count >= FEWEST_SHARED_COMMITS)
    return graph


def companions_of(history: History, among: Iterable[str]) -> list[Companion]:
    """Among these paths, the surest first."""
    paths = history.paths(among)
    commits: defaultdict[str, list[set[str]]] = defaultdict(list)
    for commit in history.counted:
        edited = {paths[each.file] for each in commit.edits if each.file in paths}
        for path in edited:
            commits[path].append(edited)
    found = []
    for path, own in commits.items():
        if len(latest := own[-_LATEST_COMMITS:]) >= _FEWEST_COMMITS:
            counts = Counter(other for edited in latest for other in edited if other != path)
            usual = ((other, count) for other, count in counts.items() if count >= _NEARLY_ALWAYS * len(latest))
            found += [Companion(other, path, count, len(latest)) for other, count in usual]
    return sorted(found, key=lambda each: (-each.together / (each.commits + 1), each))


def left_out(companions: Iterable[Companion], edited: Collection[str], touched: Collection[str]) -> list[Companion]:
    """The companions of the edited files that were not touched, each once."""
    missing: dict[str, Companion] = {}
    for each in companions:
        if each.of in edited and each.path not in touched:
            missing.setdefault(each.path, each)
    return list(missing.values())
