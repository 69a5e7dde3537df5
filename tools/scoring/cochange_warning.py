"""Replay a repository's latest commits through `diff`: `python -m tools.scoring.cochange_warning CLONE`.

The warning of a left-out file needs only the log, so it is tried on every commit. A whole review measures two trees, so
it is made for an evenly spaced sample.
"""

import argparse
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from extractor.discovery.roles import role_of
from extractor.history.co_change import companions_of, missing_companions
from extractor.history.commits import Commit, History
from extractor.history.entity_history import HORIZON_YEARS
from extractor.snapshot.opening import with_history
from faultrank.api.diff import review_changes
from faultrank.api.options import snapshot_of
from faultrank.learning.windows import WINDOW_YEARS
from faultrank.output.review.comment import as_comment


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.scoring.cochange_warning", description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--reviews", type=int, default=0, metavar="N", help="how many of them to review whole")
    parser.add_argument("--model", help="as for diff; a bundled one spares learning from each commit's past")
    parser.add_argument("--comments", type=Path, metavar="FOLDER", help="write each review's comment here")
    options = parser.parse_args()
    with snapshot_of(options.clone, {"rev": options.rev}) as snapshot:
        history = with_history(snapshot, HORIZON_YEARS + max(WINDOW_YEARS)).required_history
        unmeasured = {file.path for file in snapshot.tree.left_out}
    paths = {change.path for commit in history.commits for change in commit.changes}
    measured = {path for path in paths - unmeasured if role_of(path) == "production"}
    commits = [each for each in history.commits if each.parents and _edited(each, measured)][-options.commits :]
    print(f"{len(commits)} commits up to {history.head.id[:9]}, from {commits[0].date} to {commits[-1].date}")
    _try_warning(history, commits, measured)
    if count := min(options.reviews, len(commits)):
        sample = [commits[at * len(commits) // count] for at in range(count)]
        _review(options.clone, sample, options.model, options.comments)


def _edited(commit: Commit, measured: set[str]) -> set[str]:
    return {change.path for change in commit.changes if change.changes_code and change.path in measured}


def _try_warning(history: History, commits: list[Commit], measured: set[str]) -> None:
    """Each file that a commit edited together with others is withheld in turn."""
    fired = withheld = named = 0
    for commit in commits:
        earlier = _before(history, commit)
        present = {change.file: change for each in earlier.commits for change in each.changes}.values()
        companions = companions_of(earlier, [each.path for each in present if each.blob and each.path in measured])
        edited = _edited(commit, measured)
        touched = {path for change in commit.changes for path in (change.path, change.old_path)}
        fired += bool(missing_companions(companions, edited, touched))
        for path in edited & {change.path for change in commit.edits} if len(edited) > 1 else ():
            if not commit.excluded_because:
                withheld += 1
                named += any(
                    each.path == path for each in missing_companions(companions, edited - {path}, touched - {path})
                )
    print(f"The warning fired on {fired} of the commits as they were made ({fired / len(commits):.1%}).")
    print(f"It named {named} of {withheld} withheld files ({named / (withheld or 1):.1%}).", flush=True)


def _before(history: History, commit: Commit) -> History:
    """Of its ancestors alone, also where it was made on a branch."""

    def ancestors() -> Iterator[Commit]:
        wanted = set(commit.parents)
        for each in reversed(history.log):
            if each.id in wanted:
                wanted.update(each.parents)
                yield each

    return replace(history, log=list(ancestors())[::-1])


def _review(clone: Path, commits: list[Commit], model: str | None, folder: Path | None) -> None:
    counts, kinds = [], Counter[str]()
    for commit in commits:
        review = review_changes(clone, commit.parents[0][:9], rev=commit.id, model=model)
        counts.append(len(review.findings))
        kinds.update({finding.rule.name for finding in review.findings})
        print(f"{commit.id[:9]} {len(review.rows):4} rows {counts[-1]:3} findings  {commit.subject[:60]}", flush=True)
        if folder:
            folder.mkdir(exist_ok=True)
            (folder / f"{commit.id[:9]}.md").write_text(as_comment(review), encoding="utf-8")
    few = sum(count <= 5 for count in counts)
    print(f"Findings in {len(counts)} comments: median {statistics.median(counts):g}, most {max(counts)}.")
    print(f"{counts.count(0)} have none, and {few} at most five. Comments with each kind: {dict(kinds.most_common())}")


if __name__ == "__main__":
    main()
