"""Scores changed methods with the baseline's model and scaling, using no history after the merge base."""

from collections.abc import Mapping, Sequence
from posixpath import dirname

import numpy as np
import pandas as pd

from extractor.diffing.difference import Difference
from extractor.diffing.differences import Differences
from extractor.metrics import CATALOGUE
from extractor.metrics.tables import method_table
from extractor.snapshot import Snapshot
from extractor.snapshot.comparing import in_languages_of
from faultrank.learning.choice import feature_names
from faultrank.review.baseline import Baseline
from predictor.models.scoring import score
from predictor.tables.cells import Floats
from predictor.tables.table import measured_table

_PEERS = 201  # how many methods of similar size are averaged


def score_changed_methods(head: Snapshot, baseline: Baseline, differences: Differences) -> list[float | None]:
    """Returns a score for each difference, or None where it is not in a method that still exists.

    A method's code is measured as it is now. An edited method keeps the history that it had. A new one gets the history
    of its file and folder, and otherwise what is typical for its size. A moved or renamed method keeps its score.
    """
    rows = {
        at: each.after.method.row for at, each in enumerate(differences.changed) if each.after and each.after.method
    }
    if not rows:
        return [None] * len(differences.changed)
    names, paths = feature_names(baseline.model), differences.outlines.keys()
    measured = method_table(in_languages_of(head, paths).system, paths, ["SLOC", *names]).iloc[list(rows.values())]
    own = measured.reindex(columns=names).to_numpy(dtype=float)
    known = _earlier_values(baseline, names, [differences.changed[at] for at in rows], differences.renamed)
    values = np.where(np.isnan(own), known, own)
    if len(baseline.scores):
        values = np.where(np.isnan(values), _typical_values(baseline, measured["SLOC"].to_numpy()), values)
    table = measured_table(pd.DataFrame(values, columns=baseline.model.feature_names), str(head.tree.path))
    scores = dict(zip(rows, score(baseline.model, table).scores.tolist(), strict=True))
    for at, each in enumerate(differences.changed):
        if each.is_same_code and each.before and each.before.method:
            scores[at] = float(baseline.scores[each.before.method.row])
    return [scores.get(at) for at in range(len(differences.changed))]


def _earlier_values(
    baseline: Baseline, names: Sequence[str], changed: Sequence[Difference], renamed: Mapping[str, str]
) -> Floats:
    """Returns each method's features at the merge base. A new method gets those of its file or folder, or NaN."""
    outlines = baseline.inventory.outlines
    in_file = {renamed.get(path, path): each.rows[0] for path, each in outlines.items() if each.rows}
    in_folder = {dirname(path): each.rows[0] for path, each in outlines.items() if each.rows}
    metrics = [CATALOGUE.get(name) for name in names]
    of_file = [bool(metric and metric.of_file) for metric in metrics]
    of_folder = [bool(metric and metric.mean_over == "folder") for metric in metrics]
    values = np.full((len(changed), len(names)), np.nan)
    for own, each in zip(values, changed, strict=True):
        if each.before and each.before.method:
            own[:] = baseline.values[each.before.method.row]
        elif (row := in_file.get(each.entity.file)) is not None:
            own[of_file] = baseline.values[row, of_file]
        elif (row := in_folder.get(dirname(each.entity.file))) is not None:
            own[of_folder] = baseline.values[row, of_folder]
    return values


def _typical_values(baseline: Baseline, lines: Floats) -> Floats:
    """Returns the typical features of methods of these sizes.

    Zeros would not do: they would score new code as if it had been free of faults for years.
    """
    order = np.argsort(baseline.lines, kind="stable")
    logs = pd.DataFrame(np.arcsinh(baseline.values[order]))
    peers = min(_PEERS, len(order) // 10 + 1)
    usual = logs.rolling(peers, center=True, min_periods=1).mean().groupby(baseline.lines[order]).mean()
    return np.asarray(np.sinh(np.column_stack([np.interp(lines, usual.index, usual[each]) for each in usual])))
