"""Turns the metrics that raised a row's score into reasons that a reader can check: counts, commits and lines."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractor.entities import Entity, functions_by_entity
from extractor.history.entity_history import EntityHistory
from extractor.levels import Level
from extractor.linking.system import Function
from extractor.metrics import CATALOGUE, Metric, concurrency, flow
from extractor.metrics.scope import of_function
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import Histories
from faultrank.learning.choice import ModelChoice, history_features
from faultrank.levels import TRAITS
from faultrank.reasons.activity import ActivityFinder, histories_behind
from faultrank.reasons.percentiles import Percentiles, percentiles_of
from faultrank.reasons.reason import Activity, MetricLocation, Reason
from predictor.models.scoring import Contribution, ScoredTable
from predictor.tables.cells import Floats


def is_additive(name: str) -> bool:
    """Tells whether a module's value of this metric is the sum of its rows' values."""
    metric = CATALOGUE.get(name)
    if metric and metric.events:
        return not (metric.mean_over or metric.of_file or metric.events == "creation")
    return name == "SLOC" or (metric is not None and name.startswith("Sum"))


@dataclass
class ReasonBuilder:
    """Builds the reasons for the ranked rows of one level. A row is known by its position in `rows`."""

    snapshot: Snapshot
    rows: Sequence[Sequence[Entity]]  # the entities in each row: just one, or all those of a module
    activities: ActivityFinder | None
    values: dict[str, Floats]  # each row's value of each of the model's features
    is_sum: bool = False  # True if the rows are modules
    _percentiles: dict[Hashable, Percentiles] = field(default_factory=dict, init=False)

    def reasons(self, row: int, raised: Sequence[Contribution]) -> Iterator[Reason]:
        """Yields a Reason for each metric that raised a row's score, with the commits or the line that show it.

        A metric is skipped if it gives a reader nothing to check, as with a low count of changes or a value of zero.
        """
        for name, value, is_high, share in raised:
            metric = CATALOGUE.get(name)
            if metric and metric.events and self.activities:
                # A low count of changes gives a reader nothing to check.
                if is_high and (activity := self.activities.find(row, metric)):
                    yield self._activity_reason(row, name, activity)
            elif is_high or value:  # the lack of something is no reason
                location = self._locate(row, metric) if metric and is_high and not self.is_sum else None
                yield Reason(name, value, is_high, share, is_high and self._is_most(row, name), location)

    def history(self, entity: Entity) -> EntityHistory | None:
        """Returns the past changes and fixes of an entity, or None if they were not traced."""
        return self.activities.histories[self.activities.level].get(entity) if self.activities else None

    def position_of_module(self, name: str) -> int | None:
        """Returns the position of a module in `rows`, or None if it has no scored row."""
        at = bisect_left(self.rows, name, key=lambda members: members[0].module)
        return at if at < len(self.rows) and self.rows[at][0].module == name else None

    def _activity_reason(self, row: int, name: str, activity: Activity) -> Reason:
        """Returns a reason whose percentile is that of the count shown, and not of the weighted sum."""
        if activity.whose != "own" or not self.activities or activity.amount == 1:
            return Reason(name, activity.amount, True, None, fact=activity)
        key = activity.kind, activity.months
        if key not in self._percentiles:
            self._percentiles[key] = percentiles_of(self.activities.amounts(*key), self._sibling_groups)
        shares, is_most = self._percentiles[key]
        return Reason(name, activity.amount, True, float(shares[row]), bool(is_most[row]), activity)

    def _is_most(self, row: int, name: str) -> bool:
        if name not in self._percentiles:
            self._percentiles[name] = percentiles_of(self.values[name], self._sibling_groups)
        return bool(self._percentiles[name].is_most[row])

    @cached_property
    def _sibling_groups(self) -> NDArray[np.intp]:
        group = TRAITS["module" if self.is_sum else self.rows[0][0].level].sibling_group
        names = [getattr(members[0], group) if group else "" for members in self.rows]
        numbers = {name: number for number, name in enumerate(set(names))}
        return np.array([numbers[name] for name in names], dtype=np.intp)

    @cached_property
    def _functions(self) -> dict[Entity, list[Function]]:
        return functions_by_entity(self.snapshot.system, self.rows[0][0].level)

    def _locate(self, row: int, metric: Metric) -> MetricLocation | None:
        entity = self.rows[row][0]
        functions = [each for each in self._functions.get(entity, ()) if each.file.source.path == entity.file]
        if not functions:
            return None
        is_method = entity.level == "method"
        if metric.name == "MaxNesting":
            deepest = max(functions, key=lambda each: flow.nesting(each.facts.flow).deepest).facts
            is_its_value = flow.nesting(deepest.flow).deepest == self.values[metric.name][row]
            return MetricLocation(deepest.deepest_line) if is_its_value and deepest.deepest_line else None
        if is_method and metric.evidence and metric in concurrency.FAMILY.metrics:
            lines = [each.line for each in metric.evidence(of_function(self.snapshot.system, functions[0]))]
            return MetricLocation(min(lines)) if lines else None
        if metric.name.startswith(("Sum", "Max")) and not is_method and len(functions) > 1:
            parts = [metric.compute(of_function(self.snapshot.system, each)) for each in functions]
            worst = functions[int(np.argmax(parts))].facts
            is_its_value = metric.name.startswith("Sum") or max(parts) == self.values[metric.name][row]
            return MetricLocation(worst.line, worst.name, int(max(parts))) if is_its_value else None
        return None


def reason_builders(snapshot: Snapshot, choice: ModelChoice, scored: ScoredTable) -> dict[Level | None, ReasonBuilder]:
    """Returns a ReasonBuilder for the scored rows, and one for the modules.

    The snapshot must still be open. The dict is by level, and is empty if the scored rows are modules.
    """
    level = choice.measured.level or "file"
    if level == "module":
        return {}
    entities = snapshot.entities(level, free_functions=True)
    histories: dict[Level, Histories] = {}
    if (metrics := history_features(choice.model)) and choice.log:
        histories = histories_behind(snapshot, level, metrics, choice.log.real_faults)
    modules = defaultdict(list)
    for entity in entities:
        modules[entity.module].append(entity)
    totals = scored.values.groupby(np.array([entity.module for entity in entities], dtype=object)).sum()

    def builder(rows: list[list[Entity]], values: pd.DataFrame, is_sum: bool) -> ReasonBuilder:
        activities = ActivityFinder(snapshot, level, rows, histories) if histories else None
        return ReasonBuilder(
            snapshot, rows, activities, {str(name): own.to_numpy() for name, own in values.items()}, is_sum
        )

    return {
        level: builder([[entity] for entity in entities], scored.values, is_sum=False),
        "module": builder([modules[name] for name in totals.index], totals, is_sum=True),
    }
