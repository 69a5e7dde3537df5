"""Moves a fix to another file or class when the method that it fixed has moved there."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from msgspec import structs

from extractor.entities import Entity
from extractor.history.commits import Change, Commit, Fault, History
from extractor.history.tracing.entity_changes import EntityChange


def follow_moved_methods(
    history: History,
    changes: Sequence[EntityChange],
    of_methods: Sequence[EntityChange],
    holder: Callable[[Entity], Entity],
) -> list[EntityChange]:
    """Returns `changes`, with each change to a method that has since moved reassigned to its present file or class.

    `changes` and `of_methods` are what the same commits changed in files or classes, and in methods. `holder` gives a
    method's file or class. The file that a commit changed loses the change if no changed method is still there, and at
    least half of the changed lines are in the methods that moved.
    """
    moved, stayed = defaultdict(list), set()
    for each in of_methods:
        if each.changes_code and not each.creates:
            if history.files.get(each.entity.file) == each.file:
                stayed.add((each.commit.id, each.file))
            else:
                moved[each.commit.id, each.file].append(each)
    lost, gained = set(), []
    for place, own in moved.items():
        whole = next((change for change in own[0].commit.changes if change.file == place[1]), None)
        if whole and place not in stayed and (whole.method or 2 * sum(map(_lines, own)) >= _lines(whole)):
            lost.add(place)
        # A list has a row for each place of a fault, so it is followed only if the place that it names is gone.
        if whole and (place in lost or not whole.is_listed):
            gained += [each._replace(entity=holder(each.entity), other_file=None) for each in own]
    return [each for each in changes if (each.commit.id, each.file) not in lost] + gained


def with_original_files(history: History, faults: Iterable[Fault], of_methods: Iterable[EntityChange]) -> list[Fault]:
    """Returns the faults with each listed file replaced by the file that the fix really changed, if the method moved.

    A fault list names the file that a method is in now, which the fix commit may never have touched.

    `of_methods` is what the fixes changed in today's methods, according to tracing alone.
    """
    origins = defaultdict(list)
    for each in of_methods:
        origins[each.commit.id, history.files[each.entity.file]].append(each)

    def originals(commit: Commit, listed: Change) -> list[Change]:
        found = origins.get((commit.id, listed.file), []) if listed.blob == "unknown" else []
        files = {each.file for each in found if listed.method in ("", each.entity.name)}
        changes = [change for each in found[:1] for change in each.commit.changes if change.file in files]
        return [structs.replace(change, method=listed.method, is_listed=True) for change in changes] or [listed]

    def restored(commit: Commit) -> Commit:
        return structs.replace(commit, changes=[each for own in commit.changes for each in originals(commit, own)])

    return [replace(fault, commits=tuple(map(restored, fault.commits))) for fault in faults]


def _lines(change: Change | EntityChange) -> int:
    return (change.added or 0) + (change.deleted or 0)
