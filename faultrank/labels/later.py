"""The one way to label an earlier snapshot: with the faults that were fixed in its code afterwards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from extractor.entities import Entity
from extractor.history.commits import Commit, Fault, History
from extractor.history.entity_history import Fix
from extractor.history.renames import numbers_in
from extractor.history.tracing import changes_in
from extractor.snapshot import Snapshot


def fault_counts(fixes: Mapping[Entity, list[Fix]], entities: Sequence[Entity]) -> list[int]:
    """`fixes` are from `Snapshot.fixes`, of faults whose files are numbered as in that snapshot."""
    return [len(fixes.get(each, ())) for each in entities]


def module_counts(then: History, modules: Mapping[str, str], faults: Sequence[Fault]) -> Counter[str]:
    """A fault counts once for a module, however many of its files the fix changed. `modules` is by path."""
    paths = then.paths(modules)
    changed = ({modules[path] for path, _, _ in changes_in(paths, fault.commits)} for fault in faults)
    return Counter(module for own in changed for module in own)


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
