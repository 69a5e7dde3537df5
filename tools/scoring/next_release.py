"""Trains every algorithm on each release of a project, and scores its ranking of the next release."""

import re
from itertools import groupby, pairwise
from pathlib import Path

import pandas as pd

from predictor.evaluation.accuracy import roc_area
from predictor.models.scoring import score
from predictor.tables.datasets import label_table
from predictor.tables.table import read_table
from predictor.training import DEFAULT_ALGORITHM, NAMES, fit

DEFAULT, SIZE = DEFAULT_ALGORITHM, "lines of code"


def _release_order(path: Path) -> tuple[str, list[int]]:
    project, _, version = path.stem.partition("-")
    return project, [int(number) for number in re.findall(r"\d+", version)]


def roc_areas(folder: Path) -> pd.DataFrame:
    """Returns a row for each pair of releases (PROJECT-VERSION.csv), and a column for each algorithm."""
    areas, algorithms = {}, [name for name in NAMES if name != "size"]
    for _, paths in groupby(sorted(folder.glob("*.csv"), key=_release_order), lambda path: _release_order(path)[0]):
        for earlier, later in pairwise(map(read_table, paths)):
            seen, unseen = label_table(earlier), label_table(later)
            scores = {SIZE: unseen.metrics[unseen.required_size()]}
            scores |= {name: score(fit([seen], name), later).scores[unseen.faults.index] for name in algorithms}
            areas[later.source] = {name: roc_area(unseen.faulty, values) for name, values in scores.items()}
    return pd.DataFrame(areas).T
