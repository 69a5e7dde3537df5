"""Counts that a reviewer can check with `git log`, in place of the weighted sums that a model reads."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from posixpath import dirname

import numpy as np

from extractor.entities import Entity
from extractor.history.commits import YEAR, Fault
from extractor.history.entity_history import HORIZON_YEARS, recency_weight
from extractor.history.events import Event, EventKind, events_of
from extractor.levels import Level
from extractor.metrics import Metric, Needs
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import Histories, histories_for
from extractor.snapshot.tables import dependencies_of
from faultrank.levels import TRAITS
from faultrank.reasons.reason import Activity, Whose
from predictor.tables.cells import Floats

_SPANS = (3, 12, 24, 12 * HORIZON_YEARS)  # months
_MOST_OF_IT = 0.6  # of a weighted sum, for a span to stand for it
_SUMMED: tuple[EventKind, ...] = ("changed lines", "new lines")  # one commit's lines in two rows are not the same lines


def histories_behind(
    snapshot: Snapshot, level: Level, metrics: Sequence[Metric], faults: Sequence[Fault]
) -> dict[Level, Histories]:
    """Returns the histories from which these metrics of a level's rows are computed, by the level that they trace."""
    by_level: dict[Level, list[Metric]] = {level: []}
    for metric in metrics:
        by_level.setdefault(TRAITS[level].file_history_at if metric.of_file else level, []).append(metric)
    return {traced: histories_for(snapshot, traced, own, faults) for traced, own in by_level.items()}


@dataclass
class ActivityFinder:
    """Of the rows of one level, each of which stands for some files, classes or methods."""

    snapshot: Snapshot
    level: Level  # of those entities
    rows: Sequence[Sequence[Entity]]
    histories: Mapping[Level, Histories]  # of that level, and of files
    _events: dict[tuple[EventKind, Whose, object], list[Event]] = field(default_factory=dict)
    _found: dict[tuple[str, object, bool], Activity | None] = field(default_factory=dict)
    _around: dict[Whose, Mapping[object, Iterable[Entity]]] = field(default_factory=dict)

    def of(self, row: int, metric: Metric) -> Activity | None:
        """The shortest span that holds most of the metric's value."""
        whose = self.whose(metric)
        key = metric.name, self._place(row, whose), len(self.rows[row]) == 1
        if key not in self._found:
            self._found[key] = self._find(row, metric, whose)
        return self._found[key]

    def _find(self, row: int, metric: Metric, whose: Whose) -> Activity | None:
        kind = metric.events
        found = self.events(row, kind, whose) if kind else []
        if not (kind and found):
            return None
        now, months = self.snapshot.required_history.now, None
        if metric.needs is Needs.RECENT_HISTORY:
            weights = [(now - each.commit.time, each.amount * recency_weight(now, each.commit.time)) for each in found]
            enough = _MOST_OF_IT * sum([weight for _, weight in weights])
            spans = (span for span in _SPANS if sum([w for age, w in weights if age < span * YEAR / 12]) >= enough)
            months = next(spans, _SPANS[-1])
        if not (found := self._within(found, months)):
            return None
        latest = max(found, key=lambda each: each.commit.time)
        amount, age = sum([each.amount for each in found]), max(now - latest.commit.time, 0) / YEAR
        is_creation = len(found) == len(self.rows[row]) == 1 and latest.creates
        return Activity(kind, whose, amount, months, latest.commit, age, is_creation)

    def whose(self, metric: Metric) -> Whose:
        return metric.mean_over or ("file" if metric.of_file else "own")

    def amounts(self, kind: EventKind, months: int | None) -> Floats:
        """Each row's own, to say where one stands."""
        amounts = np.zeros(len(self.rows))
        for row in self._eventful:
            amounts[row] = sum([each.amount for each in self._within(self.events(row, kind, "own"), months)])
        return amounts

    @cached_property
    def _eventful(self) -> list[int]:
        """Most of a tree's methods have no recent history at all."""
        touched = {entity for entity, own in self.histories[self.level].items() if own and (own.changes or own.fixes)}
        return [row for row, entities in enumerate(self.rows) if not touched.isdisjoint(entities)]

    def _within(self, events: list[Event], months: int | None) -> list[Event]:
        now = self.snapshot.required_history.now
        return events if months is None else [each for each in events if now - each.commit.time < months * YEAR / 12]

    def _place(self, row: int, whose: Whose) -> object:
        """What the rows with the same events have in common."""
        if whose == "own":
            return row
        first = self.rows[row][0]
        return first.file if whose == "file" else dirname(first.file) if whose == "folder" else self._user(first)

    def events(self, row: int, kind: EventKind, whose: Whose) -> list[Event]:
        place = self._place(row, whose)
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
            level = TRAITS[self.level].related_at
            around = defaultdict[object, list[Entity]](list)
            if whose == "used":
                around.update(
                    (self._user(client), list(used)) for client, used in dependencies_of(self.snapshot, level).items()
                )
            else:
                for entity in self.histories[level]:
                    around[entity.file if whose == "file" else dirname(entity.file)].append(entity)
            self._around[whose] = around
        return self._around[whose]
