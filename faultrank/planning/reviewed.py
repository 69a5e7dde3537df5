"""Finds the methods of a tree that people have ticked in earlier plans, and that have not changed since."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.config import NAME
from extractor.discovery.tree import Tree
from extractor.entities import Entity
from faultrank.errors import InputError
from faultrank.planning.method_ids import MethodIndex
from faultrank.planning.plan_file import NotAPlanError, SavedPlan, read_plan
from faultrank.planning.project import Project


class Reviewed(NamedTuple):
    """The methods of today's tree that people ticked as read in earlier plans, and that have not changed since."""

    plans: Sequence[SavedPlan]
    methods: frozenset[Entity]  # those that were ticked, and whose code is still the same
    outdated: int  # how many other ticked methods have changed or are gone
    idle_globs: Sequence[str]  # those in faultrank.toml that match no plan


def find_reviewed(given: Sequence[SavedPlan], tree: Tree, project: Project, index: MethodIndex) -> Reviewed | None:
    """Finds the methods that are ticked in the given plans, or in those that faultrank.toml names.

    Returns None if no plan is named in either place.
    """
    matches = {glob: list(_matching_plans(tree.path, glob)) for glob in tree.settings.reviewed}
    if not (given or matches):
        return None
    plans = [*given, *{plan.name: plan for found in matches.values() for plan in found}.values()]
    for plan in plans:
        if _is_of_other_project(plan, project, index):
            raise InputError(f"{plan.name} is a plan of another project than {project.name}: leave it out")
    found = {saved: index.find(saved) for saved in {saved for plan in plans for saved in plan.ticked}}
    # A method that changed and was then read again is not outdated.
    outdated = {saved.key for saved in found} - {saved.key for saved, method in found.items() if method}
    idle = [glob for glob, matched in matches.items() if not matched]
    return Reviewed(plans, frozenset(filter(None, found.values())), len(outdated), idle)


def _matching_plans(folder: Path, glob: str) -> Iterator[SavedPlan]:
    """Yields the plans that a glob of faultrank.toml matches. That file is not trusted, so they must be in the tree."""
    outside = InputError(f"{NAME}: {glob!r} in `reviewed` leads out of the tree; pass such a plan as --reviewed")
    if Path(glob).anchor or ".." in Path(glob).parts:
        raise outside
    try:
        paths = sorted(folder.glob(glob))
    except (ValueError, IndexError) as error:
        raise InputError(f'{NAME}: {glob!r} in `reviewed` is not a glob such as "reviews/*.md"') from error
    for path in paths:
        if not Path(os.path.realpath(path)).is_relative_to(folder):
            raise outside
        if not path.is_dir():
            with suppress(NotAPlanError):  # a folder of plans may also hold a README
                yield read_plan(path, path.relative_to(folder).as_posix())


def _is_of_other_project(plan: SavedPlan, project: Project, index: MethodIndex) -> bool:
    """The first commit decides, unless most of the plan's code is here, as it is after a history was rewritten.

    A shallow clone or a copy has no first commit. There, one method with the same file and name is enough.
    """
    if project.first_commit and plan.first_commit == project.first_commit:
        return False
    listed = [*plan.ticked, *plan.unticked]
    if 2 * sum(index.has_code(each) for each in listed) >= len(listed):
        return False
    return bool(plan.first_commit and project.first_commit) or not any(map(index.has_name, listed))
