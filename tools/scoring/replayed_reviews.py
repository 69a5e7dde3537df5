"""Replays real commits through `faultrank diff`, in this process: as they were made, or backwards."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pandas as pd

import faultrank
from extractor.history.commits import Commit, History
from extractor.history.fixes.recognition import classify_commits
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import with_history
from faultrank.api.diff import review_changes
from faultrank.api.options import snapshot_of
from faultrank.api.tree_ranking import TreeToRank
from faultrank.output.findings import describe_finding
from faultrank.review.baseline import baseline_without_methods, build_baseline
from faultrank.review.branches import MergeBase
from faultrank.review.review import Review
from faultrank.review.reviewing import build_review
from predictor.models.model import load_model
from predictor.targets import ANY
from tools.git import git
from tools.scoring.caught_hazards import Findings, check_fix

MODEL = "method"  # a named model is not adapted to the project, which would take another snapshot for each commit
_IDENTITY = "-c", "user.name=replay", "-c", "user.email=replay@example.org"


class Replay:
    """Reviews commits of one history, each against its parent, as `diff --model method` does.

    It costs less than `diff`, because the log is read once, and a commit is measured once if its child comes next.
    """

    def __init__(self, history: History, stack: ExitStack) -> None:
        self._copies = stack.enter_context(ExitStack())
        classify_commits(history)
        self._history, self._model = history, load_model(MODEL)
        self._main_line = {revision.id: revision for revision in history.revisions}
        self._last: Snapshot | None = None

    def findings(self, commit: Commit) -> pd.DataFrame:
        """Returns a row for each finding in the review of a commit."""
        return findings_of(self.review(commit))

    def review(self, commit: Commit) -> Review:
        """Returns the review of a commit, which uses only the history of its ancestors."""
        parent, source = commit.parents[0], str(self._history.folder)
        with self._copies.pop_all() as earlier:  # the last commit's copy is deleted after this review
            last = self._last
            base = self._with_ancestors(last if last and last.tree.commit == parent else self._open(earlier, parent))
            self._last = head = self._open(self._copies, commit.id)
            until = base.required_history.head.date
            tree = TreeToRank(source, base, None, ANY, self._model, until)
            head.code.measured(head.binding)  # in every language, as the next review needs
            if tree.has_methods:
                baseline = build_baseline(base, tree.choice("method"), head)
            else:
                baseline = baseline_without_methods(base, self._model)
            merge_base = MergeBase(parent, parent, self._history.prefix, is_release=False)
            return build_review(source, head, merge_base, baseline, "method", [], lambda: base)

    def _open(self, stack: ExitStack, commit: str) -> Snapshot:
        return stack.enter_context(snapshot_of(self._history.folder, {"rev": commit, "jobs": 1}, may_be_empty=True))

    def _with_ancestors(self, snapshot: Snapshot) -> Snapshot:
        if revision := self._main_line.get(snapshot.tree.commit or ""):
            return replace(snapshot, history=self._history.at(revision))
        return with_history(snapshot)


def findings_of(review: Review) -> pd.DataFrame:
    """Returns a row for each finding of a review."""
    rows = [(each.entity.file, each.shown_line, each.rule.name, describe_finding(each)) for each in review.findings]
    return pd.DataFrame(rows, columns=["file", "line", "rule", "message"])


def undo_fix(clone: Path, fix: str) -> pd.DataFrame:
    """Returns a row that says whether `hazards` caught a fix's fault, and whether `diff` reports its return.

    It is reported if a new hazard has a file and a rule whose count fell with the fix. This adds commits to `clone`.
    """
    sides: list[Findings] = []

    def find(tree: Path) -> Findings:
        found = faultrank.hazards(tree, all=True, jobs=1)
        sides.append(Counter(zip(found["file"], found["rule"], strict=True)))
        return sides[-1]

    def commit_tree(revision: str, *parents: str) -> str:
        return git(clone, *_IDENTITY, "commit-tree", f"{revision}^{{tree}}", *parents, "-m", "Replay").strip()

    caught, reported = check_fix(clone, fix, find).caught, False
    if caught:
        fixed = commit_tree(fix)  # with no ancestors, as hazards need no history
        review = review_changes(clone, fixed, rev=commit_tree(f"{fix}^", "-p", fixed), model=MODEL, jobs=1)
        before, after = sides
        reported = any((each.entity.file, each.rule.name) in before - after for each in review.hazards.new)
    return pd.DataFrame([{"caught": caught, "reported": reported}])
