"""Measure repositories at earlier dates, and label each file with the fixes that followed: the bundled models' data.

    python -m tools.training.file_samples TABLES NAME=REPOSITORY...
    python -m tools.training.file_samples TABLES NAME=REPOSITORY --release COMMIT=RELEASE.csv ...

It writes TABLES/NAME/*.csv. Beside each table, *.earlier.csv is what `rank` would have learned from at that date.
A release takes its labels from a table of Yatish et al. (2019), with the columns File and RealBugCount.
"""

import argparse
from itertools import islice
from pathlib import Path
from statistics import fmean

import networkx as nx
import pandas as pd

from extractor.linking.graph import file_graph
from extractor.linking.system import System
from extractor.metrics import CATALOGUE
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import with_history
from faultrank.api.options import TreeOptions, snapshot_of
from faultrank.labels.sources import fault_log
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import Window
from predictor.models.model import load_model
from predictor.targets import ANY

GRAPH_METRICS = ["FanIn", "FanOut", "PageRank", "CycleSize", "UserWeeks"]


def graph_metrics(system: System, weeks: "pd.Series[float]") -> pd.DataFrame:
    """Candidates that are not in the catalogue: a file's place in the graph of uses, and its clients' activity."""
    graph = file_graph(system)
    rank = nx.pagerank(graph)
    cycle = {path: len(part) - 1 for part in nx.strongly_connected_components(graph) for path in part}
    activity = weeks.fillna(0).to_dict()

    def row(path: str) -> list[float]:
        clients = [activity[client] for client in graph.predecessors(path)]
        return [len(clients), graph.out_degree(path), rank[path] * len(graph), cycle[path], fmean(clients or [0])]

    return pd.DataFrame(map(row, graph), index=list(graph), columns=GRAPH_METRICS)


class GraphSampler(Sampler):
    base_key = None  # no key covers this file's code

    def measured(self, then: Snapshot) -> pd.DataFrame:
        rows = super().measured(then)
        return rows.join(graph_metrics(then.system, rows.set_index("file")["RecentWeeks"]), on="file")


def write(sampler: Sampler, window: Window, file: Path, labels: "pd.Series[float] | None" = None) -> None:
    if file.exists():
        return
    rows = sampler.sample(window)
    if earlier := sampler.windows.before(window.start):
        sampler.sample(earlier).to_csv(file.with_suffix(".earlier.csv"), index=False)
    rows.assign(faults=rows["faults"] if labels is None else rows["file"].map(labels)).to_csv(file, index=False)
    print(file, flush=True)


def sampler_for(snapshot: Snapshot, quick: bool) -> Sampler:
    if not quick:
        return GraphSampler(snapshot, fault_log(snapshot), "file", list(CATALOGUE))
    metrics = [name for model in (ANY.with_history, ANY.without_history) for name in load_model(model).feature_names]
    return Sampler(snapshot, fault_log(snapshot), "file", metrics)


def sample(repository: str, folder: Path, release: str | None, dates: int, quick: bool) -> None:
    commit, _, labels = (release or "").partition("=")
    options: TreeOptions = {"rev": commit, "all": True} if release else {}
    folder.mkdir(parents=True, exist_ok=True)
    with snapshot_of(repository, options) as snapshot:
        snapshot = with_history(snapshot)
        head, sampler = snapshot.required_history.head, sampler_for(snapshot, quick)
        if release:
            faults = pd.read_csv(labels, index_col="File")["RealBugCount"]
            write(sampler, Window(head, head, 0), folder / f"release-{Path(labels).name}", faults)
        else:
            for window in islice(sampler.windows, dates):
                write(sampler, window, folder / f"{window.start.date}.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("projects", nargs="+", metavar="NAME=REPOSITORY")
    parser.add_argument("--release", action="append", metavar="COMMIT=RELEASE.csv")
    parser.add_argument("--dates", type=int, default=8, help="how many to go back to, as in a backtest")
    parser.add_argument("--quick", action="store_true", help="measure only the bundled models' metrics")
    arguments = parser.parse_args()
    for project in arguments.projects:
        name, _, repository = project.partition("=")
        for release in arguments.release or [None]:
            sample(repository, arguments.tables / name, release, arguments.dates, arguments.quick)


if __name__ == "__main__":
    main()
