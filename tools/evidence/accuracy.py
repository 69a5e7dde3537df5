"""Prints the tables of docs/evidence/accuracy.md.

python -m tools.evidence.accuracy CLONES
"""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import pandas as pd

import faultrank
from predictor.targets import ANY
from tools.evidence.page import Section, markdown_table, print_page
from tools.projects import ACTIVEMQ, JIRA_EXPORTS, LIBZMQ, ROCKSDB, ZOOKEEPER
from tools.scoring import fault_types, fix_recognition, next_release, noise
from tools.scoring.backtests import backtest_figures, backtest_with
from tools.scoring.file_ranking import held_out_scores
from tools.training.features import FILE_MODELS
from tools.training.file_models import fit_file_models, fit_logistic
from tools.training.file_samples import FILE_INPUTS, file_samples, without_project
from tools.workspace import Clone, DataFile, Input, Workspace

BACKTESTED = [ROCKSDB, LIBZMQ, ZOOKEEPER]
WITH_JIRA = [ZOOKEEPER, ACTIVEMQ]
MESSAGES = DataFile(
    "reports/commit-messages.csv",
    "the 1,151 labelled messages of the GitHub repository evidencebp/commit-classification, "
    "with the columns commit, message and is_fix",
)
RELEASE_TABLES = {
    name: DataFile(folder, f"a folder of the tables of {name}, named PROJECT-VERSION.csv, from awsm-research/Rnalytica")
    for name, folder in (("Yatish et al.", "releases"), ("PROMISE", "tables/promise"))
}


def ranking_tables(workspace: Workspace) -> str:
    """Returns how well files are ranked: first against a tracker's faults, and then against fix commits."""
    samples = file_samples(workspace)
    size, code, history = (
        partial(fit_logistic, features=features)
        for features in (["SLOC"], FILE_MODELS[ANY.without_history], FILE_MODELS[ANY.with_history])
    )
    by_size, by_default = held_out_scores(samples, size), held_out_scores(samples, history, adapt=True)
    columns = {
        "Size": by_size["roc_area"],
        "`code`": held_out_scores(samples, code)["roc_area"],
        "`history`": held_out_scores(samples, history)["roc_area"],
        "Default": by_default["roc_area"],
        "First 20, by size": by_size["first_20"],
        "By default": by_default["first_20"],
    }
    dates, tables = Counter(sample.project for sample in samples), []
    for is_release, labels in ((True, "faults from a tracker"), (False, "fix commits")):
        if projects := sorted({sample.project for sample in samples if sample.is_release == is_release}):
            rows = pd.DataFrame(columns).loc[projects].rename(lambda project: f"{project} ({dates[project]})")
            rows.loc["Mean"] = rows.mean()
            percentages = {name: rows[name].map("{:.0%}".format) for name in list(columns)[-2:]}
            tables.append(f"Against {labels}:\n\n{markdown_table(rows.assign(**percentages).reset_index())}")
    return "\n\n".join(tables)


def backtest_table(workspace: Workspace) -> str:
    """Returns the backtests of three projects, each with bundled weights that were fitted without it."""

    def backtest(clone: Clone) -> pd.DataFrame:
        return backtest_with(fit_file_models(without_project(file_samples(workspace), clone.project)), workspace, clone)

    tables = {
        clone.project: backtest_figures(
            workspace.saved(f"backtests/{clone.project}-{workspace.selection}", partial(backtest, clone))
        )
        for clone in BACKTESTED
        if workspace.includes(clone.project)
    }
    return markdown_table(pd.concat(tables, names=["Project"]).reset_index("Project"), 2) if tables else "None chosen."


def fix_recognition_table(workspace: Workspace) -> str:
    """Returns the precision and recall with which fix commits are recognised."""
    tables = [fix_recognition.score_messages(workspace.path(MESSAGES))]
    for clone in (each for each in WITH_JIRA if workspace.includes(each.project)):
        export = workspace.path(JIRA_EXPORTS[clone.project])
        score = partial(fix_recognition.score_project, workspace.path(clone), clone.revision, export)
        tables.append(workspace.saved(f"fix-recognition/{clone.project}", score))
    return markdown_table(pd.concat(tables))


def joined_reports(workspace: Workspace) -> str:
    """Returns the summary of `faults --issues` for each project, which says how many reports a commit names."""

    def notes(clone: Clone) -> pd.DataFrame:
        export = workspace.path(JIRA_EXPORTS[clone.project])
        faults = faultrank.faults(workspace.path(clone), rev=clone.revision, issues=export)
        return pd.DataFrame({"note": faults.attrs["notes"]})

    return "\n".join(
        f"- {clone.project}: {note}"
        for clone in WITH_JIRA
        if workspace.includes(clone.project)
        for note in workspace.saved(f"joined-reports/{clone.project}", partial(notes, clone))["note"]
    )


def next_release_table(workspace: Workspace) -> str:
    """Returns each algorithm's mean ROC area when it is trained on one release and ranks the next."""
    means, notes = {}, []
    for name, folder in RELEASE_TABLES.items():
        areas = workspace.saved(f"next-release/{folder.name}", partial(next_release.roc_areas, workspace.path(folder)))
        means[f"{name}, {len(areas)} pairs"] = areas.mean()
        ahead = (areas[next_release.DEFAULT] > areas[next_release.SIZE]).sum()
        notes.append(f"{name}: the default is ahead of size in {ahead} pairs.")
    table = pd.DataFrame(means).sort_values(next(iter(means)), ascending=False).reset_index(names="Algorithm")
    return "\n".join([markdown_table(table), "", *notes])


_JIRA_INPUTS: list[Input] = [*WITH_JIRA, *JIRA_EXPORTS.values()]
SECTIONS: Mapping[str, Section] = {
    "ranking": Section(FILE_INPUTS, ranking_tables),
    "backtests": Section([*FILE_INPUTS, *BACKTESTED], backtest_table),
    "fixes": Section([MESSAGES, *_JIRA_INPUTS], fix_recognition_table),
    "joining": Section(_JIRA_INPUTS, joined_reports),
    "types": Section(fault_types.INPUTS, lambda workspace: markdown_table(fault_types.held_out_scores(workspace))),
    "next-release": Section(list(RELEASE_TABLES.values()), next_release_table),
    "noise": Section([], lambda workspace: markdown_table(workspace.saved("noise", noise.count_winners))),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
