"""A tree's table of metrics in plain lists, for a caller that would not wait for pandas to load."""

from typing import Literal, Unpack

from extractor.metrics.tables import Columns, columns
from faultrank.api.options import AnyPath, TreeOptions, snapshot_of
from faultrank.errors import input_errors


@input_errors()
def metric_columns(
    path: AnyPath, level: Literal["class", "method", "file"], **options: Unpack[TreeOptions]
) -> tuple[Columns, list[str]]:
    """The table that `metrics` gives with no history, and its notes."""
    with snapshot_of(path, options) as snapshot:
        return columns(snapshot.system, level, run=snapshot.run), snapshot.system.notes
