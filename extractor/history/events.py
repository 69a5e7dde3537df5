"""The commits behind a metric of history, one by one: what `explain` lists, and what a reason counts."""

from typing import Literal, NamedTuple

from extractor.history.commits import Commit
from extractor.history.entity_history import EntityHistory
from extractor.history.tracing.entity_changes import EntityChange

# Every commit; those that changed code; the same by the lines that they changed, or wrote and that still stand; fixes;
# the one that first wrote a method.
EventKind = Literal["commits", "edits", "changed lines", "new lines", "fixes", "creation"]


class Event(NamedTuple):
    key: str  # the same wherever it is seen: a fault's id, or a commit's
    commit: Commit
    amount: int = 1
    summary: str = ""  # of a fault
    creates: bool = False  # whether it first wrote the method


def events_of(history: EntityHistory | None, kind: EventKind) -> list[Event]:
    if history is None:
        return []
    if kind == "fixes":
        return [Event(fault.id, commit, 1, fault.summary) for fault, commit in history.fixes]
    changes = history.changes if kind == "commits" else history.edits
    return [
        Event(change.commit.id, change.commit, amount, "", change.creates)
        for change in changes
        if (amount := _amount(change, kind))
    ]


def _amount(change: EntityChange, kind: EventKind) -> int:
    if kind == "changed lines":
        return (change.added or 0) + (change.deleted or 0)
    return change.measured_lines if kind == "new lines" else int(change.creates) if kind == "creation" else 1
