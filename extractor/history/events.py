"""Lists the commits behind a history metric, for `explain` and for the reasons of a ranking."""

from typing import Literal, NamedTuple

from extractor.history.commits import Commit
from extractor.history.entity_history import EntityHistory
from extractor.history.tracing.entity_changes import EntityChange

EventKind = Literal[
    "commits",  # every commit
    "edits",  # the commits that changed code
    "changed lines",  # the same commits, each with the number of lines that it added and deleted
    "new lines",  # the same commits, each with the number of its lines that are still in the code
    "fixes",
    "creation",  # the commit that first wrote a method
]


class Event(NamedTuple):
    """One commit or fix that adds `amount` to a history metric."""

    key: str  # the id of the fault or the commit, by which equal events of several entities are recognised
    commit: Commit
    amount: int = 1
    summary: str = ""  # of a fault
    creates: bool = False  # whether it first wrote the method


def events_of(history: EntityHistory | None, kind: EventKind) -> list[Event]:
    """Returns the commits or fixes that add to one `kind` of count in an entity's history, or [] with no history."""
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
