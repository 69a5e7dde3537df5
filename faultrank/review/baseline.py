"""Measures and caches what a review needs from the merge base, the commit where a branch began."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import Struct

from extractor.commit_keys import environment_key, is_cacheable
from extractor.coverage.counting_tests import sample_test_counts
from extractor.diffing.inventory import Inventory
from extractor.discovery.roles import role_of
from extractor.facts import Language
from extractor.history.co_change import Companion, companions_of
from extractor.history.commits import DAY, Change, History
from extractor.history.entity_history import EntityHistory
from extractor.metrics import CATALOGUE
from extractor.running.digests import digest
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from extractor.snapshot.comparing import take_inventory
from extractor.snapshot.histories import histories_for
from faultrank.learning.choice import ModelChoice
from faultrank.review.branches import MergeBase
from faultrank.review.hazard_changes import UnitSummary, summarise_units
from faultrank.rules.changes.base import EarlierFixes
from predictor.models.model import Model, load_model, to_json
from predictor.models.scoring import freeze_scaling, impute_missing, score
from predictor.tables.cells import Floats
from predictor.targets import ANY


class Baseline(Struct):
    """The methods, scores, model and history of the merge base, with which a change is compared."""

    inventory: Inventory
    model: Model  # with its scaling fixed to this commit's methods
    packed: bytes  # a row for each method: its score, its lines of code, and the model's features
    fixes: dict[int, EarlierFixes]  # by the method's row
    companions: list[Companion]
    sizes: list[int]  # how many lines each earlier change to the main branch added and deleted
    notes: list[str]  # on the faults and the history
    units: list[UnitSummary]  # for the hazard rules
    test_counts: dict[Language, list[int]]  # how many test files use each of a sample of the methods
    is_complete: bool  # False where a later run may see more, as after a shallow clone is deepened

    @property
    def scores(self) -> Floats:
        """The score of each method at the merge base."""
        return self._rows[:, 0]

    @property
    def lines(self) -> Floats:
        """The lines of code of each method at the merge base."""
        return self._rows[:, 1]

    @property
    def values(self) -> Floats:
        """The model's features, with a row for each method at the merge base."""
        return self._rows[:, 2:]

    @property
    def _rows(self) -> Floats:
        return np.frombuffer(self.packed, dtype="<f8").reshape(-1, 2 + len(self.model.features))


def build_baseline(snapshot: Snapshot, choice: ModelChoice, head: Snapshot) -> Baseline:
    """Scores the methods of the merge base's `snapshot`, and gathers what a review needs from its history.

    `head` is today's tree, which only helps to decide whether the result may be cached.
    """
    history, scored = snapshot.history, score(choice.model, choice.measured)
    lines = choice.measured.numbers["SLOC"]
    values = impute_missing(scored.values, lines).to_numpy()
    languages = {file.language for file in snapshot.tree.files}
    return Baseline(
        inventory=take_inventory(snapshot),
        model=freeze_scaling(choice.model, values),
        packed=np.column_stack([scored.scores.mask(lines == 0, 0), lines.fillna(0), values]).astype("<f8").tobytes(),
        fixes=_fixes(snapshot, choice),
        companions=companions_of(history, snapshot.paths) if history else [],
        sizes=_sizes(history, snapshot.paths) if history else [],
        notes=choice.notes,
        units=summarise_units(snapshot),
        test_counts={each: sample_test_counts(snapshot, language=each) for each in languages},
        is_complete=bool(history and not (history.is_shallow or history.is_partial) and is_cacheable(snapshot, head)),
    )


def baseline_without_methods(snapshot: Snapshot, named: Model | None) -> Baseline:
    """Returns the Baseline of a merge base that has no method. The added methods are then scored against each other."""
    model = named or load_model(ANY.methods_without_history)
    return Baseline(
        take_inventory(snapshot), model, b"", {}, [], [], [], summarise_units(snapshot), {}, is_complete=False
    )


def _fixes(snapshot: Snapshot, choice: ModelChoice) -> dict[int, EarlierFixes]:
    """Returns the recent fixes of each method that had any, by its row."""
    if not (snapshot.history and choice.log):
        return {}
    histories = histories_for(snapshot, "method", [CATALOGUE["RecentFixes"]], choice.log.real_faults)
    own = (histories[each] for each in snapshot.entities("method", free_functions=True))
    is_confirmed = choice.log.is_confirmed
    return {row: _earlier_fixes(each, is_confirmed) for row, each in enumerate(own) if each and each.fixes}


def _earlier_fixes(history: EntityHistory, is_confirmed: bool) -> EarlierFixes:
    commits = [fix.commit for fix in history.fixes]
    return EarlierFixes(
        subjects={commit.id: commit.subject for commit in commits},
        is_confirmed=is_confirmed,
        lines_changed={commit.id: _lines_changed(filter(_is_not_a_test, commit.changes)) for commit in commits},
        days_ago=[(history.now - commit.time) // DAY for commit in commits],
    )


def _is_not_a_test(change: Change) -> bool:
    return role_of(change.path) != "test"


def _lines_changed(changes: Iterable[Change]) -> int:
    return sum((change.added or 0) + (change.deleted or 0) for change in changes)


def _sizes(history: History, paths: list[str]) -> list[int]:
    """Returns the lines changed by each recent commit to the main branch. A merged branch counts as one commit."""
    files, sizes = history.paths(paths), []
    for before, after in pairwise(history.revisions):
        commits = history.commits[before.commits : after.commits]
        changes = [change for commit in commits for change in commit.changes if change.file in files]
        sizes.append(_lines_changed(changes))
    return list(filter(None, sizes))


def cached_baseline(
    head: Snapshot, path: Path, base: MergeBase, named: Model | None, make: Callable[[], Baseline]
) -> Baseline:
    """Returns the merge base's Baseline from the cache, or else calls `make` and stores its result.

    A baseline that depends on anything outside its commit is not stored. `named` is the model that the user chose.
    """
    common, store = environment_key(head), head.run.cache.store("baselines", Baseline)
    if common is None:
        return make()
    place = base.prefix + ("" if path.is_dir() else path.name)
    key = digest(common, base.commit, place, to_json(named) if named else "")
    with collector_paused():
        if saved := store.get(key):
            return saved
    baseline = make()
    if baseline.is_complete:
        store.put(key, baseline)
    return baseline
