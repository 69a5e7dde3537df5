"""Counts fixes, commits and changed lines in a way that a reader can check with `git log`.

A model reads sums that are weighted by age. A reason shows a plain count over a period instead.
"""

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

_PERIODS = (3, 12, 24, 12 * HORIZON_YEARS)  # months
_SHARE_TO_COVER = 0.6  # a period is shown if it holds this share of the weighted sum
_SUMMED: tuple[EventKind, ...] = ("changed lines", "new lines")  # one commit's lines in two rows are not the same lines


def histories_behind(
    snapshot: Snapshot, level: Level, metrics: Sequence[Metric], faults: Sequence[Fault]
) -> dict[Level, Histories]:
    """Returns the change histories that are needed to explain these history metrics, in a dict by level.

    It has this level's own histories, and also those of the files if a metric is taken from the row's file.
    """
    by_level: dict[Level, list[Metric]] = {level: []}
    for metric in metrics:
        by_level.setdefault(TRAITS[level].file_history_at if metric.of_file else level, []).append(metric)
    return {traced: histories_for(snapshot, traced, own, faults) for traced, own in by_level.items()}


@dataclass
class ActivityFinder:
    """Finds the fixes, commits and changed lines behind the history metrics of one level's rows."""

    snapshot: Snapshot
    level: Level  # the level of the entities in `rows`
    rows: Sequence[Sequence[Entity]]
    histories: Mapping[Level, Histories]  # for that level, and for files
    _events: dict[tuple[EventKind, Whose, object], list[Event]] = field(default_factory=dict)
    _found: dict[tuple[str, object, bool], Activity | None] = field(default_factory=dict)
    _around: dict[Whose, Mapping[object, Iterable[Entity]]] = field(default_factory=dict)

    def find(self, row: int, metric: Metric) -> Activity | None:
        """Returns the count of fixes, commits or changed lines behind a row's history metric, or None.

        The count covers the shortest recent period that accounts for most of the metric's value.
        """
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
            enough = _SHARE_TO_COVER * sum([weight for _, weight in weights])
            spans = (span for span in _PERIODS if sum([w for age, w in weights if age < span * YEAR / 12]) >= enough)
            months = next(spans, _PERIODS[-1])
        if not (found := self._within(found, months)):
            return None
        latest = max(found, key=lambda each: each.commit.time)
        amount, age = sum([each.amount for each in found]), max(now - latest.commit.time, 0) / YEAR
        is_creation = len(found) == len(self.rows[row]) == 1 and latest.creates
        return Activity(kind, whose, amount, months, latest.commit, age, is_creation)

    def whose(self, metric: Metric) -> Whose:
        """Returns whose history a metric counts: the row's own, its file's, its folder's, or that of code it uses."""
        return metric.mean_over or ("file" if metric.of_file else "own")

    def amounts(self, kind: EventKind, months: int | None) -> Floats:
        """Returns every row's count of its own events in the last `months`, so that rows can be compared.

        With None, it counts the whole history.
        """
        amounts = np.zeros(len(self.rows))
        for row in self._rows_with_events:
            amounts[row] = sum([each.amount for each in self._within(self.events(row, kind, "own"), months)])
        return amounts

    @cached_property
    def _rows_with_events(self) -> list[int]:
        """The rows that have any change or fix. Most methods have none, so this saves time."""
        touched = {entity for entity, own in self.histories[self.level].items() if own and (own.changes or own.fixes)}
        return [row for row, entities in enumerate(self.rows) if not touched.isdisjoint(entities)]

    def _within(self, events: list[Event], months: int | None) -> list[Event]:
        now = self.snapshot.required_history.now
        return events if months is None else [each for each in events if now - each.commit.time < months * YEAR / 12]

    def _place(self, row: int, whose: Whose) -> object:
        """Returns a key that is equal for rows that have the same events."""
        if whose == "own":
            return row
        first = self.rows[row][0]
        return first.file if whose == "file" else dirname(first.file) if whose == "folder" else self._user(first)

    def events(self, row: int, kind: EventKind, whose: Whose) -> list[Event]:
        """Returns a row's events of one kind, such as fixes.

        `whose` can select its file, folder or used code instead.
        """
        place = self._place(row, whose)
        if (kind, whose, place) not in self._events:
            entities = self.rows[row] if whose == "own" else self._entities_around(whose).get(place, ())
            found = [each for entity in entities for each in events_of(self.histories[entity.level].get(entity), kind)]
            distinct = found if kind in _SUMMED else list({each.key: each for each in found}.values())
            self._events[kind, whose, place] = distinct
        return self._events[kind, whose, place]

    def _user(self, entity: Entity) -> object:
        """Returns the class or file whose uses are counted for an entity. A method has the values of its file."""
        return entity if self.level == "class" else entity.file

    def _entities_around(self, whose: Whose) -> Mapping[object, Iterable[Entity]]:
        if whose not in self._around:
            level = TRAITS[self.level].related_at
            around = defaultdict[object, list[Entity]](list)
            if whose in ("used", "named"):
                dependencies = dependencies_of(self.snapshot, level, whose)
                around.update((self._user(client), list(used)) for client, used in dependencies.items())
            else:
                for entity in self.histories[level]:
                    around[entity.file if whose == "file" else dirname(entity.file)].append(entity)
            self._around[whose] = around
        return self._around[whose]
