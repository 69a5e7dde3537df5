"""`faultrank.rank`: ranks a source tree or a table of metrics, the most fault-prone row first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

import pandas as pd
from msgspec.structs import replace

from extractor.coverage.matching import Coverage
from extractor.coverage.reports import read_coverage
from extractor.levels import Level
from faultrank.api.frames import as_frame
from faultrank.api.open_result import OpenResult, closing_tree
from faultrank.api.options import AnyPath, TreeOptions, as_strings, check_choice
from faultrank.api.tree_ranking import tree_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, has_exports, open_source
from faultrank.learning.choice import model_for_table
from faultrank.output.listing import ranking_frame
from faultrank.planning.budget import DEFAULT_BUDGET, Budget
from faultrank.ranking.changed_files import mark_changed_files
from faultrank.ranking.coverage import with_coverage
from faultrank.ranking.explaining import with_reasons
from faultrank.ranking.hazards import with_hazards
from faultrank.ranking.ranking import Ranking
from faultrank.ranking.scoring import rank_table
from faultrank.report_data.gathering import gather_report_data, table_report_data
from faultrank.review.branches import changes_on_branch, find_merge_base
from predictor.models.model import Model, ModelSource, load_model
from predictor.ranking.order import Order
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.table import LEVELS, PLURAL, SOURCE_SUFFIX, TableSource, read_table
from predictor.targets import MANDELBUG, TargetName, target_named


@contextmanager
def open_ranking(
    source: TableSource,
    *,
    level: Level | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: TargetName = "any",
    order: Order = "risk",
    changed_since: str | None = None,
    coverage: AnyPath | Sequence[AnyPath] | None = None,
    for_report: bool = False,
    **options: Unpack[TreeOptions],
) -> Iterator[OpenResult[Ranking]]:
    """Ranks a tree's files, or a table's rows, with a `score` and `reasons` for each.

    By default a tree is ranked by a bundled model, which is fitted to the git history if that has enough fixes. `model`
    is a bundled model's name or a file from `train`. With `faults` and no model, a model is fitted to those faults.
    With `issues`, a tracker's export, the faults are its reports. `target="mandelbug"` ranks for Mandelbugs alone.

    `changed_since` keeps only the files that a branch has changed, with their ranks in the whole tree. `coverage` names
    test coverage reports, and adds the share of each row's lines that the tests run.
    """
    with input_errors():
        check_choice(level or "file", Level)
        check_choice(order, Order)
        wanted, named, budget = (
            target_named(target),
            None if model is None else load_model(model),
            Budget.read(DEFAULT_BUDGET),
        )
        if isinstance(source, pd.DataFrame) or _is_table(Path(source)):
            _refuse_tree_options(options, issues, changed_since=changed_since, coverage=coverage)
            known = None if faults is None else read_fault_list(faults, wanted)
            result = rank_table(model_for_table(read_table(source), known, wanted, named), level, wanted, order)
            yield OpenResult(result, lambda: table_report_data(result, budget))
            return

        level, rev, reports = level or "file", options.get("rev"), read_coverage(as_strings(coverage))
        base = None if changed_since is None else find_merge_base(Path(source), changed_since, rev, "--changed-since")
        fault_source, named = open_source(issues, faults, wanted), named and _at_level(named, level)
        with tree_to_rank(source, options, fault_source, wanted, named, level, needs_hazards=for_report) as tree:
            ranked = tree.ranked(level, order)
            ranked = with_hazards(ranked) if ranked.target is MANDELBUG else ranked
            ranked = with_coverage(ranked, Coverage.of(reports, ranked.snapshot)) if reports else ranked
            if base:
                ranked = mark_changed_files(ranked, changes_on_branch(ranked.snapshot, base), base.since, base.commit)
            yield OpenResult(
                ranked, lambda: gather_report_data(ranked, tree.for_plan(), budget, Coverage.of(reports, tree.snapshot))
            )


ranking = closing_tree(open_ranking, finish=with_reasons)
rank = as_frame("rank", ranking, ranking_frame)


def _is_table(path: Path) -> bool:
    return path.exists() and not path.is_dir() and not SOURCE_SUFFIX.search(path.name)


def _refuse_tree_options(options: TreeOptions, issues: Exports | None, **others: object) -> None:
    if unusable := options.keys() - {"progress", "jobs", "cache"} | {name for name in others if others[name]}:
        raise InputError(f"--{min(unusable).replace('_', '-')} applies to a source tree, not to a table")
    if has_exports(issues):
        raise InputError(
            "--issues needs a source tree, not a table: run `faultrank faults --issues` on the repository, and "
            "give its output as --faults"
        )


def _at_level(model: Model, level: Level) -> Model:
    if model.scaling == "relative" and level == "class" and model.level != "method":
        return replace(model, level="class")  # it compares rows with each other, so it can also rank classes
    if LEVELS.index(model.level or "file") > LEVELS.index(level):
        raise InputError(f"the model scores {PLURAL[model.level or 'file']}: use --level {model.level or 'file'}")
    if model.level == "method" and level == "class":
        raise InputError(
            "the model scores methods, which add up to files and modules but not to classes: use --level method"
        )
    return model
