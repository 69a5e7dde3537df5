"""Replays real commits through `faultrank diff`, in this process: as they were made, or backwards."""

from collections import Counter
from pathlib import Path

import pandas as pd

import faultrank
from faultrank.api.diff import review_changes
from faultrank.output.findings import describe_finding
from faultrank.review.review import Review
from tools.git import git
from tools.scoring.caught_hazards import Findings, check_fix

_IDENTITY = "-c", "user.name=replay", "-c", "user.email=replay@example.org"


def findings_of(clone: Path, commit: str) -> pd.DataFrame:
    """Returns a row for each finding in the review of one commit."""
    rows = [
        (each.entity.file, each.shown_line, each.rule.name, describe_finding(each))
        for each in _review(clone, commit).findings
    ]
    return pd.DataFrame(rows, columns=["file", "line", "rule", "message"])


def undo_fix(clone: Path, fix: str) -> pd.DataFrame:
    """Returns a row that says whether `hazards` caught a fix's fault, and whether `diff` reports its return.

    It is reported if a new hazard has a file and a rule whose count fell with the fix. This adds a commit to `clone`.
    """
    sides: list[Findings] = []

    def find(tree: Path) -> Findings:
        found = faultrank.hazards(tree, all=True, jobs=1)
        sides.append(Counter(zip(found["file"], found["rule"], strict=True)))
        return sides[-1]

    caught, reported = check_fix(clone, fix, find).caught, False
    if caught:
        undone = git(clone, *_IDENTITY, "commit-tree", f"{fix}^^{{tree}}", "-p", fix, "-m", "Undo").strip()
        before, after = sides
        reported = any(
            (each.entity.file, each.rule.name) in before - after for each in _review(clone, undone).hazards.new
        )
    return pd.DataFrame([{"caught": caught, "reported": reported}])


def _review(clone: Path, commit: str) -> Review:
    return review_changes(clone, f"{commit}^", rev=commit, model="method", jobs=1)
