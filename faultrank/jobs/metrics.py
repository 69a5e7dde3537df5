"""A tree's table of metrics."""

from typing import Unpack

import pandas as pd

from extractor.history.log import read_history
from extractor.measure import measure
from extractor.metrics import Aggregate, Level, table
from faultrank.errors import input_errors
from faultrank.jobs.records import Record, uncommitted_notes, with_history
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at


@input_errors()
def metrics(
    path: AnyPath,
    *,
    level: Level = "class",
    aggregate: Aggregate = "mean",
    history: bool = False,
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """A row of metrics for each class, method, file or module of the tree at `path`. `history` adds those of git."""
    run = run_for(options)
    with tree_at(path, options) as tree:
        log = read_history(tree.path, tree.commit, run) if history else None
        system = measure(tree, run)
        result, notes = table(system, level, aggregate), system.notes
        if log:
            result = with_history(result, level, tree, system, Record.of_fixes(log), aggregate=aggregate)
            notes = [*notes, *log.notes, *uncommitted_notes(tree, log)]
    result.attrs["notes"] = notes
    return result
