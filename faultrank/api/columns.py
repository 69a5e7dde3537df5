"""Measures a tree into plain lists, so that writing a CSV file need not wait for pandas to load."""

from typing import Literal, Unpack

from extractor.metrics.tables import Columns, columns
from faultrank.api.options import AnyPath, TreeOptions, snapshot_of
from faultrank.errors import input_errors


@input_errors()
def metric_columns(
    path: AnyPath, level: Literal["class", "method", "file"], **options: Unpack[TreeOptions]
) -> tuple[Columns, list[str]]:
    """Returns the code metrics of a tree as plain columns, and the notes for the user. The values are those of
    `metrics`.
    """
    with snapshot_of(path, options) as snapshot:
        return columns(snapshot.system, level, run=snapshot.run), snapshot.system.notes
