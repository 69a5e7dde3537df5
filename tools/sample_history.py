"""Measure repositories at earlier dates, and label each file with the fixes that followed: the bundled models' data.

    python -m tools.sample_history TABLES NAME=REPOSITORY...
    python -m tools.sample_history TABLES NAME=REPOSITORY --release COMMIT=RELEASE.csv ...

It writes TABLES/NAME/*.csv. Beside each table, *.earlier.csv is what `rank` would have learned from at that date.
A release takes its labels from a table of Yatish et al. (2019), with the columns File and RealBugCount.
"""

import argparse
from itertools import islice
from pathlib import Path
from statistics import fmean

import networkx as nx
import pandas as pd

from extractor.history.log import read_history
from extractor.history.neighbours import used_places
from extractor.linking.system import System
from extractor.metrics import CATALOGUE
from extractor.metrics.history import HISTORY_CATALOGUE
from faultrank.jobs.records import Record, Survey
from faultrank.jobs.samples import Sampler, Window
from faultrank.jobs.trees import TreeOptions, run_for, tree_at

GRAPH_METRICS = ["FanIn", "FanOut", "PageRank", "CycleSize", "UserWeeks"]


def graph_metrics(system: System, weeks: "pd.Series[float]") -> pd.DataFrame:
    """Candidates that are not in the catalogue: a file's place in the graph of uses, and its clients' activity."""
    graph = nx.DiGraph()
    graph.add_nodes_from(file.source.path for file in system.files)
    for client, servers in used_places(system, by_class=False).items():
        graph.add_edges_from((client.file, server.file) for server in servers)
    rank = nx.pagerank(graph)
    cycle = {path: len(part) - 1 for part in nx.strongly_connected_components(graph) for path in part}
    activity = weeks.fillna(0).to_dict()

    def row(path: str) -> list[float]:
        clients = [activity[client] for client in graph.predecessors(path)]
        return [len(clients), graph.out_degree(path), rank[path] * len(graph), cycle[path], fmean(clients or [0])]

    return pd.DataFrame(map(row, graph), index=list(graph), columns=GRAPH_METRICS)


class GraphSampler(Sampler):
    def measured(self, survey: Survey, known: Record) -> pd.DataFrame:
        rows = super().measured(survey, known)
        return rows.join(graph_metrics(survey.system, rows.set_index("file")["RecentWeeks"]), on="file")


def write(sampler: Sampler, window: Window, file: Path, labels: "pd.Series[float] | None" = None) -> None:
    if file.exists():
        return
    rows = sampler.sample(window)
    if earlier := sampler.window_before(window.start):
        sampler.sample(earlier).to_csv(file.with_suffix(".earlier.csv"), index=False)
    rows.assign(faults=rows["faults"] if labels is None else rows["file"].map(labels)).to_csv(file, index=False)
    print(file, flush=True)


def sample(repository: str, folder: Path, release: str | None, dates: int) -> None:
    commit, _, labels = (release or "").partition("=")
    options: TreeOptions = {"rev": commit, "all": True} if release else {}
    folder.mkdir(parents=True, exist_ok=True)
    with tree_at(repository, options) as tree:
        history = read_history(tree.path, tree.commit, run_for(options))
        sampler = GraphSampler(tree, options, Record.of_fixes(history), "file", [*CATALOGUE, *HISTORY_CATALOGUE])
        if release:
            faults = pd.read_csv(labels, index_col="File")["RealBugCount"]
            write(sampler, Window(history.head, history.head, 0), folder / f"release-{Path(labels).name}", faults)
        else:
            for window in islice(sampler.windows(), dates):
                write(sampler, window, folder / f"{window.start.date}.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("projects", nargs="+", metavar="NAME=REPOSITORY")
    parser.add_argument("--release", action="append", metavar="COMMIT=RELEASE.csv")
    parser.add_argument("--dates", type=int, default=8, help="how many to go back to, as in a backtest")
    arguments = parser.parse_args()
    for project in arguments.projects:
        name, _, repository = project.partition("=")
        for release in arguments.release or [None]:
            sample(repository, arguments.tables / name, release, arguments.dates)


if __name__ == "__main__":
    main()
