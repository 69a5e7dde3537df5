"""From the metrics that raised a row's score to reasons that a reviewer can check: counts, commits and lines."""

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
    """Whether a sum of its values over a module's rows is that metric of the module."""
    metric = CATALOGUE.get(name)
    if metric and metric.events:
        return not (metric.mean_over or metric.of_file or metric.events == "creation")
    return name == "SLOC" or (metric is not None and name.startswith("Sum"))


@dataclass
class ReasonBuilder:
    """Of a tree's rows at one level, by their positions."""

    snapshot: Snapshot
    rows: Sequence[Sequence[Entity]]  # what each stands for: itself, or the files of a module
    activities: ActivityFinder | None
    values: dict[str, Floats]  # of the model's features
    is_sum: bool = False
    _standings: dict[Hashable, Percentiles] = field(default_factory=dict, init=False)

    def reasons(self, row: int, raised: Sequence[Contribution]) -> Iterator[Reason]:
        for name, value, is_high, share in raised:
            metric = CATALOGUE.get(name)
            if metric and metric.events and self.activities:
                # That little happened to a row is nothing to check.
                if is_high and (activity := self.activities.of(row, metric)):
                    yield self._of_activity(row, name, activity)
            else:
                spot = self._spot(row, metric) if metric and is_high and not self.is_sum else None
                yield Reason(name, value, is_high, share, is_high and self._is_most(row, name), spot)

    def function(self, method: Entity) -> Function | None:
        """Of a method's row."""
        return next(iter(self._functions.get(method, ())), None)

    def history(self, entity: Entity) -> EntityHistory | None:
        return self.activities.histories[self.activities.level].get(entity) if self.activities else None

    def position_of_module(self, name: str) -> int | None:
        at = bisect_left(self.rows, name, key=lambda members: members[0].module)
        return at if at < len(self.rows) and self.rows[at][0].module == name else None

    def _of_activity(self, row: int, name: str, activity: Activity) -> Reason:
        """It stands where the count that is shown does, which need not be where the weighted sum stood."""
        if activity.whose != "own" or not self.activities or activity.amount == 1:
            return Reason(name, activity.amount, True, None, fact=activity)
        key = activity.kind, activity.months
        if key not in self._standings:
            self._standings[key] = percentiles_of(self.activities.amounts(*key), self._parents)
        shares, is_most = self._standings[key]
        return Reason(name, activity.amount, True, float(shares[row]), bool(is_most[row]), activity)

    def _is_most(self, row: int, name: str) -> bool:
        if name not in self._standings:
            self._standings[name] = percentiles_of(self.values[name], self._parents)
        return bool(self._standings[name].is_most[row])

    @cached_property
    def _parents(self) -> NDArray[np.intp]:
        group = TRAITS["module" if self.is_sum else self.rows[0][0].level].sibling_group
        names = [getattr(members[0], group) if group else "" for members in self.rows]
        numbers = {name: number for number, name in enumerate(set(names))}
        return np.array([numbers[name] for name in names], dtype=np.intp)

    @cached_property
    def _functions(self) -> dict[Entity, list[Function]]:
        return functions_by_entity(self.snapshot.system, self.rows[0][0].level)

    def _spot(self, row: int, metric: Metric) -> MetricLocation | None:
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
    """Of the scored rows, and of the modules in the order of their names. The snapshot must still be open."""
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

    def grounds(rows: list[list[Entity]], values: pd.DataFrame, is_sum: bool) -> ReasonBuilder:
        activities = ActivityFinder(snapshot, level, rows, histories) if histories else None
        return ReasonBuilder(
            snapshot, rows, activities, {str(name): own.to_numpy() for name, own in values.items()}, is_sum
        )

    return {
        level: grounds([[entity] for entity in entities], scored.values, is_sum=False),
        "module": grounds([modules[name] for name in totals.index], totals, is_sum=True),
    }
