"""Reads the input of `validate`, `compare` and `train`: a table with known faults, or a repository's dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

import pandas as pd

from extractor.levels import Level
from faultrank.api.dataset import dataset
from faultrank.api.options import TreeOptions
from faultrank.errors import InputError
from faultrank.labels.sources import Exports
from faultrank.labels.time_range import RevisionOrDate
from predictor.progress import no_progress
from predictor.tables.datasets import Dataset, label_table
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.table import Table, TableSource, measured_table, read_table
from predictor.targets import TargetName, target_named


class RepositoryOptions(TreeOptions, total=False):
    """The keyword options that apply only when the input is a repository."""

    until: RevisionOrDate | None
    level: Level | None
    issues: Exports | None


class LabelOptions(RepositoryOptions, total=False):
    """The keyword options that say where the faults and the size are found, with those for a repository."""

    faults: TableSource | None
    label: str | None
    size: str | None
    target: TargetName


@dataclass(frozen=True)
class LabelledTable:
    """A table of metrics as it was read, and the labelled dataset that was made from it."""

    table: Table
    data: Dataset


def check_options(given: Mapping[str, object], declared: type) -> None:
    """Raises TypeError for an option that the TypedDict `declared` lacks. Python would ignore a misspelt one."""
    if unknown := given.keys() - get_type_hints(declared).keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def read_sources(sources: Sequence[TableSource], options: LabelOptions) -> list[LabelledTable]:
    """Reads each table, or measures each repository, and labels its rows with their faults."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for_repository = {name: given[name] for name in given.keys() & get_type_hints(RepositoryOptions).keys()}
    folders = [None if isinstance(each, pd.DataFrame) or not Path(each).is_dir() else Path(each) for each in sources]
    if not any(folders) and (unusable := for_repository.keys() - {"progress", "jobs", "cache"}):
        raise InputError(f"--{min(unusable).replace('_', '-')} applies to a repository, not to a table")
    options.get("progress", no_progress)("Reading the input", 0, 1)
    return [
        _from_repository(folder, options, for_repository) if folder else _from_table(read_table(source), options)
        for source, folder in zip(sources, folders, strict=True)
    ]


def _from_table(table: Table, options: LabelOptions) -> LabelledTable:
    source, target = options.get("faults"), target_named(options.get("target", "any"))
    faults = None if source is None else read_fault_list(source, target)
    return LabelledTable(
        table, label_table(table, faults, label=options.get("label"), size=options.get("size"), target=target)
    )


def _from_repository(folder: Path, options: LabelOptions, for_repository: dict[str, Any]) -> LabelledTable:
    if options.get("label"):
        raise InputError(
            "--label names a column of a table, so leave it out for a repository, whose faults come from its "
            "fix commits, --issues or --faults"
        )
    target = options.get("target", "any")
    rows = dataset(folder, faults=options.get("faults"), target=target, **for_repository)
    table = measured_table(rows, f"{folder.resolve().name} at {rows.attrs['rev'][:10]}")
    notes = rows.attrs["notes"]
    if (rows["faults"] > 0).nunique() < 2:
        raise InputError(f"the dataset needs both faulty and clean rows: choose another --rev or --level. {notes[-1]}")
    data = label_table(table, label="faults", size=options.get("size"), target=target_named(target))
    # The notes of `labelled` explain another tool's columns, so they are of no use for our own dataset.
    return LabelledTable(table, replace(data, notes=notes, rev=rows.attrs["rev"]))
