"""A repository's history with its known faults, and a measured tree seen in their light."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from extractor.discovery.tree import Tree
from extractor.history.commits import YEAR, Commit, Fault, History, Revision
from extractor.history.fixes import fix_faults
from extractor.history.neighbours import used_places
from extractor.history.past import HORIZON_YEARS, Fix, fixes_by_place, pasts
from extractor.history.places import Place, Touch, in_classes, in_files
from extractor.linking.system import System
from extractor.metrics import Aggregate, Level, table
from extractor.metrics.history import HISTORY_CATALOGUE, history_table
from faultrank.errors import InputError
from predictor.tables.fault_lists import COUNTED_TYPES, Target

FREE_FUNCTIONS = "(free functions)"

Unit = Literal["file", "class"]  # what has a history of its own


@dataclass(frozen=True)
class Record:
    """The faults may come from commit messages, a reviewed list or a tracker: nothing downstream knows which."""

    history: History
    faults: Sequence[Fault]  # of every type
    target: Target = "any"  # which of them are to be predicted
    covers: tuple[float, float] = (-math.inf, math.inf)  # outside these times, no fault on record means no data
    noun: str = "fixes"  # what to call the faults of the target

    @staticmethod
    def of_fixes(history: History) -> "Record":
        return Record(history, fix_faults(history.commits))

    def of_type(self, target: Target) -> list[Fault]:
        return [fault for fault in self.faults if fault.type in COUNTED_TYPES[target]]

    def at(self, revision: Revision) -> "Record":
        """What was known then."""
        history = self.history.at(revision)
        return replace(self, history=history, faults=within(self.faults, history.commits))

    def labels(self, start: Revision, end: Revision) -> list[Fault]:
        """The faults of the target that were fixed after one revision and up to another."""
        return within(self.of_type(self.target), self.history.commits[start.commits : end.commits])


def within(faults: Iterable[Fault], commits: Iterable[Commit]) -> list[Fault]:
    """The faults as far as these commits mended them."""
    ids = {commit.id for commit in commits}
    parts = ((fault, tuple(commit for commit in fault.commits if commit.id in ids)) for fault in faults)
    return [replace(fault, commits=own) for fault, own in parts if own]


@dataclass(frozen=True)
class Survey:
    """A tree that was measured at the head of a history. The tree must still be open, as classes need its text."""

    tree: Tree
    system: System
    history: History
    unit: Unit

    def with_history(
        self, rows: pd.DataFrame, faults: Iterable[Fault], only: Collection[str] = HISTORY_CATALOGUE
    ) -> pd.DataFrame:
        """A table of this unit, with the history metrics before its last column, `problem`."""
        # Tracing a commit to classes is slow, and most models look only at recent ones.
        is_recent = all(HISTORY_CATALOGUE[name].is_recent for name in only if name in HISTORY_CATALOGUE)
        since = self.history.now - HORIZON_YEARS * YEAR if is_recent else -math.inf
        commits = [commit for commit in self.history.commits if commit.time >= since]
        touches = self._touches([commit for commit in commits if commit.counts])
        fixes = self.fixes(within(faults, commits))
        places, used = places_of(rows), used_places(self.system, by_class=self.unit == "class")
        added = history_table(places, pasts(self.history, places, touches, fixes), used, only)
        return pd.concat([rows.drop(columns="problem"), added.set_axis(rows.index), rows["problem"]], axis=1)

    def fixes(self, faults: Sequence[Fault]) -> dict[Place, list[Fix]]:
        """Where these faults lie in the tree, whether they were fixed before it or after."""
        return fixes_by_place(faults, self._touches([commit for fault in faults for commit in fault.commits]))

    def _touches(self, commits: list[Commit]) -> list[Touch]:
        if self.unit == "class":
            return list(in_classes(self.history, self.system, self.tree.root, commits))
        return list(in_files(self.history, [file.path for file in self.tree.files], commits))


def places_of(rows: pd.DataFrame) -> list[Place]:
    if "class" not in rows:
        return [Place(file) for file in rows["file"]]
    named = zip(rows["file"], rows["class"], rows["line"], strict=True)
    return [Place(file) if pd.isna(line) else Place(file, name, int(line)) for file, name, line in named]


def with_history(
    rows: pd.DataFrame,
    level: Level,
    tree: Tree,
    system: System,
    record: Record,
    only: Collection[str] = HISTORY_CATALOGUE,
    aggregate: Aggregate = "mean",
) -> pd.DataFrame:
    """A table of code metrics with those of `record`, which ends where the tree was measured."""
    if level == "method":
        raise InputError("history is kept for classes, files and modules: choose one of them with --level")
    survey = Survey(tree, system, record.history, "class" if level == "class" else "file")
    if level != "module":
        return survey.with_history(rows, record.of_type("any"), only)
    files = survey.with_history(table(system, "file", only=[]), record.of_type("any"), only)
    groups = files.groupby("module")[[name for name in HISTORY_CATALOGUE if name in only]]
    return rows.join(groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate), on="module")


def uncommitted_notes(tree: Tree, history: History) -> list[str]:
    count = sum(file.path not in history.files for file in tree.files)
    return [f"Files with no history here, being uncommitted or in a submodule: {count:,}."] if count else []
