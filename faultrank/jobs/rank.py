"""Ranking a source tree, or a table of metrics, from the riskiest row down."""

from pathlib import Path
from typing import Unpack, get_args

import pandas as pd

from faultrank.errors import InputError, input_errors
from faultrank.jobs.changes import branching_point, with_changes
from faultrank.jobs.classify import Exports
from faultrank.jobs.rank_table import rank_table
from faultrank.jobs.rank_tree import rank_tree
from faultrank.jobs.trees import TreeOptions
from faultrank.jobs.typed_record import export_for
from predictor.models.model import ModelSource, load_model
from predictor.ranking.ranking import Order, Ranking, RankLevel
from predictor.tables.fault_lists import Target, read_faults
from predictor.tables.table import SOURCE_SUFFIX, TableSource


@input_errors()
def ranking(
    source: TableSource,
    *,
    level: RankLevel | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: Target = "any",
    order: Order = "risk",
    changed_since: str | None = None,
    **options: Unpack[TreeOptions],
) -> Ranking:
    """What `rank` returns, with the model and the rankings at the other levels. For a tree it is a `TreeRanking`."""
    for given, choices in (
        (level or "file", get_args(RankLevel)),
        (order, get_args(Order)),
        (target, get_args(Target)),
    ):
        if given not in choices:
            raise InputError(f"{given!r} is not one of {', '.join(choices)}")
    chosen = None if model is None else load_model(model)
    if isinstance(source, pd.DataFrame) or _is_table(Path(source)):
        if unusable := options.keys() - {"progress", "jobs", "cache"} or (changed_since and {"changed_since"}):
            raise InputError(f"--{min(unusable).replace('_', '-')} applies to a source tree, not to a table")
        if issues:
            raise InputError("--issues needs a source tree: join it with `faultrank faults`, and give that as --faults")
        known = None if faults is None else read_faults(faults, target)
        return rank_table(source, level, chosen, known, target, order)
    base = None if changed_since is None else branching_point(Path(source), changed_since, options.get("rev"))
    result = rank_tree(source, level or "file", chosen, faults, target, order, options, export_for(issues, faults))
    return with_changes(result, base) if base else result


def rank(
    source: TableSource,
    *,
    level: RankLevel | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: Target = "any",
    order: Order = "risk",
    changed_since: str | None = None,
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """Rank a tree's files, or a table's own rows, with a `score` and `reasons` for each.

    By default a tree is ranked by a bundled model, adapted to its git history where that has enough fixes. `model` is a
    bundled model's name or a file from `train`. With `faults` and no model, one is fitted to those faults.
    With `issues`, a tracker's export, the faults are its reports. `target="mandelbug"` ranks for Mandelbugs alone.
    `changed_since` keeps the rows of files that a branch has changed, with their ranks in the whole tree.
    """
    return ranking(
        source,
        level=level,
        model=model,
        faults=faults,
        issues=issues,
        target=target,
        order=order,
        changed_since=changed_since,
        **options,
    ).frame()


def _is_table(path: Path) -> bool:
    return path.exists() and not path.is_dir() and not SOURCE_SUFFIX.search(path.name)
