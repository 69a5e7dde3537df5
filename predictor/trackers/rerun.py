"""Bringing a saved list of typed reports or faults up to date, around whatever a person has done to it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from predictor.trackers.report import id_key
from predictor.trackers.seals import has_entered_type, is_intact, seal_of

Cells = Mapping[str, str]

# The ways to find which fresh row a saved one is, surest first. All but the first are for edited rows only.
_IDENTITIES: tuple[Callable[[Cells], object], ...] = (
    lambda row: (id_key(row.get("id", "")), _place(row)),
    seal_of,  # its id or file was edited
    lambda row: row.get("commit") and (row["commit"], _place(row)),  # an export now gives the fault another id
    lambda row: row.get("commit") and (row["commit"], _place(row)[0].rpartition("/")[2]),  # the file has moved
    lambda row: seal_of(row) and row.get("commit"),  # the file was renamed
)


@dataclass(frozen=True)
class SavedRow:
    cells: Cells  # under the columns that the product writes
    annotated: bool  # something stands in a column of the person's own

    @property
    def is_edited(self) -> bool:
        return self.annotated or not is_intact(self.cells)


@dataclass(frozen=True)
class Step:
    """A row of the updated list."""

    saved: int | None  # the saved row that it starts from; None for a new one
    fresh: int | None  # the fresh row whose cells it takes; None for a row that stays as it is


def update(saved: Sequence[SavedRow], fresh: Sequence[Cells]) -> list[Step]:
    """A person's rows stay as they are. The others are brought up to date, or go if the result no longer has them."""
    partners = _partners(saved, fresh)
    steps = []
    for at, row in enumerate(saved):
        new = fresh[partners[at]] if at in partners else None
        # A type that was entered in the export outranks a suggestion, and an earlier entry there, but no edit here.
        if new and is_intact(row.cells) and has_entered_type(new):
            steps.append(Step(at, partners[at]))
        elif row.is_edited or has_entered_type(row.cells):
            steps.append(Step(at, None))
        elif new:
            steps.append(Step(at, partners[at]))
    taken = set(partners.values())
    added = [Step(None, place) for place in range(len(fresh)) if place not in taken]
    return _in_order(steps, added, partners)


def _in_order(steps: list[Step], added: list[Step], partners: dict[int, int]) -> list[Step]:
    """The result's order, with a person's own rows where they were put. A list that they edited and sorted stays so."""
    known = [partners[step.saved] for step in steps if step.saved in partners]
    if known != sorted(known) and any(step.fresh is None for step in steps):
        return [*steps, *added]
    places, place = [], -1
    for step in steps:
        if step.saved is not None:
            place = partners.get(step.saved, place)
        places.append((place, step))
    places += [(step.fresh, step) for step in added if step.fresh is not None]
    return [step for _, step in sorted(places, key=lambda pair: pair[0])]


def _place(row: Cells) -> tuple[str, str]:
    return row.get("file", "").strip().replace("\\", "/"), row.get("class", "").strip()


def _partners(saved: Sequence[SavedRow], fresh: Sequence[Cells]) -> dict[int, int]:
    """For each saved row that has one, its place among the fresh rows."""
    partners: dict[int, int] = {}
    # Where a person has copied a row and corrected the copy, the copy is the one that stands.
    edited = {at for at, row in enumerate(saved) if row.is_edited}
    order = sorted(range(len(saved)), key=lambda at: at not in edited)
    for identity in _IDENTITIES:
        taken = set(partners.values())
        free = defaultdict(list)
        for place, row in enumerate(fresh):
            if place not in taken:
                free[identity(row)].append(place)
        for at in order:
            key = identity(saved[at].cells)
            if at not in partners and key and free[key] and (identity is _IDENTITIES[0] or at in edited):
                partners[at] = free[key].pop(0)
    return partners
