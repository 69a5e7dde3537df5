"""Prints the tables of docs/evidence/reviews.md, by replaying real commits through `faultrank diff`.

python -m tools.evidence.reviews CLONES
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from tools.evidence.hazards import FIX_COMMITS
from tools.evidence.page import Section, markdown_table, print_page
from tools.git import git
from tools.projects import JSOUP, LEVELDB, LIBZMQ, ZOOKEEPER
from tools.scoring.cochange_warning import replay_warning
from tools.scoring.replayed_reviews import findings_of, undo_fix
from tools.workspace import Clone, Workspace

CLONES = [ZOOKEEPER, LIBZMQ]
SMALL_CLONES = [Clone("apache/commons-pool", "3c9d9314"), JSOUP.at("46b62086"), LEVELDB]
COMMITS = 200


def replays(workspace: Workspace, clones: Sequence[Clone]) -> dict[Clone, pd.DataFrame]:
    """Returns, for each chosen project, a row for each of its last commits that change production code."""
    return {
        clone: workspace.saved(
            f"reviews/{clone.project}/commits", partial(replay_warning, workspace.path(clone), clone.revision, COMMITS)
        )
        for clone in clones
        if workspace.includes(clone.project)
    }


def warning_table(workspace: Workspace) -> str:
    """Returns how often `diff` warns that a file was left out of a change, and how often it names a withheld file."""
    rows = [
        {
            "Project": clone.project,
            "Commits with a warning": f"{commits['warned'].sum()} of {len(commits)}",
            "Withheld files that it names": f"{commits['named'].sum()} of {commits['withheld'].sum()}",
        }
        for clone, commits in replays(workspace, CLONES).items()
    ]
    return markdown_table(pd.DataFrame(rows))


def findings_table(workspace: Workspace) -> str:
    """Returns how many commits get no finding. The findings themselves are saved, in a file for each commit."""
    rows = []
    for clone, commits in replays(workspace, SMALL_CLONES).items():
        reviews = [
            workspace.saved(f"reviews/{clone.project}/{commit}", partial(findings_of, workspace.path(clone), commit))
            for commit in commits["commit"][::-1]
        ]
        rules = Counter(rule for review in reviews for rule in sorted(set(review["rule"])))
        rows.append(
            {
                "Project": clone.project,
                "Commits with no finding": f"{sum(review.empty for review in reviews)} of {len(reviews)}",
                "Findings": sum(map(len, reviews)),
                "Commits with each rule": ", ".join(f"`{rule}` {count}" for rule, count in rules.most_common()),
            }
        )
    return markdown_table(pd.DataFrame(rows))


def undone_table(workspace: Workspace) -> str:
    """Returns how often `diff` reports the fault when a fix is undone, among the faults that `hazards` caught."""
    rows = []
    for project in filter(workspace.includes, (clone.project for clone in CLONES)):
        # The commits that undo the fixes are made in a clone of our own.
        copy = workspace.work / "undone" / project
        fixes = [fix for fix in FIX_COMMITS if fix.project == project]
        if not copy.exists():
            git(workspace.path(fixes[0]), "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy))
        results = pd.concat(
            workspace.saved(f"reviews/{project}/undone-{fix.revision}", partial(undo_fix, copy, fix.revision))
            for fix in fixes
        )
        counts = {"Caught by `hazards`": results["caught"].sum(), "Reported by `diff`": results["reported"].sum()}
        rows.append({"Project": project, "Fixes": len(fixes), **counts})
    return markdown_table(pd.DataFrame(rows))


SECTIONS: Mapping[str, Section] = {
    "undone": Section(CLONES, undone_table),
    "findings": Section(SMALL_CLONES, findings_table),
    "warning": Section(CLONES, warning_table),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
