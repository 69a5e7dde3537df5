"""Measures and labels the methods of the training snapshots: the method models' data."""

from functools import partial
from typing import NamedTuple

import pandas as pd

from extractor.history.entity_history import HORIZON_YEARS
from extractor.snapshot.opening import with_history
from extractor.snapshot.tables import binding_for, metrics_table
from faultrank.api.options import snapshot_of
from faultrank.labels.sources import fault_log
from predictor.tables.table import Table, measured_table
from predictor.targets import ANY, MANDELBUG
from tools.git import source_blobs
from tools.labels.fixed_lines import fixed_lines, mandelbug_commits
from tools.projects import TRAINING_SNAPSHOTS, LabelledCommit
from tools.training.features import METHOD_BOUND_CODE, METHOD_CODE, METHOD_CONSTRUCTS, METHOD_HISTORY
from tools.workspace import Workspace

METHOD_INPUTS = [snapshot.clone for snapshot in TRAINING_SNAPSHOTS]


class MethodSample(NamedTuple):
    """The metrics of a snapshot's methods, with the faults that the next year's fixes found in them."""

    name: str
    project: str
    methods: Table  # all of them, since a metric is standardised over its whole tree
    faults: pd.DataFrame  # a row for each method that counts, indexed by its position; a column for each target


def method_samples(workspace: Workspace, *, mandelbugs: bool = False) -> list[MethodSample]:
    """Returns the chosen projects' samples, measuring and labelling those that are not saved yet."""
    chosen = [each for each in TRAINING_SNAPSHOTS if workspace.includes(each.clone.project)]
    return [_sample(workspace, each, mandelbugs) for each in chosen]


def faults_per_method(methods: pd.DataFrame, fixed: pd.DataFrame) -> pd.DataFrame:
    """Returns each method's share of all faults and of the Mandelbugs.

    A fault is split evenly among its lines, and a line belongs to the innermost method that holds it.
    """
    shares = fixed.assign(share=1 / fixed.groupby("fault")["line"].transform("size")).reset_index(names="fixed_line")
    spans = methods[["file", "line", "end_line"]].rename(columns={"line": "first_line"}).reset_index(names="method")
    holders = shares.merge(spans, on="file").query("first_line <= line <= end_line")
    holders = holders.assign(length=holders["end_line"] - holders["first_line"])
    owners = holders.sort_values("length", ascending=False, kind="stable").drop_duplicates("fixed_line", keep="last")
    faults = pd.DataFrame({ANY.name: owners["share"], MANDELBUG.name: owners["share"] * owners["is_mandelbug"]})
    return faults.groupby(owners["method"]).sum().reindex(methods.index, fill_value=0)


def _sample(workspace: Workspace, snapshot: LabelledCommit, mandelbugs: bool) -> MethodSample:
    folder = f"method-samples/{snapshot.name}"
    name, metrics = ("bound-methods", METHOD_BOUND_CODE + METHOD_CONSTRUCTS) if mandelbugs else ("methods", METHOD_CODE)
    methods = workspace.saved(
        f"{folder}/{name}", partial(_measure_methods, workspace, snapshot, metrics + METHOD_HISTORY)
    )
    fixed = workspace.saved(f"{folder}/fixed-lines", partial(_typed_fixed_lines, workspace, snapshot))
    files = source_blobs(workspace.path(snapshot.clone), snapshot.clone.revision, snapshot.paths)
    faults = faults_per_method(methods[methods["file"].isin(list(files))], fixed)
    return MethodSample(snapshot.name, snapshot.clone.project, measured_table(methods, snapshot.name), faults)


def _measure_methods(workspace: Workspace, snapshot: LabelledCommit, metrics: list[str]) -> pd.DataFrame:
    with snapshot_of(workspace.path(snapshot.clone), {"rev": snapshot.clone.revision}) as tree:
        tree = with_history(tree, HORIZON_YEARS).with_binding(binding_for(metrics))
        return metrics_table(tree, "method", metrics, fault_log(tree).real_faults, free_functions=True)


def _typed_fixed_lines(workspace: Workspace, snapshot: LabelledCommit) -> pd.DataFrame:
    fixed = fixed_lines(workspace, snapshot)
    mandelbugs = mandelbug_commits(workspace.path(snapshot.clone), fixed["fault"])
    # With the prefix, an id such as 1234567e89 is read back as text and not as a number.
    return fixed.assign(fault="commit " + fixed["fault"], is_mandelbug=fixed["fault"].isin(mandelbugs))
