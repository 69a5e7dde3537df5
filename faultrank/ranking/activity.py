"""Counts that a reviewer can check with `git log`, in place of the weighted sums that a model reads."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import dirname
from typing import Literal, NamedTuple

import numpy as np

from extractor.entities import Entity, Level
from extractor.history.commits import YEAR, Commit
from extractor.history.entity_history import HORIZON_YEARS, recency_weight
from extractor.history.events import Event, EventKind, events_of
from extractor.metrics import Metric, Needs
from extractor.snapshot import Histories, Snapshot
from predictor.tables.cells import Floats

Whose = Literal["own", "file", "folder", "used"]

_SPANS = (3, 12, 24, 12 * HORIZON_YEARS)  # months
_MOST_OF_IT = 0.6  # of a weighted sum, for a span to stand for it
_SUMMED: tuple[EventKind, ...] = ("changed lines", "new lines")  # one commit's lines in two rows are not the same lines


class Activity(NamedTuple):
    """What happened to a row, or around it, in the months up to the last commit."""

    kind: EventKind
    whose: Whose
    amount: int
    months: int | None  # None for the whole history
    latest: Commit
    age: float  # of the latest, in years
    is_creation: bool  # the only commit is the one that wrote the method


@dataclass
class Activities:
    """Of the rows of one level, each of which stands for some files, classes or methods."""

    snapshot: Snapshot
    level: Level  # of those entities
    rows: Sequence[Sequence[Entity]]
    histories: Mapping[Level, Histories]  # of that level, and of files
    _events: dict[tuple[EventKind, Whose, object], list[Event]] = field(default_factory=dict)
    _amounts: dict[tuple[EventKind, int | None], Floats] = field(default_factory=dict)
    _around: dict[Whose, Mapping[object, Iterable[Entity]]] = field(default_factory=dict)

    def of(self, row: int, metric: Metric) -> Activity | None:
        """The shortest span that holds most of the metric's value."""
        kind, whose = metric.events, self.whose(metric)
        found = self.events(row, kind, whose) if kind else []
        if not (kind and found):
            return None
        now, months = self.snapshot.required_history.now, None
        if metric.needs is Needs.RECENT_HISTORY:
            weights = [(each, each.amount * recency_weight(now, each.commit.time)) for each in found]
            enough = _MOST_OF_IT * sum(weight for _, weight in weights)
            spans = (span for span in _SPANS if sum(w for each, w in weights if self._is_within(each, span)) >= enough)
            months = next(spans, _SPANS[-1])
        if not (found := [each for each in found if self._is_within(each, months)]):
            return None
        latest = max(found, key=lambda each: each.commit.time)
        amount, age = sum(each.amount for each in found), max(now - latest.commit.time, 0) / YEAR
        is_creation = len(found) == len(self.rows[row]) == 1 and latest.creates
        return Activity(kind, whose, amount, months, latest.commit, age, is_creation)

    def whose(self, metric: Metric) -> Whose:
        return metric.mean_over or ("file" if metric.of_file else "own")

    def amounts(self, kind: EventKind, months: int | None) -> Floats:
        """Each row's own, to say where one stands."""
        if (kind, months) not in self._amounts:
            own = (self.events(row, kind, "own") for row in range(len(self.rows)))
            totals = [sum(each.amount for each in found if self._is_within(each, months)) for found in own]
            self._amounts[kind, months] = np.array(totals, dtype=float)
        return self._amounts[kind, months]

    def _is_within(self, event: Event, months: int | None) -> bool:
        return months is None or self.snapshot.required_history.now - event.commit.time < months * YEAR / 12

    def events(self, row: int, kind: EventKind, whose: Whose) -> list[Event]:
        first = self.rows[row][0]
        place = {"own": row, "file": first.file, "folder": dirname(first.file)}.get(whose, self._user(first))
        if (kind, whose, place) not in self._events:
            entities = self.rows[row] if whose == "own" else self._entities_around(whose).get(place, ())
            found = [each for entity in entities for each in events_of(self.histories[entity.level].get(entity), kind)]
            distinct = found if kind in _SUMMED else list({each.key: each for each in found}.values())
            self._events[kind, whose, place] = distinct
        return self._events[kind, whose, place]

    def _user(self, entity: Entity) -> object:
        """A method has its file's values of the metrics of what is used."""
        return entity if self.level == "class" else entity.file

    def _entities_around(self, whose: Whose) -> Mapping[object, Iterable[Entity]]:
        if whose not in self._around:
            level: Level = "class" if self.level == "class" else "file"
            around = defaultdict[object, list[Entity]](list)
            if whose == "used":
                around.update((self._user(client), list(used)) for client, used in self.snapshot.used(level).items())
            else:
                for entity in self.histories[level]:
                    around[entity.file if whose == "file" else dirname(entity.file)].append(entity)
            self._around[whose] = around
        return self._around[whose]
