"""Runs the steps that `rank`, `plan` and `diff` share: measure a tree, find its faults, choose a model and score."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from extractor.entities import members
from extractor.history.entity_history import HORIZON_YEARS
from extractor.levels import Level
from extractor.measure import Binding
from extractor.metrics import Needs
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import measured_with_history, without_unrelated_history
from faultrank.api.options import AnyPath, TreeOptions, last_day, snapshot_of
from faultrank.errors import InputError
from faultrank.hazard_search.search import searching_in_background
from faultrank.labels.log import FaultLog
from faultrank.labels.model_labels import ranking_log
from faultrank.labels.sources import FaultSource
from faultrank.learning.choice import ModelChoice, binding_to_rank, history_features, model_for_tree
from faultrank.ranking.scoring import rank_tree
from faultrank.ranking.tree_ranking import TreeRanking
from predictor.models.model import Model
from predictor.ranking.order import Order
from predictor.targets import MANDELBUG, Target


@dataclass(frozen=True)
class TreeToRank:
    """A measured tree with its faults, which can be ranked at any level. Each level's model is chosen once."""

    source: str
    snapshot: Snapshot
    fault_source: FaultSource
    target: Target
    named: Model | None
    until: date | None  # faults that became known after this day are not used
    may_fit: bool = True  # whether a bundled model is fitted to an earlier revision
    _choices: dict[Level, ModelChoice] = field(default_factory=dict, init=False)

    @cached_property
    def log(self) -> FaultLog:
        """Returns the tree's known faults as a FaultLog. It is built once, and used for every level."""
        return ranking_log(
            self.snapshot, self.fault_source, self.target, self.until, is_model_given=self.named is not None
        )

    @property
    def has_methods(self) -> bool:
        """Returns whether any method has a body."""
        return any(members(self.snapshot.with_binding(Binding.CPP).system, "method", ranked=True))

    @collector_paused()
    def choice(self, level: Level) -> ModelChoice:
        """Returns the model for this level, with the rows that it will score."""
        if level not in self._choices:
            self._choices[level] = model_for_tree(self.snapshot, self.log, level, self.named, may_fit=self.may_fit)
        return self._choices[level]

    @collector_paused()
    def ranked(self, level: Level, order: Order = "risk") -> TreeRanking:
        """Ranks the tree at this level. Raises InputError if the level is "method" and no method has a body."""
        if level == "method" and not self.has_methods:
            raise InputError(f"no method in {self.source} has a body to read: `faultrank rank` ranks its files")
        return rank_tree(self.source, self.snapshot, self.choice(level), level, self.target, order, self.until)

    def for_plan(self) -> TreeRanking | None:
        """Ranks the methods by risk per line, or returns None if no method has a body.

        If the user gave a model of files or classes, the default model of methods is used instead.
        """
        if not self.has_methods:
            return None
        tree = replace(self, named=None) if self.named and self.named.level != "method" else self
        return tree.ranked("method", "density")


@contextmanager
def tree_to_rank(
    path: AnyPath,
    options: TreeOptions,
    fault_source: FaultSource,
    target: Target,
    named: Model | None = None,
    level: Level = "method",
    *,
    needs_hazards: bool = False,
) -> Iterator[TreeToRank]:
    """Opens and measures the tree at `path`, as a context manager that gives a TreeToRank.

    `named` is a model that the user chose. `level` is the one that will be ranked first. With `needs_hazards`, or for
    Mandelbugs, the search for the hazards of the whole tree starts at once.
    """
    needs_hazards = needs_hazards or target is MANDELBUG
    binding = Binding.ALL if needs_hazards else binding_to_rank(level, target, named)
    with snapshot_of(path, options) as snapshot:
        tree = snapshot_to_rank(path, snapshot.with_binding(binding), options, fault_source, target, named)
        with searching_in_background(tree.snapshot) if needs_hazards else nullcontext():
            yield tree


def snapshot_to_rank(
    path: AnyPath,
    snapshot: Snapshot,
    options: TreeOptions,
    fault_source: FaultSource,
    target: Target,
    named: Model | None,
    *,
    may_fit: bool = True,
) -> TreeToRank:
    """Measures a tree that is already open, and reads its history.

    `path` only names the tree, and `named` is a model that the user chose.
    """
    years, is_default = _years_needed(named, fault_source), fault_source is None and named is None
    snapshot = measured_with_history(snapshot, years, find_fixes=fault_source is None, count_tests=not is_default)
    snapshot = without_unrelated_history(snapshot).with_binding(Binding.ALL)  # this binds nothing until it is needed
    return TreeToRank(str(path), snapshot, fault_source, target, named, last_day(snapshot, options), may_fit)


def _years_needed(model: Model | None, fault_source: FaultSource) -> float:
    """Returns how many years back the changed lines must be counted."""
    is_recent = not model or all(metric.needs is Needs.RECENT_HISTORY for metric in history_features(model))
    return HORIZON_YEARS if is_recent and fault_source is None else math.inf
