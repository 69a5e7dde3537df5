"""Checks a model's scores against a list of known faults that the user gives."""

import pandas as pd

from predictor.evaluation.accuracy import roc_area
from predictor.evaluation.verdicts import FEWEST_FAULTS
from predictor.models.model import Model
from predictor.tables.fault_lists import FaultList
from predictor.tables.joining import join
from predictor.tables.leakage import has_leaked_faults
from predictor.tables.table import PLURAL, Table

LEAKAGE_NOTE = (
    "No ROC area is given, as the model's history metrics may already count the known faults' fixes: "
    "measure with a --rev from before the faults."
)


def known_fault_notes(
    model: Model, rows: pd.DataFrame, table: Table, faults: FaultList, *, uses_history: bool
) -> list[str]:
    """Returns notes that give the model's ROC area on known faults, next to that of size, or say why there is none.

    `rows` has the scores of the rows of `table`. `uses_history` says that the model may have seen the faults' fixes.
    """
    joined = join(faults, table)
    if uses_history and has_leaked_faults(table, joined):
        return [*joined.notes, LEAKAGE_NOTE]
    known = rows.assign(faults=joined.counts).dropna(subset="faults")
    faulty = int((known["faults"] > 0).sum())
    if any((each.rows, each.faulty) == (len(known), faulty) for each in model.training):
        return [
            *joined.notes,
            "No ROC area is given, as the model was fitted to these faults: use `faultrank compare`.",
        ]
    if known["SLOC"].notna().any():  # both ROC areas must be measured on the same rows
        known = known.dropna(subset="SLOC")
    return [*joined.notes, _roc_area_note(known, PLURAL[table.level])]


def _roc_area_note(known: pd.DataFrame, unit: str) -> str:
    faulty = int((known["faults"] > 0).sum())
    if min(faulty, len(known) - faulty) < FEWEST_FAULTS:
        scarce = "faults" if 2 * faulty <= len(known) else f"clean {unit}"
        return (
            f"Too few {scarce} to tell how the model does: {faulty:,} of the {len(known):,} {unit} are faulty, "
            f"and a ROC area needs {FEWEST_FAULTS} faulty and {FEWEST_FAULTS} clean."
        )
    areas = f"{roc_area(known['faults'], known['score'].fillna(0)):.3f} for the model"
    if known["SLOC"].notna().any():
        size = roc_area(known["faults"], known["SLOC"])
        areas += f", {max(size, 1 - size):.3f} for size alone{', smallest first' if size < 0.5 else ''}"
    return f"ROC area on those faults: {areas}."
