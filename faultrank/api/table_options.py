"""The options of every job that reads a table with known faults."""

from collections.abc import Mapping
from typing import TypedDict, get_type_hints

from predictor.tables.datasets import Dataset, labelled
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.table import Table, TableSource
from predictor.targets import TargetName, target_named


class LabelOptions(TypedDict, total=False):
    """Where a table's faults and its size are."""

    faults: TableSource | None
    label: str | None
    size: str | None
    target: TargetName


def check_options(given: Mapping[str, object], declared: type) -> None:
    """Python does not check `**options` against their TypedDict, and a misspelt one must not pass for its default."""
    if unknown := given.keys() - get_type_hints(declared).keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def dataset(table: Table, options: LabelOptions) -> Dataset:
    source, target = options.get("faults"), target_named(options.get("target", "any"))
    faults = None if source is None else read_fault_list(source, target)
    return labelled(table, faults, label=options.get("label"), size=options.get("size"), target=target)
