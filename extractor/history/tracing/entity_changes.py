"""Where in a measured tree each commit's changes lie: in which files, or in which classes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import objects_of
from extractor.discovery.tree import SourceFile
from extractor.entities import Entity, class_entity, file_entity
from extractor.history.commits import Change, Commit, History
from extractor.history.edits.hunks import Hunk, code_hunks, compare_blobs, store_files
from extractor.linking.system import File, System
from extractor.names import simple_name


class EntityChange(NamedTuple):
    """One commit's part in one entity."""

    entity: Entity
    commit: Commit
    file: int  # as in `Change.file`
    added: int | None
    deleted: int | None
    changes_code: bool
    measured_lines: int = 0  # of a method: those that it wrote and that still stand
    creates: bool = False  # whether it first wrote a method
    other_file: int | None = None  # of a method: its file on the other side of the commit, which may have moved it

    @property
    def files(self) -> tuple[int, ...]:
        return (self.file,) if self.other_file is None or self.other_file == self.file else (self.file, self.other_file)


Nest = tuple[Entity, ...]  # the classes around a line, the outermost first


def in_files(history: History, files: Iterable[SourceFile], commits: Iterable[Commit]) -> Iterator[EntityChange]:
    """`files` are those at the head of `history`. The commits may be earlier or later."""
    entities = {file.path: file_entity(file) for file in files}
    for path, commit, change in changes_to(history, entities, commits):
        yield whole_change(entities[path], commit, change)


def in_classes(history: History, system: System, root: Path, commits: Iterable[Commit]) -> Iterator[EntityChange]:
    """The same for classes. Each changed line is traced to the measured text, where the classes' extents are known."""
    nests = {file.source.path: _nests(file) for file in system.files}
    free = {file.source.path: class_entity(None, file) for file in system.files}
    outermost = {path: sorted({nest[0] for nest in lines if nest}) for path, lines in nests.items()}
    shared = {path for path, lines in nests.items() if len({nest for nest in lines if nest}) > 1}
    traced = []
    for path, commit, change in changes_to(history, nests, commits):
        if change.owner is not None and (named := _named(change.owner, free[path], nests[path])):
            yield from (whole_change(entity, commit, change) for entity in named)
        elif path not in shared:
            yield from (whole_change(entity, commit, change) for entity in outermost[path] or [free[path]])
        elif change.owner is None or change.old_blob:  # else the list's class is not here, and has no lines to trace
            traced.append((path, commit, change))
    if not traced:
        return

    # Of the two sides of a change, the one nearer in time is more like the measured text.
    earlier = {commit.id for commit in history.commits}
    with objects_of(history.folder) as objects:
        measured = dict(zip(shared, store_files(objects, [root / path for path in shared]), strict=True))
        bridges = [(measured[path], c.blob if commit.id in earlier else c.old_blob) for path, commit, c in traced]
        edits = code_hunks(objects, [change for _, _, change in traced], history.run.cache)
        diffs = edits, compare_blobs(objects, bridges, ["--ignore-all-space"])
        steps = history.run.counting("Tracing classes", traced)
        for (path, commit, change), hunks, bridge in zip(steps, *diffs, strict=True):
            if hunks is None or bridge is None:
                yield from (whole_change(entity, commit, change) for entity in outermost[path])
                continue
            towards = hunks if commit.id in earlier else [hunk.undone() for hunk in hunks]
            near, far = _tally(towards, _carried(nests[path], bridge))
            added, deleted = (near, far) if commit.id in earlier else (far, near)
            yield from (
                EntityChange(entity, commit, change.file, added[entity], deleted[entity], True) for entity in near + far
            )


def changes_to(
    history: History, paths: Iterable[str], commits: Iterable[Commit]
) -> Iterator[tuple[str, Commit, Change]]:
    known = history.paths(paths)
    for commit in commits:
        for change in commit.changes:
            if change.file in known and change.blob not in ("", change.old_blob):
                yield known[change.file], commit, change


def _named(name: str, free: Entity, nests: list[Nest]) -> list[Entity]:
    """The file's classes of that name, or else of its last part, as a package or namespace may have changed."""
    if not name:
        return [free]
    classes = sorted({entity for nest in nests for entity in nest})
    return [each for each in classes if each.name == name] or [
        each for each in classes if simple_name(each.name) == simple_name(name)
    ]


def whole_change(entity: Entity, commit: Commit, change: Change) -> EntityChange:
    return EntityChange(entity, commit, change.file, change.added, change.deleted, change.changes_code)


def _nests(file: File) -> list[Nest]:
    """For each line of the file. A C++ method's body belongs to its class, wherever that is defined."""
    extents = [(each.facts.first_line, each.facts.last_line, class_entity(each, file)) for each in file.classes]
    extents += [
        (each.facts.first_line, each.facts.last_line, class_entity(each.owner, file)) for each in file.functions
    ]
    nests: list[Nest] = [()] * len(file.facts.lines or b"")
    for first, last, entity in sorted(extents, key=lambda extent: (extent[0], -extent[1])):
        nests[first - 1 : last] = [nest if entity in nest else (*nest, entity) for nest in nests[first - 1 : last]]
    return nests


def _carried(nests: list[Nest], hunks: Sequence[Hunk]) -> list[Nest]:
    """The nests of another version's lines. Replaced lines take those of the lines that they replace, in proportion."""
    result: list[Nest] = []
    done = 0
    for hunk in hunks:
        start, count = hunk.old_start - 1, len(hunk.added)
        replaced = nests[start : start + len(hunk.removed)] or [_gap(nests, start)]
        result += nests[done:start] + [replaced[index * len(replaced) // count] for index in range(count)]
        done = start + len(hunk.removed)
    return result + nests[done:]


def _tally(hunks: Sequence[Hunk], nests: list[Nest]) -> tuple[Counter[Entity], Counter[Entity]]:
    """The added and the removed lines of each innermost class, from the nests of the hunks' new side."""
    added: Counter[Entity] = Counter()
    removed: Counter[Entity] = Counter()
    for hunk in hunks:
        start, count = hunk.new_start - 1, len(hunk.removed)
        own = nests[start : start + len(hunk.added)]
        added.update(nest[-1] for nest in own if nest)
        own = own or [_gap(nests, start)]
        removed.update(nest[-1] for index in range(count) if (nest := own[index * len(own) // count]))
    return added, removed


def _gap(nests: list[Nest], index: int) -> Nest:
    """The classes that hold both the line before `index` and the line at it."""
    if not 0 < index < len(nests):
        return ()
    return tuple(entity for entity in nests[index - 1] if entity in nests[index])
