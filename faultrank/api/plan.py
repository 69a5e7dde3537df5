"""`faultrank.plan`: chooses the methods to read within a review budget."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Unpack

from extractor.coverage.counting_tests import scan_tests_in_background
from extractor.coverage.matching import Coverage
from extractor.coverage.reports import read_coverage
from faultrank.api.frames import as_frame
from faultrank.api.open_result import OpenResult, closing_tree
from faultrank.api.options import AnyPath, TreeOptions, as_strings
from faultrank.api.tree_ranking import tree_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, open_source
from faultrank.output.plan import plan_frame
from faultrank.planning.budget import DEFAULT_BUDGET, Budget
from faultrank.planning.plan import Plan, make_plan
from faultrank.planning.plan_file import read_plan
from faultrank.planning.scope import Changes, scope_of
from faultrank.ranking.coverage import with_coverage
from faultrank.ranking.hazards import with_hazards
from faultrank.report_data.data import ReportData
from faultrank.report_data.gathering import gather_report_data
from faultrank.review.branches import changes_on_branch, find_merge_base
from predictor.models.model import ModelSource, load_model
from predictor.tables.table import PLURAL, TableSource
from predictor.targets import MANDELBUG, TargetName, target_named


@contextmanager
def open_plan(
    path: AnyPath,
    *,
    budget: str | int = DEFAULT_BUDGET,
    since: str | None = None,
    reviewed: AnyPath | Sequence[AnyPath] | None = None,
    split: int | None = None,
    target: TargetName = "any",
    coverage: AnyPath | Sequence[AnyPath] | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    for_report: bool = False,
    **options: Unpack[TreeOptions],
) -> Iterator[OpenResult[Plan]]:
    """Lists the methods to read within a budget, those with the most risk per line first.

    The budget is in days ("2d"), lines (6000) or a share of the code ("20%"). Each method has its `reasons`, what to
    `check`, how many test files use it, and the share of its lines that the `coverage` reports show as run.
    `attrs["share_of_faults"]` is the share of the expected faults that the plan covers.

    `since` plans only the methods that were added or edited since that revision. `reviewed` names earlier Markdown
    plans, whose ticked methods are left out until their code changes; `attrs["share_read"]` is their share of the
    expected faults. `split` adds the column `part`, which divides the files among that many people.
    """
    with input_errors():
        room, wanted = Budget.read(budget), target_named(target)
        named = None if model is None else load_model(model)
        if named and named.level != "method":
            raise InputError(
                f"the model scores {PLURAL[named.level]}, and a plan needs a model of methods: leave out --model"
            )
        if split is not None and not (isinstance(split, Integral) and split >= 1):
            raise InputError(f"split must be a number of people, and not {split!r}")
        reports = read_coverage(as_strings(coverage))
        earlier = [read_plan(Path(name), name) for name in dict.fromkeys(as_strings(reviewed))]
        base = None if since is None else find_merge_base(Path(path), since, options.get("rev"), "--since")
        fault_source = open_source(issues, faults, wanted)
        with (
            tree_to_rank(path, options, fault_source, wanted, named, needs_hazards=for_report) as tree,
            scan_tests_in_background(tree.snapshot) as scans,
        ):
            methods = tree.ranked("method", "density")
            methods = with_hazards(methods) if for_report or methods.target is MANDELBUG else methods
            changes = Changes(base.since, changes_on_branch(methods.snapshot, base)) if base else None
            tree.snapshot.run.begin("Planning")
            scope = scope_of(methods, earlier, changes)
            covered = Coverage.of(reports, methods.snapshot)
            made = make_plan(methods, scope, room, split, covered, scans())

            def details() -> ReportData:
                files = tree.ranked("file")
                return gather_report_data(
                    with_coverage(files, covered) if reports else files, methods, room, covered, made
                )

            yield OpenResult(made, details)


plan = as_frame("plan", closing_tree(open_plan), plan_frame)
