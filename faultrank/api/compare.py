"""`faultrank.compare`: finds which algorithm and metrics predict faults best, and whether any beats size."""

from functools import partial
from typing import Unpack

from extractor.metrics import concurrency
from extractor.running.digests import digest
from extractor.running.run import Run
from extractor.running.workers import safe_imports
from faultrank.api.frames import as_frame
from faultrank.api.options import run_for
from faultrank.api.table_options import LabelOptions, check_options, read_sources
from faultrank.errors import input_errors
from predictor.comparison import study
from predictor.comparison.folds import CrossValidationData, FoldResult, Task, cross_validate
from predictor.comparison.study import REPEATS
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
    proposed = [metric.name for metric in concurrency.FAMILY.metrics]
    run_folds = partial(_cached_folds, run_for(options))
    return study.compare(source.data, task, proposed, options.get("repeats", REPEATS), run_folds)


def _cached_folds(run: Run, data: CrossValidationData, repeats: int) -> list[FoldResult]:
    """Returns the result of each fold. Every random choice has a fixed seed, so equal data give equal results."""
    key = digest(repr((data.task, data.metric_sets, data.size, repeats)), data.x.tobytes(), data.faults.tobytes())
    store = run.cache.store("cross-validation", list[FoldResult])
    with safe_imports():  # for joblib's workers
        return store.cached(key, lambda: cross_validate(data, repeats, run.jobs, run.progress))


compare = as_frame("compare", comparison, study.Comparison.frame)
