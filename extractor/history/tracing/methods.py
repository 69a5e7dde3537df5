"""Traces commits to the methods whose lines they changed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import structs

from extractor.discovery.tree import Tree
from extractor.entities import Entity, members
from extractor.history.commits import Change, Commit, History
from extractor.history.tracing.entity_changes import EntityChange, changes_to, whole_change
from extractor.history.tracing.line_tracer import trace_lines
from extractor.history.tracing.regions import Regions
from extractor.linking.system import Function, System
from extractor.names import simple_name


def trace_methods(
    history: History, system: System, tree: Tree, commits: Sequence[Commit], later: Sequence[Commit] = ()
) -> list[EntityChange]:
    """Returns what these commits changed in the methods of `system`, which is the code at the head of `history`.

    The commits may be in `history`, or in `later`, the log of what followed it. `tree` has the measured files.
    """
    regions = Regions("method", system.files)
    unparsed: dict[str, Entity] = {}  # a file that failed to parse has one row, which gets all its changes
    for entity, file, code in members(system, "method", ranked=True):
        if isinstance(code, Function):
            regions.add(entity, file, *entity.span)
        else:
            unparsed[entity.file] = entity

    wanted = _merged_by_id(commits)
    changes = [
        EntityChange(regions.entities[each.region], wanted[each.commit], *each[2:])
        for each in trace_lines(history, system, regions, tree, wanted, later)
    ]
    order = {commit.id: index for index, commit in enumerate([*history.log, *later])}
    changes.sort(key=lambda change: order[change.commit.id])
    whole = changes_to(history, unparsed, wanted.values())
    changes += [whole_change(unparsed[path], commit, change) for path, commit, change in whole]
    return _with_listed_methods(changes, regions, history.paths(regions.spans), commits)


def _merged_by_id(commits: Iterable[Commit]) -> dict[str, Commit]:
    """Returns each commit once, by its id. Several faults may each have a part of one commit's changes."""
    found: dict[str, Commit] = {}
    for commit in commits:
        if (other := found.setdefault(commit.id, commit)) is not commit:
            changes = {change.file: change for change in (*other.changes, *commit.changes)}
            found[commit.id] = structs.replace(commit, changes=list(changes.values()))
    return found


def _with_listed_methods(
    changes: list[EntityChange], regions: Regions, paths: dict[int, str], commits: Sequence[Commit]
) -> list[EntityChange]:
    """Replaces the traced methods with those that a reviewed fault list names. Tracing only chooses among overloads."""
    listed = [(commit, change) for commit in commits for change in commit.changes if change.method]
    if not listed:
        return changes
    traced = defaultdict(set)
    for each in changes:
        traced[each.commit.id].add(each.entity)
    named: dict[tuple[str, int], list[EntityChange]] = defaultdict(list)
    for commit, change in listed:
        own = [regions.entities[span[0]] for span in regions.spans.get(paths.get(change.file, ""), ())]
        # If the method has moved, the list names it in a file that does not have it at this revision.
        if overloads := _named_by(change, own) or _named_by(change, sorted(traced[commit.id])):
            chosen = [entity for entity in overloads if entity in traced[commit.id]] or overloads[:1]
            named[commit.id, change.file] += [
                EntityChange(each, commit, change.file, None, None, True) for each in chosen
            ]
    others = [each for each in changes if (each.commit.id, each.file) not in named]
    return others + [each for own in named.values() for each in own]


def _named_by(change: Change, methods: list[Entity]) -> list[Entity]:
    """Returns the methods that have the name in a list's row. Those in the row's class are preferred."""
    same_name = [entity for entity in methods if entity.name == change.method]
    owner = simple_name(change.owner or "")
    return [entity for entity in same_name if entity.parent and simple_name(entity.parent.name) == owner] or same_name
