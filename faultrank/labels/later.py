"""The one way to label an earlier snapshot: with the faults that were fixed in its code afterwards."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from extractor.entities import Level
from extractor.history.commits import Commit, Fault, History
from extractor.history.renames import numbers_in
from extractor.snapshot import Snapshot


def fault_counts(then: Snapshot, level: Level, faults: Sequence[Fault], *, free_functions: bool = False) -> list[int]:
    """For each row of `then.table(level)`, which is not of modules. The faults' files are numbered as in `then`."""
    fixes = then.fixes(level, faults)
    return [len(fixes.get(each, ())) for each in then.entities(level, free_functions=free_functions)]


def module_counts(then: Snapshot, faults: Sequence[Fault]) -> dict[str, int]:
    """A fault counts once for a module, however many of its files the fix changed."""
    ids: dict[str, set[str]] = defaultdict(set)
    for file, fixes in then.fixes("file", faults).items():
        assert file.parent
        ids[file.parent.name].update(fix.fault.id for fix in fixes)
    return {module: len(own) for module, own in ids.items()}


def files_kept(then: Snapshot, history: History) -> dict[int, int]:
    """For the files of `then`, their `Change.file` there by that in `history`. Either may have commits of its own."""
    had = then.required_history.paths(then.paths)
    kept = {ours: theirs for ours, theirs in numbers_in(then.required_history, history).items() if theirs in had}
    # A file that a backport added shares no commit with its original, only the path.
    unmatched = had.keys() - kept.values()
    return {history.files[had[theirs]]: theirs for theirs in unmatched if had[theirs] in history.files} | kept


def renumbered(faults: Sequence[Fault], numbers: Mapping[int, int]) -> list[Fault]:
    """With only their changes to these files."""

    def part(commit: Commit) -> Commit:
        changes = [structs.replace(each, file=numbers[each.file]) for each in commit.changes if each.file in numbers]
        return structs.replace(commit, changes=changes)

    return [replace(fault, commits=tuple(map(part, fault.commits))) for fault in faults]
