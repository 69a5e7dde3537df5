"""`faultrank.diff`: lists what a branch or a release changed, in the order in which to review it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Unpack

from extractor.coverage.reports import read_coverage
from extractor.snapshot.comparing import open_to_compare
from extractor.snapshot.opening import caching_cpp_meanwhile
from faultrank.api.frames import as_frame
from faultrank.api.options import AnyPath, TreeOptions, as_strings, check_choice, snapshot_of
from faultrank.api.tree_ranking import snapshot_to_rank
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, open_source
from faultrank.output.review.table import review_frame
from faultrank.review.baseline import Baseline, baseline_without_methods, build_baseline, cached_baseline
from faultrank.review.branches import find_merge_base
from faultrank.review.moved_folders import wider_folder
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
    """Lists the methods that changed since the tree branched from `since`, in review order.

    Each has its `lines_changed`, its `findings`, and its `score` and `score_before`. Both scores come from one model
    and the history before the change. Comments and spacing do not count, and moved or renamed code comes last. Files
    and modules are sorted from the largest rise in score to the largest fall, with the `methods` that cause it.

    `attrs["new_hazards"]` and `attrs["removed_hazards"]` list the hazards that the change brought in and removed.
    """
    check_choice(level, DiffLevel)
    named = None if model is None else load_model(model)
    if named and named.level != "method":
        raise InputError(
            f"the model scores {PLURAL[named.level]}, and diff needs a model of methods: leave out --model"
        )
    reports, fault_source = read_coverage(as_strings(coverage)), open_source(issues, faults)
    source, given = Path(path), options
    # If the branch renamed or removed the folder, a folder above it is opened, with everything else excluded.
    if wider := wider_folder(source, since, options.get("rev")):
        source, options = wider.path, {**options, "exclude": wider.exclusions(as_strings(options.get("exclude")))}
    with snapshot_of(source, options, may_be_empty=True) as head, ExitStack() as stack:
        base = find_merge_base(source, since, options.get("rev"), "diff")
        open_base = cache(lambda: stack.enter_context(open_to_compare(head, source, base.commit)))

        def measure_base() -> Baseline:
            # Fitting to commit messages would take a third revision, and does not rank methods any better.
            may_fit, at_base = fault_source is not None, TreeOptions(rev=base.commit)
            tree = snapshot_to_rank(source, open_base(), at_base, fault_source, ANY, named, may_fit=may_fit)
            if not tree.has_methods:
                return baseline_without_methods(tree.snapshot, named)
            with caching_cpp_meanwhile(head):  # scoring keeps only one core busy
                return build_baseline(tree.snapshot, tree.choice("method"), head)

        baseline = cached_baseline(head, source, base, named, measure_base) if fault_source is None else measure_base()
        if not (head.tree.files or baseline.inventory.outlines):
            with snapshot_of(path, given):  # this raises the usual error, which says why there is no source
                pass
        review = build_review(str(source), head, base, baseline, level, reports, open_base)
        places = wider.places if wider else [source.name] if source.is_file() else []
        return replace(review, omissions=review.omissions.within(places)) if places else review


diff = as_frame("diff", review_changes, review_frame)
