"""Prints the tables of docs/evidence/reviews.md, by replaying real commits through `faultrank diff`.

python -m tools.evidence.reviews CLONES
"""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial

import pandas as pd

from tools.evidence.hazards import FIX_COMMITS
from tools.evidence.page import Section, markdown_table, print_page
from tools.git import git
from tools.projects import JEROMQ, LIBZMQ, MUDUO, PAHO, ZOOKEEPER
from tools.scoring.cochange_warning import replay_warning
from tools.scoring.replayed_reviews import Replay, undo_fix
from tools.scoring.source_commits import last_source_commits
from tools.workspace import Clone, Workspace, write_table

CLONES = [ZOOKEEPER, LIBZMQ]
REVIEWED_CLONES = [JEROMQ, PAHO, MUDUO, ZOOKEEPER]
COMMITS = 200
_COLUMNS = ["project", "commit", "file", "line", "rule", "message"]


def warning_table(workspace: Workspace) -> str:
    """Returns how often `diff` warns that a file was left out of a change, and how often it names a withheld file."""
    rows = []
    for clone in (each for each in CLONES if workspace.includes(each.project)):
        replay = partial(replay_warning, workspace.path(clone), clone.revision, COMMITS)
        commits = workspace.saved(f"reviews/{clone.project}/warnings", replay)
        rows.append(
            {
                "Project": clone.project,
                "Commits with a warning": f"{commits['warned'].sum()} of {len(commits)}",
                "Withheld files that it names": f"{commits['named'].sum()} of {commits['withheld'].sum()}",
            }
        )
    return markdown_table(pd.DataFrame(rows))


def findings_table(workspace: Workspace) -> str:
    """Returns how many commits get no finding, and lists every finding in reviews/findings.csv of the work folder."""
    rows, listed = [], []
    for clone in (each for each in REVIEWED_CLONES if workspace.includes(each.project)):
        reviews = _findings_by_commit(workspace, clone)
        listed += reviews
        write_table(pd.concat(listed)[_COLUMNS], workspace.work / "reviews" / "findings.csv")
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


def _findings_by_commit(workspace: Workspace, clone: Clone) -> list[pd.DataFrame]:
    history, _, commits = last_source_commits(workspace.path(clone), clone.revision, COMMITS)
    with ExitStack() as stack:
        replay = Replay(history, stack)
        return [
            workspace.saved(f"reviews/{clone.project}/{commit.id}", partial(replay.findings, commit)).assign(
                project=clone.project, commit=commit.id
            )
            for commit in commits
        ]


def undone_table(workspace: Workspace) -> str:
    """Returns how often `diff` reports the fault when a fix is undone, among the faults that `hazards` caught."""
    rows = []
    for project in filter(workspace.includes, (clone.project for clone in CLONES)):
        # The commits that undo the fixes are made in a clone of our own.
        copy = workspace.work / "undone" / project
        fixes = [fix for fix in FIX_COMMITS if fix.project == project]
        if not copy.exists():
            git(workspace.path(fixes[0]), "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy))
        # In the order of their dates, so that each tree finds most of its files in the cache.
        dated = git(copy, "rev-list", "--no-walk", *(fix.revision for fix in fixes)).split()
        results = pd.concat(
            workspace.saved(f"reviews/{project}/undone-{fix}", partial(undo_fix, copy, fix)) for fix in dated
        )
        counts = {"Caught by `hazards`": results["caught"].sum(), "Reported by `diff`": results["reported"].sum()}
        rows.append({"Project": project, "Fixes": len(results), **counts})
    return markdown_table(pd.DataFrame(rows))


SECTIONS: Mapping[str, Section] = {
    "undone": Section(CLONES, undone_table),
    "findings": Section(REVIEWED_CLONES, findings_table),
    "warning": Section(CLONES, warning_table),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
