"""Ranking a table of metrics, ours or another tool's."""

from pathlib import PurePosixPath

import pandas as pd
from msgspec.structs import replace

from faultrank.errors import InputError
from faultrank.jobs.tables import definitions_of, labels_for, model_notes
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, load_model
from predictor.models.scoring import missing_features
from predictor.ranking.ranking import Order, Ranking, RankLevel, added_up, in_order, scored_rows, track_record
from predictor.tables.datasets import has_label, labelled
from predictor.tables.fault_lists import Faults, Target
from predictor.tables.table import PLURAL, Level, Table, TableSource, read_table

_BUNDLED = {"any": ("history", "el-emam", "code"), "mandelbug": ("mandelbug", "mandelbug-code")}


def rank_table(
    source: TableSource,
    level: RankLevel | None,
    model: Model | None,
    faults: Faults | None,
    target: Target,
    order: Order,
) -> Ranking:
    table = read_table(source)
    notes = list(table.notes)
    if model is None and (faults or has_label(table)):
        model, notes = fitted_to(table, faults, target)
        faults = None
    model = model or _default_model(table, target)
    rows = scored_rows(model, table, labels_for(table))
    notes += model_notes(model) + (track_record(rows, table, faults) if faults else [])
    tables = {table.level: rows} | _higher_levels(rows, table)
    if level and level not in tables:
        raise InputError(
            f"{table.source} has {PLURAL[table.level]}, which do not add up to {PLURAL[level]}: drop --level"
        )
    ordered = {name: in_order(each, order) for name, each in tables.items()}
    return Ranking(table.source, level or table.level, ordered, model, order, notes)


def fitted_to(table: Table, faults: Faults | None, target: Target) -> tuple[Model, list[str]]:
    """A model of the table's own faults, and the notes on what it learned from."""
    from predictor.training import fit  # scikit-learn takes a second to import, which a plain ranking is spared

    data = labelled(table, faults, target=target)
    caveat = "The model saw these rows' faults, so this ranking is no test of it: `faultrank compare` is."
    return fit([data], definitions_version=definitions_of(table)), [*data.notes, caveat]


def _default_model(table: Table, target: Target) -> Model:
    """The best bundled model whose metrics the table has, or else size."""
    for model in map(load_model, _BUNDLED[target]):
        if model.scaling == "relative":  # it goes by standing within the table, which any level has
            model = replace(model, level=table.level)
        if table.level in (model.level, None) and not missing_features(model, table):
            return model
    if target == "any" and (size := table.size_column()):
        return _by_size(size, table.level)
    raise InputError(
        f"no bundled model fits the columns of {table.source}: give --model with a file from `faultrank train`, "
        "give --faults, or rank the source tree"
    )


def _by_size(size: str, level: Level | None) -> Model:
    return Model(
        algorithm="size",
        description="size alone, since the table lacks the metrics of every bundled model",
        level=level,
        training=[],
        scaling="relative",
        features=[Feature(size)],
        estimator=Linear(0, [1]),
    )


def _higher_levels(rows: pd.DataFrame, table: Table) -> dict[Level | None, pd.DataFrame]:
    """Files from classes and modules from files, as far as the table names them."""
    level, files, modules = table.level, table.names("file"), table.names("module")
    if level is None or level == "module":
        return {}
    names = table.names(level)
    assert names is not None
    tables: dict[Level | None, pd.DataFrame] = {}
    if modules is None and files is not None:
        modules = files.map(lambda file: str(PurePosixPath(file.replace("\\", "/")).parent))
    if modules is not None and files is not None and level != "file":
        rows = added_up(rows, level, files, names).rename_axis("file").reset_index()
        rows.insert(0, "module", rows["file"].map(modules.groupby(files).first()))
        tables["file"], level, names, modules = rows, "file", rows["file"], rows["module"]
    if modules is None and level == "class":
        modules = names.str.replace(r"(^|\.|::)[A-Z].*$", "", regex=True).replace("", ".")  # the package
    if modules is not None:
        tables["module"] = added_up(rows, level, modules, names).rename_axis("module").reset_index()
    return tables
