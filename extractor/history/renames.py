"""Following each file through its renames."""

from collections import defaultdict
from itertools import count

from extractor.history.commits import Change, Commit, History


def follow_renames(commits: list[Commit]) -> None:
    """Set every `Change.file`, from earlier commits alone."""
    numbers = count()
    # A path keeps its file after a rename, since a branch that began earlier may still change it under that name.
    files: dict[str, int] = {}
    vacated: set[str] = set()
    for commit in commits:
        commit.changes = _with_moves_joined(commit.changes)
        for change in commit.changes:
            is_new = not change.old_path and change.path in vacated
            known = None if is_new else files.get(change.old_path or change.path)
            change.file = next(numbers) if known is None else known
        vacated.update(change.old_path for change in commit.changes if change.old_path not in ("", change.path))
        for change in commit.changes:
            files[change.path] = change.file
            if change.path != change.old_path:
                vacated.discard(change.path)


def numbers_in(other: History, ours: History) -> dict[int, int]:
    """Our `Change.file` as another history's, which may end on a branch that ours never merged."""
    numbers = {(commit.id, change.path): change.file for commit in ours.commits for change in commit.changes}
    return {
        numbers[commit.id, change.path]: change.file
        for commit in other.commits
        for change in commit.changes
        if (commit.id, change.path) in numbers
    }


def _with_moves_joined(changes: list[Change]) -> list[Change]:
    """A name that leaves one folder and appears in another has moved, though git found the texts too unlike."""
    by_name = defaultdict(list)
    for change in changes:
        if not (change.blob and change.old_blob):
            by_name[change.path.rpartition("/")[2]].append(change)
    gone = set()
    for pair in by_name.values():
        if len(pair) == 2 and bool(pair[0].blob) != bool(pair[1].blob):
            old, new = sorted(pair, key=lambda change: change.blob)
            new.old_path, new.old_blob = old.path, old.old_blob
            gone.add(old.path)
    return [change for change in changes if change.path not in gone]
