"""Finds the commits and the fixes of each file, class or method of a snapshot."""

import math
from collections.abc import Sequence
from typing import cast

from extractor.entities import Entity, file_entity
from extractor.errors import SourceError
from extractor.history.commits import YEAR, Commit, Fault, faults_fixed_by
from extractor.history.entity_history import (
    HORIZON_YEARS,
    SHORT_HORIZON_YEARS,
    EntityHistory,
    Fix,
    entity_histories,
    fixes_by_entity,
)
from extractor.history.tracing.classes import trace_classes
from extractor.history.tracing.entity_changes import EntityChange, trace_files
from extractor.history.tracing.methods import trace_methods
from extractor.history.tracing.moved_fixes import follow_moved_methods
from extractor.levels import Level
from extractor.metrics import Metric, Needs
from extractor.snapshot.snapshot import Snapshot

Histories = dict[Entity, EntityHistory | None]


def histories_for(snapshot: Snapshot, level: Level, metrics: Sequence[Metric], faults: Sequence[Fault]) -> Histories:
    """Returns the history of every file, class or method, going as far back as these metrics need.

    The result is remembered, because both the table and the reasons of a ranking need it.
    """
    # Tracing a commit to classes or methods is slow, and most models look only at recent commits.
    horizon = SHORT_HORIZON_YEARS if snapshot.has_rough_history else HORIZON_YEARS
    years = horizon if all(metric.needs is Needs.RECENT_HISTORY for metric in metrics) else math.inf
    if level != "method" and not any(metric.events == "fixes" for metric in metrics):
        faults = ()  # following them to the files and classes that their methods moved to is slow too
    key = histories_for, level, years, tuple(fault.id for fault in faults)
    if key not in snapshot.memo:
        entities = list(dict.fromkeys(snapshot.entities(level) + snapshot.entities(level, free_functions=True)))
        snapshot.memo[key] = dict(zip(entities, trace_histories(snapshot, entities, level, faults, years), strict=True))
    return cast("Histories", snapshot.memo[key])


def trace_histories(
    snapshot: Snapshot, entities: Sequence[Entity], level: Level, faults: Sequence[Fault], years: float = math.inf
) -> list[EntityHistory | None]:
    """Returns each entity's history over the last `years`, or None where its file was never committed."""
    history = snapshot.required_history
    commits = [commit for commit in history.commits if commit.time >= history.now - years * YEAR]
    changes = trace_commits(snapshot, level, [commit for commit in commits if not commit.excluded_because])
    known = faults_fixed_by(faults, commits)
    # These changes already show which methods each fix changed, unless a fault list names the methods itself.
    is_traced = level == "method" and not any(c.method for f in known for each in f.commits for c in each.changes)
    fixes = fixes_by_entity(known, changes) if is_traced else locate_fixes(snapshot, level, known)
    return entity_histories(history, entities, changes, fixes)


def locate_fixes(
    snapshot: Snapshot, level: Level, faults: Sequence[Fault], later: Sequence[Commit] = ()
) -> dict[Entity, list[Fix]]:
    """Returns the fixes of these faults in each file, class or method of the snapshot.

    If any fault was fixed after the snapshot's revision, `later` must be the log since that revision.
    """
    commits = [commit for fault in faults for commit in fault.commits]
    changes = trace_commits(snapshot, level, commits, later)
    if level != "method" and not snapshot.has_rough_history and commits and _can_be_measured(snapshot):
        files = {file.path: file_entity(file) for file in snapshot.tree.files}

        def holder(method: Entity) -> Entity:
            return method.parent if level == "class" and method.parent else files[method.file]

        of_methods = trace_commits(snapshot, "method", commits, later)
        changes = follow_moved_methods(snapshot.required_history, changes, of_methods, holder)
    return fixes_by_entity(faults, changes)


def trace_commits(
    snapshot: Snapshot, level: Level, commits: list[Commit], later: Sequence[Commit] = ()
) -> list[EntityChange]:
    """Returns what each of these commits changed in each file, class or method of the snapshot."""
    history, tree = snapshot.required_history, snapshot.tree
    snapshot.run.begin("Tracing commits")
    if level == "method":
        return trace_methods(history, snapshot.system, tree, commits, later)
    if level == "class":
        return trace_classes(history, snapshot.system, tree, commits, later)
    return list(trace_files(history, tree.files, commits))


def _can_be_measured(snapshot: Snapshot) -> bool:
    """Says whether the code can be read. The fixes of files are listed without it, as in a partial clone."""
    try:
        snapshot.code.measured(snapshot.binding)
    except SourceError:
        return False
    return True
