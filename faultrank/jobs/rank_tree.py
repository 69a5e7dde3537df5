"""Ranking a source tree: the model scores rows of its own level, and the levels above add those up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from msgspec.structs import replace

from extractor.discovery.tree import Tree
from extractor.history.log import NoHistoryError, read_history
from extractor.history.past import HORIZON_YEARS, Fix
from extractor.linking.system import System
from extractor.measure import measure
from extractor.metrics import CATALOGUE, table
from extractor.metrics.history import HISTORY_CATALOGUE
from faultrank.errors import InputError
from faultrank.jobs.components import weighed_rows
from faultrank.jobs.default_model import BUNDLED, bundled, default_model, model_line
from faultrank.jobs.mandelbugs import with_constructs
from faultrank.jobs.rank_table import fitted_to
from faultrank.jobs.records import Record, Survey, Unit, uncommitted_notes, with_history
from faultrank.jobs.reviewed import reviewed_record
from faultrank.jobs.samples import WINDOW_YEARS, Sampler, code_rows
from faultrank.jobs.tables import LABELS, model_notes
from faultrank.jobs.trees import AnyPath, TreeOptions, run_for, tree_at
from faultrank.jobs.typed_record import typed_record
from predictor.models.model import Model, load_model
from predictor.ranking.ranking import Order, Ranking, RankLevel, added_up, in_order, scored_rows, track_record
from predictor.tables.columns import find
from predictor.tables.fault_lists import Faults, Target, level_of, read_faults
from predictor.tables.table import LEVELS, PLURAL, Level, Table, TableSource, measured_table
from predictor.trackers.exports import Export


@dataclass(frozen=True)
class TreeRanking(Ranking):
    """A ranking with what it was made from."""

    tree: Tree  # closed: a copy of a commit is gone
    system: System
    measured: Table  # the rows that the model scored, with its features
    record: Record | None  # None if there is no history
    fixes: Mapping[str, list[Fix]]  # each file's earlier faults, oldest first


class _Choice(NamedTuple):
    model: Model
    measured: Table
    notes: list[str]


def rank_tree(
    path: AnyPath,
    level: RankLevel,
    model: Model | None,
    faults: TableSource | None,
    target: Target,
    order: Order,
    options: TreeOptions,
    export: Export | None = None,
) -> TreeRanking:
    if model and model.scaling == "relative" and level == "class":
        model = replace(model, level="class")  # it compares rows with each other, so their kind matters little
    if model and LEVELS.index(model.level or "file") > LEVELS.index(level):
        raise InputError(f"the model scores {PLURAL[model.level or 'file']}: use --level {model.level or 'file'}")
    known = None if faults is None else read_faults(faults, target)
    with tree_at(path, options) as tree:
        is_recent = not known and all(HISTORY_CATALOGUE[name].is_recent for name in _history_features(model))
        years = HORIZON_YEARS + max(WINDOW_YEARS) if is_recent and not export else math.inf
        record, lacking = _record(tree, years, options)
        until = record.history.head.date if record and options.get("rev") else None
        to_type = "any" if known or model else target  # a list has its own types, and a named model learns from none
        typed = typed_record(record, export, to_type, {file.module for file in tree.files}, until)
        record, system = typed.record, measure(tree, run_for(options))
        reviewed = reviewed_record(faults, record.history, target) if record and faults is not None else None
        known = reviewed.completed(known) if reviewed and known else known
        unit: Unit = "class" if level == "class" else "file"
        if model:
            choice = _named(model, tree, system, record, lacking)
        elif not known:
            choice = _default(unit, target, tree, system, record, lacking, options)
        elif (
            reviewed
            and (dated := _default(unit, target, tree, system, reviewed.record, lacking, options)).model.probability
        ):
            record, choice = reviewed.record, dated._replace(notes=[*reviewed.notes, *dated.notes])
        else:
            choice = _fitted(known, level, tree, system)
    target = "mandelbug" if choice.model.target == "mandelbug" else target
    weighed = weighed_rows(scored_rows(choice.model, choice.measured, LABELS), typed.reports, target, until)
    choice = _as_an_order(choice) if weighed.counts else choice
    tables = all_levels(system, weighed.rows, choice.measured.level or "file")
    if target == "mandelbug":
        tables = with_constructs(tables, choice.model, choice.measured, system)
    tables = {name: weighed.told(each) for name, each in tables.items()}
    on_labels = typed.notes if export or choice.model.probability else []  # a bundled model used none
    notes = [*system.notes, *on_labels, *choice.notes, *weighed.notes]
    if choice.model.target != target:
        notes.append("The model was not fitted for --target mandelbug: drop --model to use one that was.")
    if model and known:
        notes += track_record(tables[level], measured_table(tables[level], str(path)), known)
    ordered = {name: in_order(rows, order) for name, rows in tables.items()}
    fixes = Survey(tree, system, record.history, "file").fixes(record.of_type("any")) if record else {}
    by_file = {place.file: own for place, own in fixes.items()}
    return TreeRanking(
        str(path), level, ordered, choice.model, order, notes, tree, system, choice.measured, record, by_file
    )


def _record(tree: Tree, years: float, options: TreeOptions) -> tuple[Record | None, str]:
    """The tree's history with its fixes, or else why there is none."""
    try:
        history = read_history(tree.path, tree.commit, run_for(options), years)
    except NoHistoryError as error:
        return None, str(error)
    if not history.paths(file.path for file in tree.files):
        return None, "no history: none of these files is committed; commit them"
    return Record.of_fixes(history), ""


def _default(
    unit: Unit, target: Target, tree: Tree, system: System, record: Record | None, lacking: str, options: TreeOptions
) -> _Choice:
    recent, code_alone = BUNDLED[target]
    if record is None:
        model = bundled(code_alone, unit, f"there is {lacking}")
    else:
        sampler = Sampler(tree, options, record, unit, load_model(recent).feature_names)
        model = default_model(sampler, record.history.head, [file.path for file in tree.files])
    gaps = [*record.history.notes, *uncommitted_notes(tree, record.history)] if record else []
    return _Choice(model, measured_for(model, tree, system, record), [*gaps, model_line(model)])


def _named(model: Model, tree: Tree, system: System, record: Record | None, lacking: str) -> _Choice:
    notes = model_notes(model)
    if _history_features(model):
        if record is None:
            _, code_alone = BUNDLED[model.target]
            raise InputError(f"the model needs the git log, and there is {lacking}, or use --model {code_alone}")
        notes = [*record.history.notes, *uncommitted_notes(tree, record.history), *notes]
    return _Choice(model, measured_for(model, tree, system, record), notes)


def _fitted(faults: Faults, level: RankLevel, tree: Tree, system: System) -> _Choice:
    """For faults with no commits, or too few to go back in time. The log may show their fixes, so it is not used."""

    def rows(of: Level, metrics: list[str] | None) -> Table:
        return measured_table(code_rows(system, of, metrics), str(tree.path))

    named = level_of(faults, {each: rows(each, ["SLOC"]) for each in ("file", "class", "module")})
    measured = rows(min(named, level, key=LEVELS.index), None)
    model, notes = fitted_to(measured, faults, faults.target)
    return _Choice(model, measured, notes + model_notes(model))


def _as_an_order(choice: _Choice) -> _Choice:
    """Scores that reports have raised or lowered are no longer probabilities."""
    model = replace(choice.model, probability=False)
    notes = [model_line(model) if note.startswith("Model: ") else note for note in choice.notes]
    return _Choice(model, choice.measured, notes)


def _history_features(model: Model | None) -> list[str]:
    names = model.feature_names if model else []
    return [found for name in names if (found := find([name], HISTORY_CATALOGUE))]


def measured_for(model: Model, tree: Tree, system: System, record: Record | None) -> Table:
    level = model.level or "file"
    rows = code_rows(system, level, ["SLOC", *(find([name], CATALOGUE) or name for name in model.feature_names)])
    if record and (wanted := _history_features(model)):
        rows = with_history(rows, level, tree, system, record, wanted)
    return measured_table(rows, str(tree.path))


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


def _with_totals(rows: pd.DataFrame, key: str, totals: pd.DataFrame) -> pd.DataFrame:
    """The rows keep their own `SLOC`, which counts the lines outside classes too."""
    return rows.drop(columns=["SLOC", "Files", "Classes", "problem"], errors="ignore").assign(
        score=rows[key].map(totals["score"]).fillna(0.0),
        SLOC=rows["SLOC"],
        reasons=rows[key].map(totals["reasons"]).fillna("declares no class or function"),
    )
