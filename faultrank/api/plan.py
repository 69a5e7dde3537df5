"""What to read in the time that there is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack

from extractor.coverage.matching import Coverage
from extractor.coverage.reports import read_coverage
from extractor.coverage.tests import scanning_tests
from faultrank.api.frames import as_frame
from faultrank.api.opened import Opened, result_of
from faultrank.api.options import AnyPath, TreeOptions, several
from faultrank.api.trees import tree_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, open_source
from faultrank.output.plan import plan_frame
from faultrank.planning.budget import DEFAULT_BUDGET, Budget
from faultrank.planning.plan import Plan, make_plan
from faultrank.ranking.coverage import with_coverage
from faultrank.report_data.gathering import ReportData, gather_report_data
from predictor.models.model import ModelSource, load_model
from predictor.tables.table import PLURAL, TableSource
from predictor.targets import TargetName, target_named


@contextmanager
def open_plan(
    path: AnyPath,
    *,
    budget: str | int = DEFAULT_BUDGET,
    target: TargetName = "any",
    coverage: AnyPath | Sequence[AnyPath] | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    **options: Unpack[TreeOptions],
) -> Iterator[Opened[Plan]]:
    """The methods to read within a budget of days ("2d"), lines (6000) or code ("20%"), the best worth reading first.

    Each has its `reasons`, what to `check`, how many test files use it, and its share of lines that the `coverage`
    reports show as run. `attrs["share_of_faults"]` is the share of the expected faults that the plan covers.
    """
    with input_errors():
        room, wanted = Budget.read(budget), target_named(target)
        named = None if model is None else load_model(model)
        if named and named.level != "method":
            raise InputError(f"the model scores {PLURAL[named.level]}, and a plan needs one of methods: drop --model")
        reports = read_coverage(several(coverage))
        with (
            tree_to_rank(path, options, open_source(issues, faults, wanted), wanted, named) as tree,
            scanning_tests(tree.snapshot) as scans,
        ):
            methods = tree.ranked("method", "density")
            tree.snapshot.run.begin("Planning")
            covered = Coverage.of(reports, tree.snapshot)

            def details() -> ReportData:
                files = tree.ranked("file")
                return gather_report_data(with_coverage(files, covered) if reports else files, methods, room, covered)

            yield Opened(make_plan(methods, room, covered, scans()), details)


planning = result_of(open_plan)
plan = as_frame("plan", planning, plan_frame)
