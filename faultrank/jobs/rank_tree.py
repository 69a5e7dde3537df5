"""Ranking a source tree: the model scores rows of its own level, and the levels above add those up."""

import pandas as pd

from extractor.measure import measure
from extractor.metrics import CATALOGUE, free_function_table, table
from extractor.system import System
from faultrank.errors import InputError
from faultrank.jobs.rank_table import fitted_to
from faultrank.jobs.tables import LABELS, model_notes
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at
from predictor.columns import find
from predictor.faults import Faults, level_of
from predictor.models import Model, load_model
from predictor.ranking import Order, Ranking, RankLevel, added_up, in_order, scored_rows, track_record
from predictor.tables import LEVELS, PLURAL, Level, Table, measured_table

DEFAULT_MODEL = "el-emam"
FREE_FUNCTIONS = "(free functions)"


def rank_tree(
    path: AnyPath, level: RankLevel, model: Model | None, faults: Faults | None, order: Order, options: TreeOptions
) -> Ranking:
    if model and LEVELS.index(model.level or "file") > LEVELS.index(level):
        raise InputError(f"the model scores {PLURAL[model.level or 'file']}: use --level {model.level or 'file'}")
    with tree_at(path, options) as tree:
        system = measure(tree, run_for(options))
    source, notes = str(path), list(system.notes)
    if model is None and faults:
        named = level_of(
            faults, {each: _measured(system, each, ["SLOC"], source) for each in ("file", "class", "module")}
        )
        measured = _measured(system, min(named, level, key=LEVELS.index), None, source)
        model, learned = fitted_to(measured, faults, faults.target)
        notes += learned
        faults = None
    else:
        model = model or load_model(DEFAULT_MODEL)
        needed = [find([name], CATALOGUE) or name for name in model.feature_names]
        measured = _measured(system, model.level or "file", ["SLOC", *needed], source)
    tables = all_levels(system, scored_rows(model, measured, LABELS), measured.level or "file")
    notes += model_notes(model)
    if faults:
        notes += track_record(tables[level], measured_table(tables[level], source), faults)
    return Ranking(source, level, {name: in_order(rows, order) for name, rows in tables.items()}, model, order, notes)


def all_levels(system: System, rows: pd.DataFrame, level: Level) -> dict[Level | None, pd.DataFrame]:
    """Scored rows of one level, and the files and modules that they add up to."""
    tables: dict[Level | None, pd.DataFrame] = {level: rows}
    if level in ("method", "class"):
        totals = added_up(rows, level, rows["file"], rows[level].fillna(""))
        rows = tables["file"] = _with_totals(table(system, "file", only=["SLOC"]), "file", totals)
    if level != "module":
        totals = added_up(rows, "file", rows["module"], rows["file"])
        tables["module"] = _with_totals(table(system, "module", only=["SLOC"]), "module", totals)
    return tables


def _measured(system: System, level: Level, metrics: list[str] | None, source: str) -> Table:
    rows = table(system, level, only=metrics)
    if level == "class":
        rows = pd.concat([rows, free_function_table(system, metrics).assign(**{"class": FREE_FUNCTIONS})])
    return measured_table(rows, source)


def _with_totals(rows: pd.DataFrame, key: str, totals: pd.DataFrame) -> pd.DataFrame:
    """The rows keep their own `SLOC`, which counts the lines outside classes too."""
    return rows.drop(columns=["SLOC", "Files", "Classes", "problem"], errors="ignore").assign(
        score=rows[key].map(totals["score"]).fillna(0.0),
        SLOC=rows["SLOC"],
        reasons=rows[key].map(totals["reasons"]).fillna("declares no class or function"),
    )
