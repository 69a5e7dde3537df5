"""Which algorithm and metrics predict faults best, and whether any beats size."""

from typing import Unpack

import pandas as pd

import predictor.comparison.study
from extractor.metrics import concurrency
from extractor.running.run import available_cores
from faultrank.errors import input_errors
from faultrank.jobs.tables import LabelOptions, check_options, dataset
from predictor.comparison.folds import Task
from predictor.comparison.study import REPEATS
from predictor.progress import Progress, no_progress
from predictor.tables.table import TableSource, read_table


class CompareOptions(LabelOptions, total=False):
    repeats: int
    jobs: int | None
    progress: Progress


@input_errors()
def comparison(
    table: TableSource, *, task: Task = "binary", **options: Unpack[CompareOptions]
) -> predictor.comparison.study.Comparison:
    """What `compare` returns, with each fold's measures and the selected metrics."""
    check_options(options, CompareOptions)
    return predictor.comparison.study.compare(
        dataset(read_table(table), options),
        task,
        [metric.name for metric in concurrency.FAMILY.metrics],
        repeats=options.get("repeats", REPEATS),
        jobs=options.get("jobs") or available_cores(),
        progress=options.get("progress", no_progress),
    )


def compare(table: TableSource, *, task: Task = "binary", **options: Unpack[CompareOptions]) -> pd.DataFrame:
    """Cross-validate each algorithm in each setting on a table. The last note is the verdict."""
    return comparison(table, task=task, **options).frame()
