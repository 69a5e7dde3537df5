"""What the jobs that read a table share, and what the predictor needs to know of the catalogue."""

from collections.abc import Mapping
from typing import TypedDict, get_type_hints

from extractor.metrics import CATALOGUE, DEFINITIONS_VERSION
from extractor.metrics.history import HISTORY_CATALOGUE
from predictor.models.model import Model
from predictor.tables.datasets import Dataset, labelled
from predictor.tables.fault_lists import Target, read_faults
from predictor.tables.table import Table, TableSource

LABELS = {name: metric.label for metrics in (CATALOGUE, HISTORY_CATALOGUE) for name, metric in metrics.items()}


class LabelOptions(TypedDict, total=False):
    """Where a table's faults and its size are."""

    faults: TableSource | None
    label: str | None
    size: str | None
    target: Target


def check_options(given: Mapping[str, object], declared: type) -> None:
    """Python does not check `**options` against their TypedDict, and a misspelt one must not pass for its default."""
    if unknown := given.keys() - get_type_hints(declared).keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def labels_for(table: Table) -> dict[str, str]:
    """Plain words for the table's metrics, in whatever case it spells them."""
    return LABELS | {column: label for name, label in LABELS.items() if (column := table.column(name))}


def dataset(table: Table, options: LabelOptions) -> Dataset:
    source, target = options.get("faults"), options.get("target", "any")
    faults = None if source is None else read_faults(source, target)
    return labelled(table, faults, label=options.get("label"), size=options.get("size"), target=target)


def definitions_of(table: Table) -> int | None:
    """The version of the metrics' definitions, for a table that `faultrank metrics` wrote."""
    return DEFINITIONS_VERSION if {"role", "parse"} <= set(table.identity.columns) else None


def model_notes(model: Model) -> list[str]:
    """What a reader should know before trusting this model's scores."""
    meaning = (
        "On that project its scores are probabilities of a fault, and higher levels add them up."
        if model.probability
        else "Scores order the rows; they are not probabilities."
    )
    notes = [f"Model: {model.description or model.algorithm}. {meaning}"]
    if model.definitions_version not in (None, DEFINITIONS_VERSION):
        notes.append("The model was fitted when some metrics had other definitions: measure and train again.")
    return notes
