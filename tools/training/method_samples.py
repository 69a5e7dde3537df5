"""Measure the methods of earlier commits, and label them with the next year's faults: the method models' data.

    python -m tools.training.method_samples SNAPSHOTS.csv CLONES TABLES [--fixed-lines FOLDER] [--earlier] [--only NAME...]

SNAPSHOTS.csv has the columns name (PROJECT-YEAR), repo (a folder of CLONES), commit, and paths: a regular expression
for the files that count. Faults are the fix commits that faultrank recognises, or else FOLDER/NAME.csv, which has a
row for each line of that commit that a fix changed: fault, file, line and perhaps type.

It writes TABLES/NAME/methods.csv, files.csv, and lines.csv with each line's share of the faults.
"""

import argparse
import re
from pathlib import Path

import pandas as pd

from extractor.facts import Line
from extractor.history.commits import YEAR
from extractor.history.entity_history import HORIZON_YEARS
from extractor.metrics import CATALOGUE, Needs
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import with_history
from extractor.snapshot.tables import metrics_table
from faultrank.api.options import snapshot_of
from faultrank.labels.later_fixes import fixes_after
from faultrank.labels.sources import fault_log
from faultrank.labels.time_range import commits_between
from faultrank.learning.samples import Sampler
from faultrank.learning.windows import WINDOW_YEARS
from predictor.models.model import load_model
from predictor.targets import ANY, MANDELBUG
from tools.training.method_models import CODE, HISTORY

METRICS = [name for name, metric in CATALOGUE.items() if metric.needs is not Needs.HISTORY]


def code_lines(then: Snapshot, paths: str) -> pd.DataFrame:
    files = (file for file in then.system.files if re.search(paths, file.source.path))
    lines = [
        (file.source.path, number)
        for file in files
        for number, bits in enumerate(file.facts.lines or b"", 1)
        if bits & Line.CODE
    ]
    return pd.DataFrame(lines, columns=["file", "line"])


def recognised_lines(then: Snapshot, repository: Path, lines: pd.DataFrame) -> pd.DataFrame:
    """A method's first line stands for the lines that a fix changed in it."""
    with snapshot_of(repository, {}) as today:
        today = with_history(today)
        history, start = today.required_history, then.required_history.head
        later = [each for each in commits_between(history, start.id, None) if each.time <= start.time + YEAR]
        fixes = fixes_after(then, today, "method", fault_log(today, for_review=True).fixed_by(later))
    rows = [(fix.fault.id, entity.file, entity.line, fix.fault.type) for entity, own in fixes.items() for fix in own]
    return pd.DataFrame(rows, columns=["fault", "file", "line", "type"]).merge(lines)


def credited(lines: pd.DataFrame, fixed: pd.DataFrame) -> pd.DataFrame:
    """Each fault is split evenly among its lines. One that is no code here still counts as a fault to find."""
    share = 1 / fixed.groupby("fault")["line"].transform("size")
    is_mandelbug = fixed.reindex(columns=["type"])["type"].isin(MANDELBUG.types)
    shares = fixed[["file", "line"]].assign(any=share, mandelbug=share * is_mandelbug).groupby(["file", "line"]).sum()
    return lines.assign(is_code=1).merge(shares.reset_index(), how="outer").fillna(0)


def sample(row: "pd.Series[str]", arguments: argparse.Namespace, folder: Path) -> None:
    repository = arguments.clones / Path(row["repo"]).name
    with snapshot_of(repository, {"rev": row["commit"], "jobs": arguments.jobs}) as then:
        then = with_history(then, HORIZON_YEARS + max(WINDOW_YEARS) * arguments.earlier)
        log, lines = fault_log(then), code_lines(then, row["paths"])
        if arguments.fixed_lines:
            fixed = pd.read_csv(arguments.fixed_lines / f"{row['name']}.csv", dtype={"fault": str})
        else:
            fixed = recognised_lines(then, repository, lines)
        credited(lines, fixed).to_csv(folder / "lines.csv", index=False)
        of_files = ["SLOC", "Commits", *load_model(ANY.with_history).feature_names]
        metrics_table(then, "file", of_files, log.real_faults).to_csv(folder / "files.csv", index=False)
        metrics_table(then, "method", METRICS, log.real_faults, free_functions=True).to_csv(
            folder / "methods.csv", index=False
        )
        sampler = Sampler(then, log, "method", CODE + HISTORY)
        if arguments.earlier and (window := sampler.windows.before(then.required_history.head)):
            sampler.sample(window).assign(faults=sampler.shares(window)).to_csv(folder / "earlier.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("snapshots", "clones", "tables"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--fixed-lines", type=Path, metavar="FOLDER")
    parser.add_argument("--earlier", action="store_true", help="also write what `plan` would have adapted its model to")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for _, row in pd.read_csv(arguments.snapshots, dtype=str).iterrows():
        folder = arguments.tables / row["name"]
        if row["name"] in (arguments.only or [row["name"]]) and not (folder / "methods.csv").exists():
            folder.mkdir(parents=True, exist_ok=True)
            sample(row, arguments, folder)
            print(folder, flush=True)


if __name__ == "__main__":
    main()
