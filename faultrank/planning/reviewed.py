"""Finds the methods of a tree that people have ticked in earlier plans, and that have not changed since."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.config import NAME, reviewed_globs
from extractor.entities import Entity
from extractor.errors import SourceError
from faultrank.errors import InputError
from faultrank.planning.method_ids import MethodIndex
from faultrank.planning.plan_file import NotAPlanError, SavedPlan, read_plan
from faultrank.planning.project import Project
from faultrank.planning.repository import Repository


class Reviewed(NamedTuple):
    """The methods of today's tree that people ticked as read in earlier plans, and that have not changed since."""

    plans: Sequence[SavedPlan]
    methods: frozenset[Entity]  # those that were ticked, and whose code is still the same
    outdated: int  # how many other ticked methods have changed or are gone
    idle_globs: Sequence[str]  # those in faultrank.toml that match no plan


def find_reviewed(
    given: Sequence[SavedPlan], repository: Repository, project: Project, index: MethodIndex
) -> Reviewed | None:
    """Finds the unchanged methods that are ticked in the given plans, or in those that faultrank.toml names.

    Returns None if no plan is named in either place. Raises InputError for a plan of another project.
    """
    matches = {place: list(_matching_plans(*place)) for place in _configured_globs(repository)}
    if not (given or matches):
        return None
    plans = [*given, *{folder / plan.name: plan for (folder, _), found in matches.items() for plan in found}.values()]
    for plan in plans:
        if _is_of_other_project(plan, project, index):
            raise InputError(
                f"{plan.name} is a plan of another project than {project.name}: leave it out of the reviewed plans"
            )
    found = {saved: index.find(saved) for saved in {saved for plan in plans for saved in plan.ticked}}
    # A method that changed and was then read again is not outdated.
    outdated = {saved.key for saved in found} - {saved.key for saved, method in found.items() if method}
    idle = [glob for (_, glob), matched in matches.items() if not matched]
    return Reviewed(plans, frozenset(filter(None, found.values())), len(outdated), idle)


def _configured_globs(repository: Repository) -> Iterator[tuple[Path, str]]:
    """Yields each glob of `reviewed` with its folder. What was read counts in every subfolder and at every revision."""
    yield from ((repository.tree.path, glob) for glob in repository.tree.settings.reviewed)
    for folder in repository.folders:
        try:
            yield from ((folder, glob) for glob in reviewed_globs(folder))
        except SourceError as error:
            raise InputError(f"in {folder}, {error}") from error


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

    A shallow clone or a copy has no first commit. There, one method with the same file and name is enough, or one
    whose file is in a part of the repository that is not measured.
    """
    if project.first_commit and plan.first_commit == project.first_commit:
        return False
    listed = [*plan.ticked, *plan.unticked]
    if 2 * sum(index.has_code(each) for each in listed) >= len(listed):
        return False
    is_known = any(index.has_name(each) or index.is_unmeasured(each) for each in listed)
    return bool(plan.first_commit and project.first_commit) or not is_known
