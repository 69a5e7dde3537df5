"""A tree's table of metrics."""

from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from extractor.entities import Level
from extractor.metrics import CATALOGUE, Aggregate
from extractor.snapshot.opening import measured_with_history
from extractor.snapshot.tables import metrics_table
from faultrank.api.options import AnyPath, TreeOptions, snapshot_of
from faultrank.errors import input_errors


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
    warnings: Sequence[str] = ()
    with snapshot_of(path, options) as snapshot:
        if history:
            from faultrank.labels.sources import fault_log  # a table of code alone is spared these imports

            snapshot = measured_with_history(snapshot)
            log = fault_log(snapshot)
            result = metrics_table(snapshot, level, CATALOGUE, log.of() if snapshot.required_history else [], aggregate)
            warnings = log.warnings
        else:
            result = metrics_table(snapshot, level, aggregate=aggregate)
    result.attrs["notes"] = [*snapshot.system.notes, *snapshot.history_notes, *warnings]
    return result
