"""Builds labelled datasets: rows with known faults, and the metrics that a model may learn from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from predictor.errors import DataError
from predictor.tables import columns
from predictor.tables.fault_lists import FaultList
from predictor.tables.joining import join
from predictor.tables.leakage import refuse_leaked_faults
from predictor.tables.sheets import fold
from predictor.tables.table import PLURAL, Level, Table
from predictor.targets import ANY, Target

_MIN_ROWS_TO_DETECT_A_COPY = 20  # with fewer rows, a real metric can match the label by chance


@dataclass(frozen=True)
class Dataset:
    """A labelled table, ready for training or evaluation: each row's metrics and its number of faults."""

    source: str
    names: "pd.Series[str]"  # each row's name for messages
    metrics: pd.DataFrame  # includes the size and constant metrics; NaN where a value is missing
    faults: "pd.Series[float]"  # a count, or 1 and 0
    label: str  # the column or file that the faults came from
    size: str | None
    level: Level | None
    target: Target = ANY
    notes: list[str] = field(default_factory=list)
    rev: str | None = None  # the commit that was measured, if the rows are a repository's

    @property
    def attrs(self) -> dict[str, object]:
        """The facts about the data that go into a result's `attrs`: level, rows, faulty rows and revision."""
        return {"level": self.level, "rows": len(self.faults), "faulty": int(self.faulty.sum()), "rev": self.rev}

    @property
    def faulty(self) -> "pd.Series[bool]":
        """Whether each row has at least one fault."""
        return self.faults > 0

    @property
    def unit(self) -> str:
        """The plural word for the rows in a message, such as "files"."""
        return PLURAL[self.level]

    @property
    def minority_class_size(self) -> int:
        """The number of rows in the smaller class, faulty or clean. It limits what can be learned."""
        return int(min(self.faulty.sum(), (~self.faulty).sum()))

    @property
    def varying(self) -> list[str]:
        """The names of the metrics that are not constant."""
        return list(self.metrics.columns[self.metrics.nunique() > 1])

    def required_size(self) -> str:
        """Returns the name of the size column. Raises DataError if there is none."""
        if self.size is None:
            raise DataError(
                f"{self.source} has no column of size, such as SLOC, that varies: name one with --size, from "
                f"{columns.listed(self.varying)}"
            )
        return self.size


def label_table(
    table: Table,
    faults: FaultList | None = None,
    *,
    label: str | None = None,
    size: str | None = None,
    target: Target = ANY,
) -> Dataset:
    """Builds a Dataset from a table, taking each row's faults from a fault list or from a label column.

    `label` and `size` name columns, which are otherwise recognised by their names. Columns that would leak the label,
    and rows with no label, are left out. Raises DataError unless there are both faulty and clean rows.
    """
    if faults and label:
        raise DataError("give --faults or --label, not both")
    notes = list(table.notes)
    column = None
    if faults:
        joined = join(faults, table)
        refuse_leaked_faults(table, joined, faults.source)
        counts, target = joined.counts, faults.target
        notes += joined.notes
    else:
        column = _label_column(table, label, target)
        counts = table.numbers[column]
        if (counts < 0).any() and not counts.dropna().isin([-1, 1]).all():
            raise DataError(f"{column} in {table.source} has negative values: name a count of faults with --label")
        counts = counts.clip(lower=0)
        if counts.isna().any():
            notes.append(f"Left out rows with no value for {column}: {counts.isna().sum():,}.")
    origin = faults.source if faults else str(column)
    known = counts.notna() & table.numbers.drop(columns=[column] if column else []).notna().any(axis="columns")
    counts, numbers = counts[known], table.numbers[known]
    _require_both_classes(counts, table, origin)

    size_column = table.size_column(size)
    if size_column is not None and size_column == column:
        raise DataError(f"{column} cannot be both the label and the size")
    leaking = _leaking_columns(numbers, counts, column, keep=[size_column])
    metrics = numbers.drop(
        columns=[name for names in leaking.values() for name in names] + ([column] if column else [])
    )
    constant = list(metrics.columns[metrics.nunique() < 2])
    left_out = {"identifiers and text": list(table.identity.columns), **leaking, "constant or empty columns": constant}
    notes.append(f"{len(counts):,} {PLURAL[table.level]}, {(counts > 0).sum():,} of them faulty according to {origin}.")
    notes += [f"Left out {why}: {columns.listed(names, most=20)}." for why, names in left_out.items() if names]
    if len(constant) == len(metrics.columns):
        raise DataError(f"{table.source} has no metric that varies between its rows, other than its faults")
    size_column = size_column if size_column in metrics and size_column not in constant else None
    return Dataset(
        table.source, row_names(table)[known], metrics, counts, origin, size_column, table.level, target, notes
    )


def pool_datasets(datasets: Sequence[Dataset]) -> Dataset:
    """Concatenates datasets of the same level into one, keeping only the metrics that all of them have.

    Raises DataError if their levels differ or they share no metric.
    """
    first, *others = datasets
    if not others:
        return first
    levels = {each.level: each for each in datasets if each.level}
    if len(levels) > 1:
        kinds = columns.listed(f"{each.source} has {each.unit}" for each in levels.values())
        raise DataError(f"{kinds}: train on tables of one level")
    spellings = {
        name: [columns.find([name], each.metrics.columns) for each in datasets] for name in first.metrics.columns
    }
    shared = [name for name, found in spellings.items() if all(found)]
    if not shared:
        raise DataError(f"{columns.listed(each.source for each in datasets)} have no metric in common")
    everywhere = set(map(fold, shared))
    partial = sorted({name for each in datasets for name in each.metrics.columns if fold(name) not in everywhere})
    parts = [
        each.metrics[[spellings[name][at] for name in shared]].set_axis(shared, axis="columns")
        for at, each in enumerate(datasets)
    ]
    return replace(
        first,
        source=columns.listed(each.source for each in datasets),
        names=pd.concat([each.names for each in datasets], ignore_index=True),
        metrics=pd.concat(parts, ignore_index=True),
        faults=pd.concat([each.faults for each in datasets], ignore_index=True),
        size=first.size if first.size in shared else None,
        level=next(iter(levels), None),
        rev=None,
        notes=[f"Left out metrics that some tables lack: {columns.listed(partial)}."] if partial else [],
    )


def has_label(table: Table) -> bool:
    """Returns whether the table has a column whose name shows that it holds faults."""
    return bool(_outcomes(table))


def row_names(table: Table) -> "pd.Series[str]":
    """Returns a name for each row: its method, class, file or module, or else a unique identifier or "row N"."""
    names = table.names(table.level) if table.level else None
    if names is not None:
        return names
    if distinct := [name for name in table.identity if table.identity[name].is_unique]:
        return table.identity[distinct[-1]].astype(str)
    return pd.Series([f"row {number}" for number in range(1, len(table.numbers) + 1)], index=table.numbers.index)


def _outcomes(table: Table) -> list[str]:
    return [name for name in table.numbers if isinstance(name, str) and _is_outcome(name)]


def _is_outcome(name: str) -> bool:
    return columns.is_outcome(name) or fold(name) in columns.FLAG_LABEL_NAMES


def _label_column(table: Table, label: str | None, target: Target) -> str:
    """Returns the column of faults: `label` if it is given, or else one recognised by its name."""
    outcomes = _outcomes(table)
    if label:
        found = columns.find([label], table.numbers.columns)
    elif target.needs_types:
        found = next((name for name in outcomes if "mandel" in fold(name)), None)
    else:
        found = outcomes[0] if len(outcomes) == 1 else columns.find(columns.LABEL_NAMES, outcomes)
    if found:
        return found
    if text := columns.find([label] if label else columns.LABEL_NAMES, table.identity.columns):
        values = columns.listed(map(repr, table.identity[text].unique()), most=3)
        raise DataError(f"{text} in {table.source} holds {values}: use counts, true/false, Y/N or buggy/clean")
    if label:
        raise DataError(
            f"{table.source} has no column named {label}: it has {columns.listed(outcomes) or table.listing()}"
        )
    if target.needs_types:
        raise DataError(
            f"{table.source} has no column of Mandelbugs: name one with --label, or give --faults with types"
        )
    if outcomes:
        raise DataError(
            f"{table.source} has several columns of faults, {columns.listed(outcomes)}: choose with --label"
        )
    raise DataError(f"{table.source} has no column of faults: name one with --label, or give --faults")


def _require_both_classes(counts: "pd.Series[float]", table: Table, origin: str) -> None:
    faulty = int((counts > 0).sum())
    if faulty in (0, len(counts)):
        raise DataError(
            f"{'all' if faulty else 'none'} of the {len(counts):,} {PLURAL[table.level]} of {table.source} are faulty "
            f"according to {origin}, so there is nothing to predict: use data with both faulty and clean rows"
        )


def _leaking_columns(
    numbers: pd.DataFrame, counts: "pd.Series[float]", label: str | None, keep: Collection[str | None]
) -> dict[str, list[str]]:
    """Returns the columns that would leak the label, grouped by the reason to show to the user."""
    reasons: dict[str, list[str]] = {}
    # In the output of `faultrank dataset`, `Fixes` counts fixes before the revision and `faults` those after it. So
    # `Fixes` is no leak, even if it is non-zero in the same rows.
    is_faultrank_dataset = label == "faults" and "Fixes" in numbers and not np.array_equal(numbers["Fixes"], counts)
    for name in numbers.columns.drop([label] if label else []):
        values = numbers[name]
        if name not in keep and (_is_outcome(name) or (label and columns.resembles_label(name, label))):
            why = "other columns that count faults"
        elif (
            not is_faultrank_dataset
            and len(values) >= _MIN_ROWS_TO_DETECT_A_COPY
            and np.array_equal(values != 0, counts > 0)
        ):
            why = "copies of the label, which are non-zero on just the faulty rows (complete separation)"
        else:
            continue
        reasons.setdefault(why, []).append(name)
    return reasons
