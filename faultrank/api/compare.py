"""`faultrank.compare`: finds which algorithm and metrics predict faults best, and whether any beats size."""

from typing import Unpack

from extractor.metrics import concurrency
from extractor.running.run import available_cores
from extractor.running.workers import safe_imports
from faultrank.api.frames import as_frame
from faultrank.api.table_options import LabelOptions, check_options, read_sources
from faultrank.errors import input_errors
from predictor.comparison import study
from predictor.comparison.folds import Task
from predictor.comparison.study import REPEATS
from predictor.progress import no_progress
from predictor.tables.table import TableSource


class CompareOptions(LabelOptions, total=False):
    """The keyword options of `compare`."""

    repeats: int


@input_errors()
def comparison(table: TableSource, *, task: Task = "binary", **options: Unpack[CompareOptions]) -> study.Comparison:
    """Cross-validates each algorithm and set of metrics on a table, or on a repository's dataset.

    The last note is the conclusion, and the other `attrs` hold it as data.
    """
    check_options(options, CompareOptions)
    (source,) = read_sources([table], options)
    with safe_imports():  # for joblib's workers
        return study.compare(
            source.data,
            task,
            [metric.name for metric in concurrency.FAMILY.metrics],
            repeats=options.get("repeats", REPEATS),
            jobs=options.get("jobs") or available_cores(),
            progress=options.get("progress", no_progress),
        )


compare = as_frame("compare", comparison, study.Comparison.frame)
