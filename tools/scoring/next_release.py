"""Train on each release of a project and rank the next, with every algorithm.

Usage: python -m tools.scoring.next_release FOLDER [ALGORITHM...]

FOLDER holds a table for each release, named PROJECT-VERSION.csv, with its faults in a column.
"""

import re
import sys
from itertools import groupby, pairwise
from pathlib import Path

import pandas as pd

from predictor.evaluation.accuracy import roc_area
from predictor.models.scoring import score
from predictor.tables.datasets import label_table
from predictor.tables.table import read_table
from predictor.training import NAMES, fit


def release_order(path: Path) -> tuple[str, list[int]]:
    project, _, version = path.stem.partition("-")
    return project, [int(number) for number in re.findall(r"\d+", version)]


def roc_areas(folder: Path, algorithms: list[str]) -> pd.DataFrame:
    """A row for each pair of releases, and a column for each algorithm."""
    areas = {}
    for _, paths in groupby(sorted(folder.glob("*.csv"), key=release_order), lambda path: release_order(path)[0]):
        for earlier, later in pairwise(map(read_table, paths)):
            seen, unseen = label_table(earlier), label_table(later)
            scores = {"lines of code": unseen.metrics[unseen.required_size()]}
            scores |= {name: score(fit([seen], name), later).scores[unseen.faults.index] for name in algorithms}
            areas[later.source] = {name: roc_area(unseen.faulty, values) for name, values in scores.items()}
    return pd.DataFrame(areas).T


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    areas = roc_areas(Path(sys.argv[1]), sys.argv[2:] or [name for name in NAMES if name != "size"])
    gains = areas.sub(areas["lines of code"], axis="index")
    summary = pd.DataFrame({"ROC area": areas.mean(), "over size": gains.mean(), "pairs ahead": (gains > 0).sum()})
    print(f"{len(areas)} pairs of releases")
    print(summary.sort_values("ROC area", ascending=False).round(3).to_string())


if __name__ == "__main__":
    main()
