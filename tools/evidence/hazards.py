"""Prints the tables of docs/evidence/hazards.md.

    python -m tools.evidence.hazards CLONES

The table `others` runs `pmd` and `cppcheck`, which must be installed.
"""

import shutil
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tools.evidence.page import Section, markdown_table, print_page
from tools.evidence.plan import shares_table
from tools.projects import DATA, JIRA_EXPORTS, TEST_SNAPSHOTS
from tools.scoring.caught_hazards import check_fix, write_fix
from tools.scoring.mandelbug_plan import HAZARD_ORDERS
from tools.scoring.other_checkers import CHECKERS, findings_under
from tools.workspace import Clone, Workspace

# Both lists were chosen by the commits' subjects. The first has three model-labelled columns, which no score uses.
FIXES = pd.read_csv(DATA / "hazard_fixes.csv", dtype=str)
UNSEEN_FIXES = pd.read_csv(DATA / "unseen_hazard_fixes.csv", dtype=str)
_FIXES_AT_ONCE = 2


def caught_table(fixes: pd.DataFrame, workspace: Workspace) -> str:
    """Returns the fixes that `hazards` caught in all, for each language, and for each kind of fault."""

    def outcome(fix: Clone) -> pd.DataFrame:
        name = f"hazards/{fix.project}/{fix.revision}"
        return workspace.saved(name, lambda: pd.DataFrame([check_fix(workspace.path(fix), fix.revision)]))

    chosen = _chosen(fixes, workspace)
    with ThreadPoolExecutor(_FIXES_AT_ONCE) as pool:
        results = pd.concat(pool.map(outcome, _commits(chosen))).set_axis(chosen.index).join(chosen)
    groups = {str(name): group for column in ("language", "kind") for name, group in results.groupby(column)}
    return _totals({"all": results} | groups)


def other_checkers_table(workspace: Workspace) -> str:
    """Returns the fixes that PMD caught in Java and that cppcheck caught in C++, on both lists."""

    def outcomes(fixes: pd.DataFrame, language: str) -> pd.DataFrame:
        name, run = CHECKERS[language]
        if not shutil.which(name.lower()):
            sys.exit(f"{name} is not installed. conda-forge has it.")
        with TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            written = [write_fix(workspace.path(fix), fix.revision, root / fix.revision) for fix in _commits(fixes)]
            find = partial(findings_under, run(root))
        return pd.DataFrame(fix.outcome(find) for fix in written)

    return _totals(
        {
            f"{CHECKERS[str(language)][0]}, {name}": workspace.saved(
                f"other-checkers/{name}-{language}-{workspace.selection}", partial(outcomes, group, str(language))
            )
            for name, fixes in (("known", FIXES), ("unseen", UNSEEN_FIXES))
            for language, group in _chosen(fixes, workspace).groupby("language")
        }
    )


def labels_table(_: Workspace) -> str:
    """Returns how many of the model-labelled findings were right, for each project and for each rule."""
    labels = pd.read_csv(DATA / "hazard_labels.csv")
    groups = [("all", labels), *labels.groupby("project"), *labels.groupby("rule")]
    rows = [
        {"Findings": name} | {verdict: (group["verdict"] == verdict).sum() for verdict in ("defect", "change", "wrong")}
        for name, group in groups
    ]
    return markdown_table(pd.DataFrame(rows))


def _commits(fixes: pd.DataFrame) -> list[Clone]:
    return [Clone(repository, commit) for repository, commit in zip(fixes["repo"], fixes["commit"], strict=True)]


def _chosen(fixes: pd.DataFrame, workspace: Workspace) -> pd.DataFrame:
    return fixes[[workspace.includes(fix.project) for fix in _commits(fixes)]]


def _totals(groups: Mapping[str, pd.DataFrame]) -> str:
    rows = [
        {
            "Fixes": name,
            "Caught": f"{group['caught'].sum()} of {len(group)}",
            "A rule rose": group["rose"].sum(),
            "Findings per 1,000 lines": f"{1000 * group['findings'].sum() / group['lines'].sum():.1f}",
        }
        for name, group in groups.items()
    ]
    return markdown_table(pd.DataFrame(rows))


FIX_COMMITS = _commits(FIXES)
SECTIONS: Mapping[str, Section] = {
    "caught": Section(FIX_COMMITS, partial(caught_table, FIXES)),
    "unseen": Section(_commits(UNSEEN_FIXES), partial(caught_table, UNSEEN_FIXES)),
    "others": Section([*FIX_COMMITS, *_commits(UNSEEN_FIXES)], other_checkers_table),
    "labels": Section([], labels_table),
    "plan": Section(
        [*(snapshot.clone for snapshot in TEST_SNAPSHOTS), *JIRA_EXPORTS.values()],
        partial(shares_table, orders=HAZARD_ORDERS, mandelbugs=True),
    ),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
