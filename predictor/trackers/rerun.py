"""Merging a new result into a saved list of reports or faults, keeping a person's edits."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from predictor.trackers.report import id_key
from predictor.trackers.seals import has_entered_type, is_intact, seal_of

Cells = Mapping[str, str]

# Keys that match a saved row to a fresh one, the most reliable first. All but the first are for edited rows only.
_MATCH_KEYS: tuple[Callable[[Cells], object], ...] = (
    lambda row: (id_key(row.get("id", "")), _file_and_class(row)),
    seal_of,  # its id or file was edited
    lambda row: row.get("commit") and (row["commit"], _file_and_class(row)),  # an export now gives the fault another id
    lambda row: row.get("commit") and (row["commit"], _file_and_class(row)[0].rpartition("/")[2]),  # the file has moved
    lambda row: seal_of(row) and row.get("commit"),  # the file was renamed
)


@dataclass(frozen=True)
class SavedRow:
    cells: Cells  # under the columns that the product writes
    annotated: bool  # it has text in a column that a person added

    @property
    def is_edited(self) -> bool:
        return self.annotated or not is_intact(self.cells)


@dataclass(frozen=True)
class Step:
    """A row of the updated list."""

    saved: int | None  # the saved row that it starts from; None for a new one
    fresh: int | None  # the fresh row whose cells it takes; None for a row that stays as it is


def update(saved: Sequence[SavedRow], fresh: Sequence[Cells]) -> list[Step]:
    """Edited rows stay as they are. The others are updated, or dropped if the result no longer has them."""
    matches = _match_rows(saved, fresh)
    steps = []
    for at, row in enumerate(saved):
        new = fresh[matches[at]] if at in matches else None
        # A type that was entered in the export outranks a suggestion, and an earlier entry there, but no edit here.
        if new and is_intact(row.cells) and has_entered_type(new):
            steps.append(Step(at, matches[at]))
        elif row.is_edited or has_entered_type(row.cells):
            steps.append(Step(at, None))
        elif new:
            steps.append(Step(at, matches[at]))
    taken = set(matches.values())
    added = [Step(None, place) for place in range(len(fresh)) if place not in taken]
    return _in_order(steps, added, matches)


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


def _file_and_class(row: Cells) -> tuple[str, str]:
    return row.get("file", "").strip().replace("\\", "/"), row.get("class", "").strip()


def _match_rows(saved: Sequence[SavedRow], fresh: Sequence[Cells]) -> dict[int, int]:
    """The index of the fresh row that each saved row matches, if any."""
    matches: dict[int, int] = {}
    # Where a person has copied a row and corrected the copy, the copy gets the match.
    edited = {at for at, row in enumerate(saved) if row.is_edited}
    order = sorted(range(len(saved)), key=lambda at: at not in edited)
    for key_of in _MATCH_KEYS:
        taken = set(matches.values())
        free = defaultdict(list)
        for place, row in enumerate(fresh):
            if place not in taken:
                free[key_of(row)].append(place)
        for at in order:
            key = key_of(saved[at].cells)
            if at not in matches and key and free[key] and (key_of is _MATCH_KEYS[0] or at in edited):
                matches[at] = free[key].pop(0)
    return matches
