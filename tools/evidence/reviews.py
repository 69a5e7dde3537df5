"""Prints the tables of docs/evidence/reviews.md, by replaying real commits through `faultrank diff`.

python -m tools.evidence.reviews CLONES
"""

import json
import subprocess
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

from tools.command import FAULTRANK
from tools.evidence.page import Section, markdown_table, print_page
from tools.projects import LIBZMQ, ZOOKEEPER
from tools.scoring.cochange_warning import replay_warning
from tools.workspace import Clone, Workspace

CLONES = [ZOOKEEPER, LIBZMQ]
COMMITS, REVIEWS = 200, 10  # a whole review measures two trees, so only an evenly spaced sample gets one


def replays(workspace: Workspace) -> dict[Clone, pd.DataFrame]:
    """Returns, for each chosen project, a row for each of its last commits that change production code."""
    return {
        clone: workspace.saved(
            f"reviews/{clone.project}/commits", partial(replay_warning, workspace.path(clone), clone.revision, COMMITS)
        )
        for clone in CLONES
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
        for clone, commits in replays(workspace).items()
    ]
    return markdown_table(pd.DataFrame(rows))


def findings_of(clone: Path, commit: str) -> pd.DataFrame:
    """Returns the rule of each finding in the review of one commit."""
    with TemporaryDirectory() as folder:
        sarif = Path(folder, "review.sarif")
        options = ["--rev", commit, "--since", f"{commit}^", "--model", "method", "-o", str(sarif)]
        subprocess.run([*FAULTRANK, "diff", str(clone), *options], stdout=subprocess.DEVNULL, check=True)
        results = json.loads(sarif.read_bytes())["runs"][0]["results"]
    return pd.DataFrame({"rule": [result["ruleId"] for result in results]})


def findings_table(workspace: Workspace) -> str:
    """Returns how many findings the review of a commit has."""
    rows = []
    for clone, commits in replays(workspace).items():
        sample = commits["commit"].iloc[[number * len(commits) // REVIEWS for number in range(REVIEWS)]]
        reviews = [
            workspace.saved(f"reviews/{clone.project}/{commit}", partial(findings_of, workspace.path(clone), commit))
            for commit in sample
        ]
        counts = [len(review) for review in reviews]
        rules = Counter(rule for review in reviews for rule in sorted(set(review["rule"])))
        rows.append(
            {
                "Project": clone.project,
                "Median findings": f"{median(counts):g}",
                "Most findings": max(counts),
                "Reviews with none": counts.count(0),
                "Reviews with each rule": ", ".join(f"`{rule}` {count}" for rule, count in rules.most_common()),
            }
        )
    return markdown_table(pd.DataFrame(rows))


SECTIONS: Mapping[str, Section] = {
    "warning": Section(CLONES, warning_table),
    "findings": Section(CLONES, findings_table),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
