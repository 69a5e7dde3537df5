"""The history of each file, class or method: what the history metrics are computed from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from extractor.entities import Entity
from extractor.history.commits import DAY, YEAR, Commit, Fault, History
from extractor.history.tracing.entity_changes import EntityChange

# Older changes would weigh under 3%, and leaving them out saves a ranking from tracing most of a long log.
HORIZON_YEARS = 5
# This is enough for an earlier revision that only adjusts a model's weights, as older changes would weigh under 7%.
# That revision is at most two years old, so it needs no commits beyond today's horizon.
SHORT_HORIZON_YEARS = 3


class Fix(NamedTuple):
    """The fix of one fault in one file, class or method."""

    fault: Fault
    commit: Commit  # the last of the fault's commits in one entity


@dataclass(slots=True)
class EntityHistory:
    """The commits and the fixes of one file, class or method."""

    now: int
    created: int  # the time of its file's first commit, or of the one that wrote a method
    fixes: list[Fix]  # oldest first
    changes: list[EntityChange]  # one for each commit that is not excluded
    # How many entities of its level each commit edited, and each fault was fixed in, by their ids.
    commit_spread: Mapping[str, int]
    fault_spread: Mapping[str, int]
    edits: list[EntityChange] = field(init=False)  # the changes to more than comments and spacing
    recent: list[tuple[EntityChange, float]] = field(init=False)  # the edits that still have weight, with that weight

    def __post_init__(self) -> None:
        self.edits = [change for change in self.changes if change.changes_code]
        self.recent = [(edit, weight) for edit in self.edits if (weight := self.weight(edit.commit))]

    def days_since(self, time: int) -> float:
        """Returns the number of days from that time to the last change in the history."""
        return max(self.now - time, 0) / DAY

    def weight(self, commit: Commit) -> float:
        """Returns how much the commit counts for its age: 1 for the latest, and less for older ones."""
        return recency_weight(self.now, commit.time)


def recency_weight(now: int, time: int) -> float:
    """Returns how much a change at `time` counts: 1 now, a half after five months and a quarter after a year.

    It is 0 from `HORIZON_YEARS` on.
    """
    years = max(now - time, 0) / YEAR
    return (1 + years) ** -2 if years < HORIZON_YEARS else 0


def entity_histories(
    history: History, entities: Sequence[Entity], changes: Iterable[EntityChange], fixes: Mapping[Entity, list[Fix]]
) -> list[EntityHistory | None]:
    """Returns the history of each entity, or None where its file was never committed to this repository."""
    created: dict[int, int] = {}
    for commit in history.log:
        for changed in commit.changes or commit.moves:
            created.setdefault(changed.file, commit.time)
    own: dict[Entity, dict[str, EntityChange]] = defaultdict(dict)
    for change in changes:
        other = own[change.entity].get(change.commit.id)  # a C++ class lies in several files
        own[change.entity][change.commit.id] = _joined(other, change) if other else change

    commit_spread = Counter(name for each in own.values() for name, change in each.items() if change.changes_code)
    fault_spread = _fault_spread(fixes)

    def history_of(entity: Entity) -> EntityHistory:
        changes = list(own[entity].values())
        began = min((each.commit.time for each in changes if each.creates), default=created[history.files[entity.file]])
        return EntityHistory(history.now, began, fixes.get(entity, []), changes, commit_spread, fault_spread)

    return [history_of(each) if each.file in history.files else None for each in entities]


def fixes_by_entity(faults: Iterable[Fault], changes: Iterable[EntityChange]) -> dict[Entity, list[Fix]]:
    """Returns the fixes in each entity that these changes touched, with each fault once.

    A method gets no fix if the commit added it, or changed only its comments or spacing.
    """
    faults_by_change = defaultdict(list)
    for fault in faults:
        for commit in fault.commits:
            for changed in commit.changes:
                faults_by_change[commit.id, changed.file].append(fault)
    found: dict[Entity, dict[str, Fix]] = defaultdict(dict)
    for change in changes:
        may_be_fix = change.entity.level != "method" or (change.changes_code and not change.creates)
        for file in change.files if may_be_fix else ():
            for fault in faults_by_change.get((change.commit.id, file), ()):
                found[change.entity][fault.id] = Fix(fault, change.commit)
    return {entity: sorted(fixes.values(), key=lambda fix: fix.commit.time) for entity, fixes in found.items()}


def fault_shares(fixes: Mapping[Entity, list[Fix]]) -> dict[Entity, float]:
    """Returns each entity's number of faults, where a fault is split evenly among the entities that its fix changed."""
    spread = _fault_spread(fixes)
    return {entity: sum(1 / spread[fix.fault.id] for fix in own) for entity, own in fixes.items()}


def _fault_spread(fixes: Mapping[Entity, list[Fix]]) -> Counter[str]:
    return Counter(fix.fault.id for own in fixes.values() for fix in own)


def _joined(first: EntityChange, second: EntityChange) -> EntityChange:
    def total(a: int | None, b: int | None) -> int | None:
        return None if a is None or b is None else a + b

    return first._replace(
        added=total(first.added, second.added),
        deleted=total(first.deleted, second.deleted),
        changes_code=first.changes_code or second.changes_code,
    )
