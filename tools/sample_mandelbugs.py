"""Measure repositories at earlier dates, and label each file with the Mandelbug fixes that followed.

    python -m tools.sample_mandelbugs TABLES NAME=REPOSITORY[=EXPORT]...

It writes TABLES/NAME/*.csv for tools.training.mandelbug_models. With no export, fixes are typed by their messages alone:
types from diffs look at the same locks and waits as the metrics, and would teach a model only that.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

from extractor.metrics import concurrency
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import with_history
from faultrank.api.options import snapshot_of
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import fault_log, open_exports
from faultrank.learning.samples import Sampler
from predictor.targets import MANDELBUG
from predictor.trackers.suggest import classify_fix
from tools.training.mandelbug_models import HISTORY

METRICS = ["SLOC", *HISTORY, *(each.name for each in concurrency.FAMILY.metrics)]


def mandelbug_log(snapshot: Snapshot, export: str) -> FaultLog:
    if export:
        return fault_log(snapshot, open_exports(export), MANDELBUG)
    typed = [replace(fix, type=classify_fix(fix.commits[0].message).type) for fix in fault_log(snapshot).real_faults]
    return FaultLog(typed, MANDELBUG)


def sample(repository: str, export: str, folder: Path, dates: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with snapshot_of(repository, {}) as snapshot:
        snapshot = with_history(snapshot)
        sampler = Sampler(snapshot, mandelbug_log(snapshot, export), "file", METRICS)
        for window in islice(sampler.windows, dates):
            if not (file := folder / f"{window.start.date}.csv").exists():
                sampler.sample(window).to_csv(file, index=False)
                print(file, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("projects", nargs="+", metavar="NAME=REPOSITORY[=EXPORT]")
    parser.add_argument("--dates", type=int, default=6, help="how many to go back to, as in a backtest")
    arguments = parser.parse_args()
    for project in arguments.projects:
        name, _, rest = project.partition("=")
        repository, _, export = rest.partition("=")
        sample(repository, export, arguments.tables / name, arguments.dates)


if __name__ == "__main__":
    main()
