"""How well a model's scores agree with a list of known faults."""

import pandas as pd

from predictor.evaluation.accuracy import roc_area
from predictor.tables.fault_lists import FaultList
from predictor.tables.joining import join
from predictor.tables.table import Table


def track_record(rows: pd.DataFrame, table: Table, faults: FaultList) -> list[str]:
    """Notes on how well the scores of a table's rows agree with known faults, beside ranking by size."""
    joined = join(faults, table)
    known = rows.assign(faults=joined.counts).dropna(subset="faults")
    areas = [
        f"{roc_area(known['faults'], known[column].fillna(0)):.3f} for {name}"
        for column, name in (("score", "the model"), ("SLOC", "size alone"))
        if known[column].notna().any()
    ]
    return [*joined.notes, *([] if known["faults"].all() else [f"ROC area on those faults: {', '.join(areas)}."])]
