"""Matches the rows of this run to the record's entries, even after commits are rewritten or code is moved."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.record import Record, RecordEntry
from faultrank.labels.rewritten_commits import commit_fingerprint, find_replacements
from predictor.trackers.report import id_key

Key = Callable[[RecordEntry], Hashable]  # None matches nothing
Test = Callable[[RecordEntry], bool]


@dataclass(frozen=True)
class Matches:
    """The rows of this run, sorted by whether the fault list ever had them: matched, new or doubtful."""

    rows: dict[int, int]  # by an entry's index, the position of its row in this run
    new: list[int]  # the rows that surely were never written, the oldest first
    doubtful: list[int]  # the rows that may be a deleted or edited one under a new name


def follow_commits(record: Record, found: FoundRows) -> dict[str, str]:
    """Maps each commit id in `record`, a fault list's log of rows, to its current id, which a rebase or amend changes.

    A commit that this history lacks is left out. Newly found replacements are also stored in `record`.
    """
    present, lost = {}, {}
    for first, versions in record.commits.items():
        here = [found.commits[each.id] for each in versions if each.id in found.commits]
        if counted := [commit for commit in here if commit.excluded_because != "copy"]:
            present[first] = counted[0].id
        else:
            lost[first] = versions
    if found.history and lost:
        listed = set(present.values())
        others = [commit for commit in found.history.commits if commit.id not in listed]
        replaced = find_replacements(found.history, [each for versions in lost.values() for each in versions], others)
        for first, versions in lost.items():
            if name := next((replaced[each.id] for each in versions if each.id in replaced), None):
                present[first] = name
                versions.append(commit_fingerprint(found.commits[name]))
    return present


def match_rows(entries: Sequence[RecordEntry], found: FoundRows, replaceable: Collection[int]) -> Matches:
    """Matches the rows that were written to a fault list earlier (`entries`) to the rows that this run found.

    The strictest keys are tried first.

    `entries` must have the current ids of their commits. `replaceable` are the entries whose rows no person has
    changed.
    """
    pairs: dict[int, int] = {}
    free, doubtful = dict.fromkeys(found.oldest_first), set()

    def pair(key: Key, is_exact: bool = False, only: Test = lambda _: True, only_new: Test = lambda _: True) -> None:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index, entry in enumerate(entries):
            if index not in pairs and only(entry) and key(entry) is not None:
                groups[entry.fault, key(entry)][0].append(index)
        for position in free:
            entry = found.entries[position]
            if only_new(entry):
                groups[entry.fault, key(entry)][1].append(position)
        for old, new in groups.values():
            if is_exact or len(old) == len(new) == 1 or all(index in replaceable for index in old):
                for index, position in zip(old, new, strict=False):
                    pairs[index] = position
                    del free[position]
            else:
                doubtful.update(new)

    def file_now(entry: RecordEntry) -> Hashable:
        number = found.file_number(entry.file)
        return entry.file if number is None else number

    def file_then(entry: RecordEntry) -> Hashable:
        return entry.path_then or file_now(entry)

    for file in (file_then, file_now):
        pair(lambda each: (file(each), each.class_name, each.method, id_key(each.id)), is_exact=True)  # noqa: B023
        pair(lambda each: (file(each), each.class_name, each.method))  # noqa: B023
    pair(lambda each: (file_then(each), each.method) if each.method else None)  # its class was renamed
    pair(lambda each: (each.class_name, each.method) if each.class_name else None)  # it moved with its class
    pair(lambda each: each.method or None)  # it moved to another class
    pair(file_then)  # it was renamed
    pair(file_now)
    # Its method moved to a file that the fix did not change. A row of a file that was not measured is no candidate.
    pair(lambda each: True if each.file in found.measured else None, only_new=_has_moved)
    pair(lambda each: True if each.file in found.measured else None, only=_has_moved)
    pair(lambda _: True, only=lambda each: each.was_edited or (bool(each.commit) and not _is_known(each, found)))

    decided = [index for index in range(len(entries)) if index not in replaceable]
    # A class or a method that was both moved and renamed could be any row of its commit.
    open_faults = {entries[index].fault for index in decided if index not in pairs and entries[index].class_name}
    # With another export, one change may come under a second report.
    decided_places = {place_of(found.entries[pairs[index]]) for index in decided if index in pairs}
    # The methods behind one row of a file or a class may have been split between two.
    decided_faults = {entries[index].fault for index in decided}
    listed_files = {(entry.fault, file_then(entry)) for entry in entries}
    for position in free:
        entry = found.entries[position]
        is_split = _has_moved(entry) or (bool(entry.class_name) and (entry.fault, file_then(entry)) in listed_files)
        if (
            entry.fault in open_faults
            or place_of(entry) in decided_places
            or (is_split and not entry.method and entry.fault in decided_faults)
        ):
            doubtful.add(position)
    return Matches(pairs, [at for at in free if at not in doubtful], [at for at in free if at in doubtful])


def place_of(entry: RecordEntry) -> RecordEntry:
    """Returns a copy of the entry to compare by: only its fault's key, file, class and method are kept."""
    return replace(entry, id="", commit=entry.fault, date="", path_then="", was_edited=False)


def _has_moved(entry: RecordEntry) -> bool:
    """Returns whether the row names a file that its commit did not change."""
    return bool(entry.commit) and not entry.path_then


def _is_known(entry: RecordEntry, found: FoundRows) -> bool:
    """Returns False if the file's name is from another branch, and its name in the commit was not recorded."""
    return bool(entry.path_then) or found.file_number(entry.file) is not None
