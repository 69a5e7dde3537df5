"""Traces commits to the classes whose lines they changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from extractor.discovery.tree import Tree
from extractor.entities import Entity, class_entity
from extractor.facts import ClassFacts, FunctionFacts
from extractor.history.commits import Commit, History
from extractor.history.tracing.entity_changes import EntityChange, changes_to, whole_change
from extractor.history.tracing.line_tracer import UNKNOWN, RegionChange, trace_lines
from extractor.history.tracing.regions import Regions
from extractor.linking.system import File, System
from extractor.names import simple_name


def trace_classes(
    history: History, system: System, tree: Tree, commits: Sequence[Commit], later: Sequence[Commit] = ()
) -> list[EntityChange]:
    """Returns what these commits changed in the classes of `system`, which is the code at the head of `history`.

    A changed line counts for the innermost class around it. A file with only one class gives it every change, and a
    change whose lines cannot be traced counts for the file's outermost classes.

    The commits may be in `history`, or in `later`, the log of what followed it. `tree` has the measured files.
    """
    files = {file.source.path: _FileClasses(file) for file in system.files}
    regions = Regions("class", (each.file for each in files.values() if len(each.classes) > 1))
    for path in regions.spans:
        for entity, first, last in files[path].spans:
            regions.add(entity, files[path].file, first, last)

    changes, to_trace = [], []
    for path, commit, change in changes_to(history, files, commits):
        if change.owner is not None and (named := files[path].named(change.owner)):
            changes += [whole_change(entity, commit, change) for entity in named]
        elif path not in regions.spans or (change.blob == "unknown" and change.owner is None):
            changes += [whole_change(entity, commit, change) for entity in files[path].outermost]
        elif change.owner is None or change.old_blob:  # otherwise a list names a class that is not here, and no lines
            to_trace.append((path, commit, change))

    traced = defaultdict(list)
    for each in trace_lines(history, system, regions, tree, {commit.id for _, commit, _ in to_trace}, later):
        traced[each.commit, each.file].append(each)
    for path, commit, change in to_trace:
        own = traced[commit.id, change.file]
        if any(each.region == UNKNOWN for each in own):
            changes += [whole_change(entity, commit, change) for entity in files[path].outermost]
        else:
            changes += _by_class(regions, commit, own)
    return changes


class _FileClasses:
    """The classes that have code in one file. Its free functions count as one more class."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._free_functions = class_entity(None, file)
        found: list[tuple[Entity, ClassFacts | FunctionFacts]]
        found = [(class_entity(each, file), each.facts) for each in file.classes]
        found += [(class_entity(each.owner, file), each.facts) for each in file.functions]
        self.spans: list[tuple[Entity, int, int]] = []
        outermost = set()
        around: list[tuple[Entity, int]] = []
        for entity, facts in sorted(found, key=lambda pair: (pair[1].first_line, -pair[1].last_line)):
            while around and around[-1][1] < facts.last_line:
                around.pop()
            if not around:
                outermost.add(entity)
            if all(entity != other for other, _ in around):  # a method inside its class needs no region
                self.spans.append((entity, facts.first_line, facts.last_line))
                around.append((entity, facts.last_line))
        self.classes = sorted({entity for entity, _, _ in self.spans})
        self.outermost = sorted(outermost) or [self._free_functions]

    def named(self, name: str) -> list[Entity]:
        """Returns the classes with this name, or else with its last part, since a package may have been renamed."""
        if not name:
            return [self._free_functions]
        exact = [each for each in self.classes if each.name == name]
        return exact or [each for each in self.classes if simple_name(each.name) == simple_name(name)]


def _by_class(regions: Regions, commit: Commit, changes: Iterable[RegionChange]) -> Iterator[EntityChange]:
    """Adds up what one commit changed in the regions of one file, for each class whose code it changed."""
    by_class = defaultdict(list)
    for each in changes:
        if each.changes_code:
            by_class[regions.entities[each.region]].append(each)
    for entity, own in by_class.items():
        added, deleted = sum(each.added for each in own), sum(each.deleted for each in own)
        yield EntityChange(entity, commit, own[0].file, added, deleted, changes_code=True)
