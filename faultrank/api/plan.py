"""What to read in the time that there is."""

from collections.abc import Sequence
from typing import Unpack

from extractor.coverage.matching import Coverage
from extractor.coverage.reports import read_coverage
from faultrank.api.frames import as_frame
from faultrank.api.options import AnyPath, TreeOptions, several
from faultrank.api.trees import tree_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, open_source
from faultrank.output.plan import plan_frame
from faultrank.ranking.budget import Budget
from faultrank.ranking.plan import Plan, make_plan
from predictor.models.model import ModelSource, load_model
from predictor.tables.table import PLURAL, TableSource
from predictor.targets import TargetName, target_named


@input_errors()
def planning(
    path: AnyPath,
    *,
    budget: str | int = "2d",
    target: TargetName = "any",
    coverage: AnyPath | Sequence[AnyPath] | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    **options: Unpack[TreeOptions],
) -> Plan:
    """The methods to read within a budget of days ("2d"), lines (6000) or code ("20%"), the best worth reading first.

    Each has its `reasons`, what to `check`, how many test files use it, and its share of lines that the `coverage`
    reports show as run. `attrs["share_of_faults"]` is the share of the expected faults that the plan covers.
    """
    room, wanted = Budget.read(budget), target_named(target)
    named = None if model is None else load_model(model)
    if named and named.level != "method":
        raise InputError(f"the model scores {PLURAL[named.level]}, and a plan needs one of methods: drop --model")
    reports = read_coverage(several(coverage))
    with tree_to_rank(path, options, open_source(issues, faults, wanted), wanted, named) as tree:
        ranking = tree.ranked("method", "density")
        tree.snapshot.run.begin("Planning")
        return make_plan(ranking, room, Coverage.of(reports, tree.snapshot))


plan = as_frame("plan", planning, plan_frame)
