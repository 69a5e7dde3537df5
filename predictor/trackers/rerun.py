"""Merging a new result into a saved list of reports or faults, keeping a person's edits."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from predictor.trackers.neighbours import mark_of, once_listed
from predictor.trackers.report import abbreviates, id_key
from predictor.trackers.seals import has_entered_type, is_intact, seal_of

Cells = Mapping[str, str]

# Keys that match a saved row to a fresh one, the most reliable first.
_KEYS: tuple[Callable[[Cells], object], ...] = (
    lambda row: (id_key(row.get("id", "")), row.get("commit"), _place(row)),
    lambda row: (id_key(row.get("id", "")), _place(row)),
)
_KEYS_IF_EDITED: tuple[Callable[[Cells], object], ...] = (
    seal_of,  # its id or file was edited
    lambda row: row.get("commit") and (row["commit"], _place(row)),  # an export now gives the fault another id
    lambda row: row.get("commit") and (row["commit"], _place(row)[0].rpartition("/")[2], _place(row)[1:]),  # a move
    lambda row: seal_of(row) and row.get("commit") and (row["commit"], _place(row)[2]),  # a file was renamed
    lambda row: seal_of(row) and row.get("commit"),  # or a method
)


@dataclass(frozen=True)
class SavedRow:
    cells: Cells  # under the columns that the product writes
    annotated: bool  # it has text in a column that a person added
    successor: str = ""  # the commit that an amend or a rebase has put in the place of its own

    @cached_property
    def is_edited(self) -> bool:
        return self.annotated or not is_intact(self.cells)

    @property
    def is_kept(self) -> bool:
        return self.is_edited or has_entered_type(self.cells)

    @cached_property
    def now(self) -> Cells:
        """Its cells, under its commit's present name."""
        if not self.successor:
            return self.cells
        name = self.cells.get("id", "")
        name = self.successor[: len(name)] if abbreviates(name, self.cells["commit"]) else name
        return {**self.cells, "commit": self.successor, "id": name}


@dataclass(frozen=True)
class Step:
    """A row of the updated list."""

    saved: int | None  # the saved row that it starts from; None for a new one
    fresh: int | None  # the fresh row whose cells it takes; None for a row that stays as it is


def update(saved: Sequence[SavedRow], fresh: Sequence[Cells]) -> tuple[list[Step], int]:
    """Edited rows stay as they are. The others are updated, or dropped if the result no longer has them.

    Also counts the fresh rows that stay out because a person deleted them.
    """
    matches = _match_rows(saved, fresh)
    steps = []
    for at, row in enumerate(saved):
        new = fresh[matches[at]] if at in matches else None
        # A type that was entered in the export outranks a suggestion, and an earlier entry there, but no edit here.
        if new and is_intact(row.cells) and has_entered_type(new):
            steps.append(Step(at, matches[at]))
        elif row.is_kept:
            steps.append(Step(at, None))
        elif new:
            steps.append(Step(at, matches[at]))
    marks = {at: mark for at, row in enumerate(saved) if (mark := mark_of(row.cells))}
    survivors = {matches[at]: mark for at, mark in marks.items() if at in matches}
    listed = once_listed(fresh, survivors, [mark for at, mark in marks.items() if not saved[at].is_kept])
    absent = set(range(len(fresh))) - set(matches.values())
    added = [Step(None, place) for place in sorted(absent - listed)]
    return _in_order(steps, added, matches), len(absent & listed)


def _in_order(steps: list[Step], added: list[Step], matches: dict[int, int]) -> list[Step]:
    """The result's order, with a person's own rows where they were put. A list that they edited and sorted stays so."""
    known = [matches[step.saved] for step in steps if step.saved in matches]
    if known != sorted(known) and any(step.fresh is None for step in steps):
        return [*steps, *added]
    places, place = [], -1
    for step in steps:
        if step.saved is not None:
            place = matches.get(step.saved, place)
        places.append((place, step))
    places += [(step.fresh, step) for step in added if step.fresh is not None]
    return [step for _, step in sorted(places, key=lambda pair: pair[0])]


def _place(row: Cells) -> tuple[str, str, str]:
    """Without a method's lines, which shift."""
    return row.get("file", "").strip().replace("\\", "/"), row.get("class", "").strip(), row.get("method", "").strip()


def _match_rows(saved: Sequence[SavedRow], fresh: Sequence[Cells]) -> dict[int, int]:
    """The index of the fresh row that each saved row matches, if any."""
    matches: dict[int, int] = {}
    # Where a person has copied a row and corrected the copy, the copy gets the match.
    edited = {at for at, row in enumerate(saved) if row.is_edited}
    order = sorted(range(len(saved)), key=lambda at: at not in edited)
    for key_of in (*_KEYS, *_KEYS_IF_EDITED):
        taken = set(matches.values())
        free = defaultdict(list)
        for place, row in enumerate(fresh):
            if place not in taken:
                free[key_of(row)].append(place)
        for at in order:
            key = key_of(saved[at].now)
            if at not in matches and key and free[key] and (key_of in _KEYS or at in edited):
                matches[at] = free[key].pop(0)
    return matches
