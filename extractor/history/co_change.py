"""Which files change together."""

from collections import Counter
from itertools import combinations
from typing import TYPE_CHECKING

from extractor.history.commits import History

if TYPE_CHECKING:
    import networkx as nx

FEWEST_SHARED_COMMITS = 3  # for two files to count as changing together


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
