"""A tree's table of metrics."""

from typing import Unpack

import pandas as pd

from extractor.measure import measure
from extractor.metrics import Aggregate, Level, table
from faultrank.errors import input_errors
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at


@input_errors()
def metrics(
    path: AnyPath, *, level: Level = "class", aggregate: Aggregate = "mean", **options: Unpack[TreeOptions]
) -> pd.DataFrame:
    """A row of metrics for each class, method, file or module of the tree at `path`."""
    with tree_at(path, options) as tree:
        system = measure(tree, run_for(options))
    result = table(system, level, aggregate)
    result.attrs["notes"] = system.notes
    return result
