"""Which of a measured tree's methods each commit changed, by following their lines from version to version."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from msgspec import structs

from extractor.discovery.git import objects_of
from extractor.discovery.roles import language_of, role_of
from extractor.entities import Entity, members
from extractor.facts import Line
from extractor.history.commits import Change, Commit, History
from extractor.history.edits.hunks import Diff, diffs_of, store_files
from extractor.history.tracing.entity_changes import EntityChange, changes_to, whole_change
from extractor.history.tracing.line_owners import Edit, Owners, Version, carry, filled_in, owners_of, slid
from extractor.history.tracing.steps import Direction, Step, steps_through, without_gaps
from extractor.lexing.code_lines import code_lines
from extractor.linking.system import Function, System
from extractor.names import simple_name
from extractor.running.cache import Cache
from extractor.running.digests import digest


class _Found(NamedTuple):
    """An EntityChange as the cache holds it."""

    commit: str
    method: int
    file: int
    added: int
    deleted: int
    changes_code: bool
    measured_lines: int
    creates: bool
    other_file: int


class _Methods:
    """The methods that have bodies, numbered from 1."""

    def __init__(self, system: System) -> None:
        self.entities: dict[int, Entity] = {}
        self.spans: dict[str, list[tuple[int, int, int]]] = {file.source.path: [] for file in system.files}
        self.lengths = {file.source.path: len(file.facts.lines or b"") for file in system.files}
        self.unparsed: dict[str, Entity] = {}
        for entity, file, code in members(system, "method", ranked=True):
            if isinstance(code, Function):
                self.entities[number := len(self.entities) + 1] = entity
                (first, last), lines = entity.span, file.facts.lines or b""
                first = next((n for n, bits in enumerate(lines[first - 1 : last], first) if bits & Line.CODE), first)
                self.spans[entity.file].append((number, first, last))
            else:
                self.unparsed[entity.file] = entity

    def outer(self) -> list[int]:
        """For each, the method whose text holds it, or 0."""
        outer = [0] * (len(self.entities) + 1)
        for spans in self.spans.values():
            around: list[tuple[int, int]] = []
            for number, _, last in sorted(spans, key=lambda span: (span[1], -span[2])):
                while around and around[-1][1] < last:
                    around.pop()
                outer[number] = around[-1][0] if around else 0
                around.append((number, last))
        return outer


def in_methods(
    history: History, system: System, root: Path, commits: Sequence[Commit], cache: Cache, later: Sequence[Commit] = ()
) -> list[EntityChange]:
    """What these commits changed in the methods of `system`, which is the code at the head of `history`.

    The commits may be in `history`, or in `later`, the log of what followed it.
    """
    methods = _Methods(system)
    paths = history.paths(methods.spans)
    asked = _each_once(commits)
    # A method may have moved to another file in any commit on the way, so none of those is passed over.
    found = _walk_back(history, system, methods, root, _as_far_as(history.log[::-1], asked), cache)
    onward = steps_through(_as_far_as(later, asked), paths.keys() | _added(history, later), "forward")
    changes = [
        EntityChange(methods.entities[each.method], asked[each.commit], *each[2:])
        for each in found + _cached_walk(history, methods, root, onward, "forward", cache)
        if each.commit in asked
    ]
    order = {commit.id: index for index, commit in enumerate([*history.log, *later])}
    changes.sort(key=lambda change: order[change.commit.id])
    whole = changes_to(history, methods.unparsed, asked.values())
    changes += [whole_change(methods.unparsed[path], commit, change) for path, commit, change in whole]
    return _as_listed(changes, methods, paths, commits)


def _as_far_as(log: Sequence[Commit], asked: Collection[str]) -> Sequence[Commit]:
    return log[: max((count for count, commit in enumerate(log, 1) if commit.id in asked), default=0)]


def _walk_back(
    history: History, system: System, methods: _Methods, root: Path, log: Sequence[Commit], cache: Cache
) -> list[_Found]:
    """The longest walk is remembered, as files and classes ask for the same one as methods."""
    key = _walk_back, history.head.id
    length, found = cast("tuple[int, list[_Found]]", system.memo.get(key, (0, [])))
    if length < len(log):
        paths = history.paths(methods.spans)
        steps = steps_through(log, paths.keys() | _deleted(history, paths), "backward")
        found = _cached_walk(history, methods, root, steps, "backward", cache)
        system.memo[key] = len(log), found
    return found


def _each_once(commits: Iterable[Commit]) -> dict[str, Commit]:
    """Several faults may each have some of one commit's changes."""
    found: dict[str, Commit] = {}
    for commit in commits:
        if (other := found.setdefault(commit.id, commit)) is not commit:
            changes = {change.file: change for change in (*other.changes, *commit.changes)}
            found[commit.id] = structs.replace(commit, changes=list(changes.values()))
    return found


def _deleted(history: History, paths: dict[int, str]) -> set[int]:
    """The files that are gone, from which today's methods may have come."""
    last = {each.file: each for commit in history.log for each in chain(commit.changes, *commit.combined)}
    gone = {file: change.path for file, change in last.items() if not change.blob and file not in paths}
    return {file for file, path in gone.items() if role_of(path.removeprefix(history.prefix)) == "production"}


def _added(history: History, later: Sequence[Commit]) -> set[int]:
    """The files that came later, to which the measured methods may have gone."""
    changes = (change for commit in later for change in commit.changes or commit.moves)
    new = {each.file: each.path for each in changes if not each.old_path and each.path.startswith(history.prefix)}
    return {file for file, path in new.items() if role_of(path.removeprefix(history.prefix)) == "production"}


def _cached_walk(
    history: History, methods: _Methods, root: Path, steps: list[Step], direction: Direction, cache: Cache
) -> list[_Found]:
    if not steps:
        return []
    is_backward = direction == "backward"
    files = {edge.file for step in steps for edge in step.edges}
    paths = {
        file: path for file, path in history.paths(methods.spans).items() if file in files and methods.lengths[path]
    }
    texts = (digest((root / path).read_bytes()) for path in paths.values())
    inputs = [steps, direction, list(paths), methods.spans, history.fetches]
    key = digest(ascii(inputs), *texts)  # a path need not be UTF-8
    traces = cache.store("traced changes", list[_Found])
    if (saved := traces.get(key)) is not None:
        return saved
    with objects_of(history.folder) as objects:
        blobs = dict(zip(paths, store_files(objects, [root / path for path in paths.values()]), strict=True))
        owners = {
            (file, blobs[file]): owners_of(methods.lengths[path], methods.spans[path]) for file, path in paths.items()
        }
        steps = without_gaps(steps, blobs, direction)
        changes = [
            Change(path, path, *((near, far) if is_backward else (far, near)), file=file)
            for step in steps
            for file, path, near, far in step.edges
        ]
        diffs = zip(history.run.counting("Tracing methods", changes), diffs_of(objects, changes, cache), strict=True)
        edits = (_edits(diff, change.path, is_backward) if diff else None for change, diff in diffs)
        found = list(_walk(steps, owners, edits, methods.outer(), is_backward))
    traces.put(key, found)
    return found


def _walk(
    steps: list[Step],
    owners: dict[tuple[int, str], Owners],
    edits: Iterator[list[Edit] | None],
    outer: list[int],
    is_backward: bool,
) -> Iterator[_Found]:
    uses = Counter((file, near) for step in steps for file, _, near, _ in step.edges)
    unowned = owners_of(0, [])
    for commit, edges, _ in steps:
        versions = []
        for file, _, near, _ in edges:
            uses[file, near] -= 1
            own = owners.get((file, near), unowned) if uses[file, near] else owners.pop((file, near), unowned)
            own_edits = next(edits)
            # Where the text is not at hand, the trail ends.
            versions.append(Version(unowned, []) if own_edits is None else Version(own, own_edits))
        carried, changed = carry(versions, outer)
        for (file, _, _, far), own in zip(edges, carried, strict=True):
            if far and uses[file, far]:
                # Two branches lead to the version where they part or meet, and each may know methods that one lacks.
                owners[file, far] = filled_in(own, owners[file, far]) if (file, far) in owners else own
        for method, edit in changed.items() if commit else ():
            if edit.near or edit.far:
                lines = (len(edit.near), len(edit.far)) if edit.changes_code else (0, 0)
                change, other_file = (commit, method, edges[edit.version].file), edges[edit.far_version].file
                if is_backward:
                    yield _Found(*change, *lines, edit.changes_code, edit.measured_lines, edit.is_absent, other_file)
                else:
                    yield _Found(*change, *lines[::-1], edit.changes_code, 0, False, other_file)


def _edits(diff: Diff, path: str, is_backward: bool) -> list[Edit]:
    def code(lines: list[str]) -> list[str]:
        return code_lines("\n".join([*lines, ""]), language_of(path) or "cpp") if lines else []

    edits = [slid(Edit(h.old_start - 1, code(h.removed), h.new_start - 1, code(h.added))) for h in diff.hunks]
    edits += [Edit(a, [""] * (b - a), c, [""] * (d - c)) for a, b, c, d in diff.others]
    return sorted(Edit(*each[2:], *each[:2]) if is_backward else each for each in edits)


def _as_listed(
    changes: list[EntityChange], methods: _Methods, paths: dict[int, str], commits: Sequence[Commit]
) -> list[EntityChange]:
    """Where a reviewed list names a fault's methods, it has the last word. The lines only choose among overloads."""
    listed = [(commit, change) for commit in commits for change in commit.changes if change.method]
    if not listed:
        return changes
    traced = defaultdict(set)
    for each in changes:
        traced[each.commit.id].add(each.entity)
    named: dict[tuple[str, int], list[EntityChange]] = defaultdict(list)
    for commit, change in listed:
        own = [methods.entities[span[0]] for span in methods.spans.get(paths.get(change.file, ""), ())]
        # If the method has moved, the list names it in a file that does not have it at this revision.
        if alike := _named(change, own) or _named(change, sorted(traced[commit.id])):
            chosen = [entity for entity in alike if entity in traced[commit.id]] or alike[:1]
            named[commit.id, change.file] += [
                EntityChange(each, commit, change.file, None, None, True) for each in chosen
            ]
    others = [each for each in changes if (each.commit.id, each.file) not in named]
    return others + [each for own in named.values() for each in own]


def _named(change: Change, entities: list[Entity]) -> list[Entity]:
    alike = [entity for entity in entities if entity.name == change.method]
    owner = simple_name(change.owner or "")
    return [entity for entity in alike if entity.parent and simple_name(entity.parent.name) == owner] or alike
