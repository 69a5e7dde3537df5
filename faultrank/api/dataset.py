"""`faultrank.dataset`: a repository's metrics at one revision, with the faults that were fixed since."""

from contextlib import ExitStack
from typing import Unpack

import pandas as pd

from extractor.discovery.commit_copy import resolve_commit
from extractor.levels import Level
from extractor.snapshot.opening import open_revision, with_history
from faultrank.api.options import AnyPath, TreeOptions, check_choice, snapshot_of
from faultrank.errors import input_errors
from faultrank.labels.sources import Exports, fault_log, open_source
from faultrank.labels.time_range import RevisionOrDate, revision_of
from faultrank.learning.dataset import labelled_revision
from predictor.tables.table import TableSource
from predictor.targets import TargetName, target_named


@input_errors()
def dataset(
    path: AnyPath,
    *,
    until: RevisionOrDate | None = None,
    level: Level = "file",
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: TargetName = "any",
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """Returns the code and history metrics of each file at `rev`, and in `faults` the number fixed in it afterwards.

    Without `rev`, it measures the revision that `rank` learns from. Fixes count up to `until`, a revision or a date.
    With `issues` (a tracker's export) or `faults` (a reviewed list), they count only for the time that it covers.
    """
    check_choice(level, Level)
    wanted, rev = target_named(target), options.get("rev")
    fault_source = open_source(issues, faults, wanted)
    with ExitStack() as stack:
        snapshot = with_history(stack.enter_context(snapshot_of(path, options | {"rev": None})))
        history = snapshot.required_history
        commit = resolve_commit(history.folder, rev) if rev else None
        end = revision_of(history, until)
        if end and all(each.id != end for each in history.log):  # on another branch, whose fixes are then the faults
            snapshot = stack.enter_context(open_revision(snapshot, end, count_lines=True))
        labelled = labelled_revision(snapshot, fault_log(snapshot, fault_source, wanted), level, commit, until)
    first, last = labelled.days or (None, None)
    labelled.rows.attrs.update(notes=labelled.notes, rev=labelled.revision.id, first_day=first, last_day=last)
    return labelled.rows
