"""Measure repositories at earlier dates, and label each file with the Mandelbug fixes that followed.

    python -m tools.sample_mandelbugs TABLES NAME=REPOSITORY[=EXPORT]...

It writes TABLES/NAME/*.csv for tools.fit_mandelbug_models. With no export, fixes are typed by their messages alone:
types from diffs look at the same locks and waits as the metrics, and would teach a model only that.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

from extractor.history.log import read_history
from extractor.metrics import concurrency
from extractor.metrics.history import HISTORY_CATALOGUE
from faultrank.jobs.classify import open_exports
from faultrank.jobs.records import Record
from faultrank.jobs.samples import Sampler
from faultrank.jobs.trees import run_for, tree_at
from faultrank.jobs.typed_record import typed_record
from predictor.trackers.suggest import verdict_on_fix

METRICS = ["SLOC", *(each.name for each in concurrency.FAMILY.metrics), *HISTORY_CATALOGUE]


def mandelbug_record(plain: Record, export: str) -> Record:
    if export:
        return typed_record(plain, open_exports(export), "mandelbug", modules=()).record or plain
    fixes = plain.of_type("any")
    typed = [replace(fix, type=verdict_on_fix(fix.commits[0].message).type) for fix in fixes]
    return replace(plain, faults=typed, target="mandelbug")


def sample(repository: str, export: str, folder: Path, dates: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tree_at(repository, {}) as tree:
        plain = Record.of_fixes(read_history(tree.path, tree.commit, run_for({})))
        sampler = Sampler(tree, {}, mandelbug_record(plain, export), "file", METRICS)
        for window in islice(sampler.windows(), dates):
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
