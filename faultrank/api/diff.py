"""`faultrank.diff`: lists what a branch or a release changed, in the order in which to review it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from extractor.coverage.reports import read_coverage
from faultrank.api.frames import as_frame
from faultrank.api.options import AnyPath, TreeOptions, as_strings, check_choice, snapshot_of
from faultrank.api.tree_ranking import tree_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, open_source
from faultrank.output.review.table import review_frame
from faultrank.review.baseline import Baseline, build_baseline, cached_baseline
from faultrank.review.branches import find_merge_base
from faultrank.review.review import DiffLevel, Review
from faultrank.review.reviewing import build_review
from predictor.models.model import ModelSource, load_model
from predictor.tables.table import PLURAL, TableSource
from predictor.targets import ANY


@input_errors()
def review_changes(
    path: AnyPath,
    since: str,
    *,
    level: DiffLevel = "method",
    coverage: AnyPath | Sequence[AnyPath] | None = None,
    model: ModelSource | None = None,
    faults: TableSource | None = None,
    issues: Exports | None = None,
    **options: Unpack[TreeOptions],
) -> Review:
    """Lists the methods that were added, edited or removed since the tree branched from `since`, in review order.

    Each has its `lines_changed`, its `findings`, and its `score` and `score_before`. Both scores come from one model
    and the history before the change. Comments, spacing and moved code do not count as changes. Files and modules are
    sorted from the largest rise in score to the largest fall, with the `methods` that cause it.
    """
    check_choice(level, DiffLevel)
    named = None if model is None else load_model(model)
    if named and named.level != "method":
        raise InputError(
            f"the model scores {PLURAL[named.level]}, and diff needs a model of methods: leave out --model"
        )
    reports, fault_source = read_coverage(as_strings(coverage)), open_source(issues, faults)
    with snapshot_of(path, options) as head:
        base, settings = find_merge_base(Path(path), since, options.get("rev"), "diff"), head.tree.settings
        earlier: TreeOptions = {**options, "rev": base.commit, "all": settings.all, "exclude": settings.exclude}

        def measure_base() -> Baseline:
            with tree_to_rank(path, earlier, fault_source, ANY, named) as tree:
                return build_baseline(tree.snapshot, tree.choice("method"), head)

        baseline = (
            cached_baseline(head, Path(path), base, named, measure_base) if fault_source is None else measure_base()
        )
        return build_review(str(path), head, base, baseline, level, reports)


diff = as_frame("diff", review_changes, review_frame)
