"""`faultrank.metrics`: measures a source tree."""

from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from extractor.levels import Level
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
    """Returns a row of metrics for each class, method, file or module of the tree at `path`.

    `history` adds the metrics that come from the git log.
    """
    warnings: Sequence[str] = ()
    with snapshot_of(path, options) as snapshot:
        if history:
            from faultrank.labels.sources import fault_log  # imported late, as code metrics do not need it

            snapshot = measured_with_history(snapshot)
            log = fault_log(snapshot)
            result = metrics_table(
                snapshot, level, CATALOGUE, log.real_faults if snapshot.required_history else [], aggregate
            )
            warnings = log.warnings
        else:
            result = metrics_table(snapshot, level, aggregate=aggregate)
    result.attrs["notes"] = [*snapshot.system.notes, *snapshot.history_notes, *warnings]
    return result
