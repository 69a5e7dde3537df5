"""Repeats Carrozza et al.'s experiment: do their 17 metrics improve on the traditional metrics, and on size?"""

from functools import partial

import pandas as pd

import faultrank
from extractor.levels import Level
from extractor.metrics import concurrency
from faultrank.api.compare import comparison
from predictor.comparison.folds import FOLDS, SIZE_ALONE, Task
from predictor.comparison.study import Comparison
from predictor.evaluation.significance import corrected_p
from tools.projects import JIRA_EXPORTS
from tools.workspace import Clone, Workspace

LAST_DAY = "2018-12-31"  # the Jira lists end here
# faultrank's own concurrency metrics, which the paper did not have.
ADDITIONS = [metric.name for metric in concurrency.FAMILY.metrics if metric.source.startswith("faultrank")]
MEASURES: dict[Task, list[str]] = {"binary": ["F", "AUC"], "regression": ["pearson", "top20"]}
LEVELS: list[Level] = ["module", "file"]


def _summary(result: Comparison, project: str, measure: str) -> dict[str, str]:
    """Compares each metric set's best candidate, as the paper does. The best of many flatters both beside size."""
    folds = result.folds[measure]
    traditional, extended = (
        max((values for each, values in folds.items() if each.metric_set == name), key=lambda values: values.mean())
        for name in ("traditional", "extended")
    )
    size, data = folds[SIZE_ALONE], result.data
    return {
        "Rows with a Mandelbug": f"{project}, {data.faulty.sum()} of {len(data.faults):,} {data.unit}",
        "Measure": measure,
        "Size": f"{size.mean():.3f}",
        "Traditional": f"{traditional.mean():.3f}",
        "With the 17": f"{extended.mean():.3f}",
        "p over traditional": f"{corrected_p(extended - traditional, FOLDS):.2f}",
        "p over size": f"{corrected_p(extended - size, FOLDS):.2f}",
    }


def run_experiment(workspace: Workspace, start: Clone) -> pd.DataFrame:
    """Measures a project at one commit, labels it with the Mandelbugs fixed until LAST_DAY, and compares models."""
    clone, export = workspace.path(start), workspace.path(JIRA_EXPORTS[start.project])
    folder = f"carrozza/{start.project}"

    def metrics(level: Level) -> pd.DataFrame:
        return faultrank.metrics(clone, level=level, rev=start.revision).drop(columns=ADDITIONS)

    def compare(level: Level, task: Task) -> pd.DataFrame:
        table, faults = (workspace.work / folder / f"{name}.csv" for name in (level, "faults"))
        result = comparison(table, task=task, faults=faults, target="mandelbug")
        return pd.DataFrame(_summary(result, start.project, measure) for measure in MEASURES[task])

    workspace.saved(
        f"{folder}/faults", partial(faultrank.faults, clone, issues=export, since=start.revision, until=LAST_DAY)
    )
    tables = []
    for level in LEVELS:
        workspace.saved(f"{folder}/{level}", partial(metrics, level))
        tables += [workspace.saved(f"{folder}/{level}-{task}", partial(compare, level, task)) for task in MEASURES]
    return pd.concat(tables)
