"""Ranking a source tree, or a table of metrics, from the riskiest row down."""

from pathlib import Path
from typing import Unpack

import pandas as pd
from msgspec.structs import replace

from faultrank.api.frames import as_frame
from faultrank.api.options import RankLevel, TreeOptions, check_choice
from faultrank.api.trees import tree_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, is_given, open_source
from faultrank.learning.choice import model_for_table
from faultrank.output.listing import ranking_frame
from faultrank.ranking.changes import branching_point, with_changes
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.scoring import rank_table
from predictor.models.model import Model, ModelSource, load_model
from predictor.ranking.order import Order
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.table import LEVELS, PLURAL, SOURCE_SUFFIX, TableSource, read_table
from predictor.targets import TargetName, target_named


@input_errors()
def ranking(
    source: TableSource,
    *,
    level: RankLevel | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: TargetName = "any",
    order: Order = "risk",
    changed_since: str | None = None,
    **options: Unpack[TreeOptions],
) -> Ranking:
    """Rank a tree's files, or a table's own rows, with a `score` and `reasons` for each.

    By default a tree is ranked by a bundled model, adapted to its git history where that has enough fixes. `model` is a
    bundled model's name or a file from `train`. With `faults` and no model, one is fitted to those faults.
    With `issues`, a tracker's export, the faults are its reports. `target="mandelbug"` ranks for Mandelbugs alone.
    `changed_since` keeps the rows of files that a branch has changed, with their ranks in the whole tree.
    """
    check_choice(level or "file", RankLevel)
    check_choice(order, Order)
    wanted, named = target_named(target), None if model is None else load_model(model)
    if isinstance(source, pd.DataFrame) or _is_table(Path(source)):
        _refuse_tree_options(options, changed_since, issues)
        known = None if faults is None else read_fault_list(faults, wanted)
        return rank_table(model_for_table(read_table(source), known, wanted, named), level, wanted, order)

    level = level or "file"
    base = (
        None
        if changed_since is None
        else branching_point(Path(source), changed_since, options.get("rev"), "--changed-since")
    )
    origin, named = open_source(issues, faults, wanted), named and _at_level(named, level)
    with tree_to_rank(source, options, origin, wanted, named) as tree:
        result = tree.ranked(level, order)
        return with_changes(result, tree.snapshot, base) if base else result


rank = as_frame("rank", ranking, ranking_frame)


def _is_table(path: Path) -> bool:
    return path.exists() and not path.is_dir() and not SOURCE_SUFFIX.search(path.name)


def _refuse_tree_options(options: TreeOptions, changed_since: str | None, issues: Exports | None) -> None:
    if unusable := options.keys() - {"progress", "jobs", "cache"} or (changed_since and {"changed_since"}):
        raise InputError(f"--{min(unusable).replace('_', '-')} applies to a source tree, not to a table")
    if is_given(issues):
        raise InputError("--issues needs a source tree: join it with `faultrank faults`, and give that as --faults")


def _at_level(model: Model, level: RankLevel) -> Model:
    if model.scaling == "relative" and level == "class" and model.level != "method":
        return replace(model, level="class")  # it compares rows with each other, so their kind matters little
    if LEVELS.index(model.level or "file") > LEVELS.index(level):
        raise InputError(f"the model scores {PLURAL[model.level or 'file']}: use --level {model.level or 'file'}")
    if model.level == "method" and level == "class":
        raise InputError("the model scores methods, which add up to files and modules: use --level method")
    return model
