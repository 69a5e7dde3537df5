"""Limits the rows that a ranking lists to the files that a branch changed, for `rank --changed-since`."""

from dataclasses import replace

from extractor.diffing.differences import Differences
from faultrank.ranking.ranking import ChangedFiles
from faultrank.ranking.tree_ranking import TreeRanking


def mark_changed_files(ranking: TreeRanking, differences: Differences, since: str, commit: str) -> TreeRanking:
    """Returns the ranking set to list only the files that a git branch changed.

    Ranks and scores stay as they are. `commit` is where the branch left the revision `since`.
    """
    tree, system = ranking.snapshot.tree, ranking.snapshot.system
    paths = {differences.renamed.get(path, path) for each in differences.changed for path in each.files}
    paths |= differences.not_compared.keys()
    files = [file for file in tree.files if file.path in paths]
    left_out = sum(file.path in differences.code_changed for file in tree.left_out)
    note = f"Changed since {since} (from {commit[:10]}): {len(files):,} of {len(tree.files):,} ranked files"
    note += f", and {left_out:,} that the ranking leaves out." if left_out else "."
    # Notes on a language that the branch did not touch are of no use to its reviewer.
    languages = {file.language for file in files}
    unrelated = [each for language, notes in system.notes_of.items() if language not in languages for each in notes]
    measuring = [each for each in ranking.notes.measuring if each not in unrelated]
    notes = ranking.notes._replace(measuring=measuring, scores=[*ranking.notes.scores, note])
    changed = ChangedFiles(since, frozenset(file.path for file in files), frozenset(file.module for file in files))
    return replace(ranking, notes=notes, changed=changed)
