"""Prints the tables of docs/evidence/mandelbugs.md.

python -m tools.evidence.mandelbugs CLONES
"""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from tools.evidence.page import Section, markdown_table, print_page
from tools.projects import ACTIVEMQ, JIRA_EXPORTS, ZOOKEEPER
from tools.scoring.backtests import backtest_figures, backtest_with
from tools.scoring.carrozza import run_experiment
from tools.scoring.file_ranking import held_out_scores
from tools.training.features import MANDELBUG_HISTORY, MANDELBUG_MODELS
from tools.training.file_models import fit_file_models, fit_mandelbug_logistic, fit_mandelbug_models
from tools.training.file_samples import FILE_INPUTS, MANDELBUG_INPUTS, file_samples, mandelbug_samples, without_project
from tools.workspace import Clone, Workspace

END_OF_2012 = [ZOOKEEPER.at("28c93eba0"), ACTIVEMQ.at("f0baf856d7")]


def experiment_table(workspace: Workspace) -> str:
    """Returns the results of Carrozza et al.'s experiment on ZooKeeper and ActiveMQ."""
    chosen = [clone for clone in END_OF_2012 if workspace.includes(clone.project)]
    return markdown_table(pd.concat(run_experiment(workspace, clone) for clone in chosen), 2)


def backtest_table(workspace: Workspace) -> str:
    """Returns the backtests of the Mandelbug ranking, with bundled weights that were fitted without the project."""

    def backtest(clone: Clone, level: str) -> pd.DataFrame:
        models = fit_file_models(without_project(file_samples(workspace), clone.project))
        models |= fit_mandelbug_models(without_project(mandelbug_samples(workspace), clone.project))
        export = str(workspace.path(JIRA_EXPORTS[clone.project]))
        return backtest_with(models, workspace, clone, "--issues", export, "--target", "mandelbug", "--level", level)

    tables = {
        f"{clone.project}, {level}s": backtest_figures(
            workspace.saved(
                f"mandelbug-backtests/{clone.project}-{level}-{workspace.selection}", partial(backtest, clone, level)
            )
        )
        for clone in (ZOOKEEPER, ACTIVEMQ)
        if workspace.includes(clone.project)
        for level in ("file", "module")
    }
    return markdown_table(pd.concat(tables, names=["Rows"]).reset_index("Rows"), 2) if tables else "None chosen."


def bundled_models_table(workspace: Workspace) -> str:
    """Returns each project's ROC area for files, with models that were fitted to the other projects."""
    samples = mandelbug_samples(workspace)
    candidates = {"Size": ["SLOC"], "Size and history": ["SLOC", *MANDELBUG_HISTORY]}
    candidates |= {f"`{name}`": features for name, features in MANDELBUG_MODELS.items()}
    counts = pd.DataFrame({"Project": each.project, "Dates": 1, "Faulty files": each.faulty.sum()} for each in samples)
    areas = {
        name: held_out_scores(samples, partial(fit_mandelbug_logistic, features=features))["roc_area"]
        for name, features in candidates.items()
    }
    return markdown_table(counts.groupby("Project").sum().assign(**areas).reset_index())


SECTIONS: Mapping[str, Section] = {
    "experiment": Section([*END_OF_2012, ZOOKEEPER, ACTIVEMQ, *JIRA_EXPORTS.values()], experiment_table),
    "backtests": Section([*FILE_INPUTS, *MANDELBUG_INPUTS], backtest_table),
    "models": Section(MANDELBUG_INPUTS, bundled_models_table),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
