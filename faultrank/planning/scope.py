"""Decides which methods a plan chooses from: those that changed since a revision, and that nobody has read yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from extractor.diffing.differences import Differences
from extractor.entities import Entity, members
from extractor.linking.system import Function
from faultrank.planning.method_ids import MethodIndex
from faultrank.planning.plan_file import SavedPlan
from faultrank.planning.project import Project, project_of
from faultrank.planning.repository import Repository
from faultrank.planning.reviewed import Reviewed, find_reviewed
from faultrank.ranking.tree_ranking import TreeRanking


class Changes(NamedTuple):
    """What has changed since a revision."""

    since: str  # as the user wrote it
    differences: Differences

    @property
    def uncertain_files(self) -> list[str]:
        """The changed files whose methods could not be compared. Any of those methods may have changed."""
        return sorted({*self.differences.not_compared, *self.differences.compared_whole})

    def include(self, methods: list[Entity]) -> list[bool]:
        """Returns a boolean mask of the methods that were added or edited, or may have been."""
        changed = [each.entity for each in self.differences.changed if each.kind in ("added", "edited")]
        keys, uncertain = {each.key for each in changed}, set(self.uncertain_files)
        unparsed = {each.file for each in changed} & {each.file for each in methods if not each.digest}
        return [each.key in keys or each.file in uncertain or each.file in unparsed for each in methods]


@dataclass(frozen=True)
class Scope:
    """The methods that a plan is about. Each Series has a value for every row of the ranking's methods."""

    project: Project
    index: MethodIndex
    changes: Changes | None
    is_included: "pd.Series[bool]"  # every method, or with `changes` those that were added or edited
    reviewed: Reviewed | None
    is_read: "pd.Series[bool]"  # the included methods that are ticked in an earlier plan

    @property
    def since(self) -> str | None:
        """The revision given with --since, if the plan is limited to the changes after it."""
        return self.changes.since if self.changes else None

    @property
    def is_to_read(self) -> "pd.Series[bool]":
        """A boolean mask of the methods that the plan may choose: those in scope that nobody has read yet."""
        return self.is_included & ~self.is_read


def scope_of(ranking: TreeRanking, plans: Sequence[SavedPlan] = (), changes: Changes | None = None) -> Scope:
    """Returns which methods a plan may choose from: all, or those in `changes`, less those ticked in earlier plans.

    Beside `plans`, it reads the plans that faultrank.toml names.
    """
    rows = ranking.tables["method"]
    methods: list[Entity] = rows["entity"].tolist()
    snapshot = ranking.snapshot
    repository = Repository(snapshot.tree, snapshot.history.prefix if snapshot.history else "")
    placeless = {
        entity: code.facts.placeless_digest
        for entity, _, code in members(snapshot.system, "method", ranked=True)
        if isinstance(code, Function) and code.facts.placeless_digest
    }
    project, index = project_of(snapshot), MethodIndex(methods, placeless, repository)
    reviewed = find_reviewed(plans, repository, project, index)
    is_included = pd.Series(changes.include(methods) if changes else True, rows.index)
    is_ticked = pd.Series([each in reviewed.methods for each in methods] if reviewed else False, rows.index)
    return Scope(project, index, changes, is_included, reviewed, is_included & is_ticked)
