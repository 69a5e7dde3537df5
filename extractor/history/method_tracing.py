"""Which of a measured tree's methods each commit changed, by following their lines from version to version."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack, structs

from extractor.discovery.git import objects_of
from extractor.discovery.roles import language_of, role_of
from extractor.entities import Entity, members
from extractor.facts import Line
from extractor.history.batches import history_version
from extractor.history.commits import Change, Commit, History
from extractor.history.hunks import Diff, diffs_of, store_files
from extractor.history.line_owners import Edit, Owners, Version, carry, owners_of, slid
from extractor.history.tokens import code_lines
from extractor.history.tracing import EntityChange, changes_to, whole_change
from extractor.linking.system import Function, System
from extractor.names import simple_name
from extractor.running.cache import Cache, digest


class _Move(NamedTuple):
    """From one version of a file to another."""

    file: int
    path: str
    near: str
    far: str


class _Step(NamedTuple):
    commit: str  # "" for a step over what was not asked about: uncommitted edits, or another branch's
    moves: list[_Move]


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
    history: History, system: System, root: Path, commits: Sequence[Commit], store: Cache
) -> list[EntityChange]:
    """`system` is the code at the head of `history`. The commits may be earlier or later."""
    methods = _Methods(system)
    paths = history.paths(methods.spans)
    earlier = {commit.id: index for index, commit in enumerate(history.commits)}
    asked = _each_once(commits)
    # A method may have come from another file in any commit since, so none of those is passed over.
    start = min((earlier[name] for name in asked if name in earlier), default=len(earlier))
    backward = _moves(reversed(history.commits[start:]), paths.keys() | _deleted(history, paths), is_backward=True)
    later = sorted((commit for name, commit in asked.items() if name not in earlier), key=lambda commit: commit.time)
    forward = _moves(later, set(paths), is_backward=False)
    changes = [
        EntityChange(methods.entities[each.method], asked[each.commit], *each[2:])
        for steps, is_backward in ((backward, True), (forward, False))
        for each in _cached_walk(history, methods, root, steps, is_backward, store)
        if each.commit in asked
    ]
    changes.sort(key=lambda change: earlier.get(change.commit.id, len(earlier) + change.commit.time))
    whole = changes_to(history, methods.unparsed, asked.values())
    changes += [whole_change(methods.unparsed[path], commit, change) for path, commit, change in whole]
    return _as_listed(changes, methods, paths, commits)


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
    last = {change.file: change for commit in history.commits for change in commit.changes}
    gone = {file: change.path for file, change in last.items() if not change.blob and file not in paths}
    return {file for file, path in gone.items() if role_of(path.removeprefix(history.prefix)) == "production"}


def _moves(commits: Iterable[Commit], files: set[int], is_backward: bool) -> list[_Step]:
    steps = []
    for commit in commits:
        changes = {c.file: c for c in commit.changes if c.file in files and c.blob not in (c.old_blob, "unknown")}
        moves = [
            _Move(c.file, c.path, *((c.blob, c.old_blob) if is_backward else (c.old_blob, c.blob)))
            for c in changes.values()
        ]
        if moves:
            steps.append(_Step(commit.id, moves))
    return steps


def _cached_walk(
    history: History, methods: _Methods, root: Path, steps: list[_Step], is_backward: bool, store: Cache
) -> list[_Found]:
    if not steps:
        return []
    files = {move.file for step in steps for move in step.moves}
    paths = {file: path for file, path in history.paths(methods.spans).items() if file in files and methods.spans[path]}
    texts = (digest((root / path).read_bytes()) for path in paths.values())
    inputs = [steps, is_backward, list(paths), methods.spans, history.fetches]
    key = digest(history_version(), msgpack.encode(inputs), *texts)
    if kept := store.get([key]).get(key):
        return msgpack.decode(kept, type=list[_Found])
    with objects_of(history.folder) as objects:
        blobs = dict(zip(paths, store_files(objects, [root / path for path in paths.values()]), strict=True))
        owners = {
            (file, blobs[file]): owners_of(methods.lengths[path], methods.spans[path]) for file, path in paths.items()
        }
        steps = _joined_up(steps, blobs)
        changes = [
            Change(path, path, *((near, far) if is_backward else (far, near)), file=file)
            for step in steps
            for file, path, near, far in step.moves
        ]
        diffs = zip(history.run.counting("Tracing methods", changes), diffs_of(objects, changes, store), strict=True)
        edits = (_edits(diff, change.path, is_backward) if diff else None for change, diff in diffs)
        found = list(_walk(steps, owners, edits, methods.outer(), is_backward))
    store.put({key: msgpack.encode(found)})
    return found


def _joined_up(steps: list[_Step], measured: dict[int, str]) -> list[_Step]:
    """With a step to each version that no other leads to, from the last one of its file that was reached."""
    latest, reached = dict(measured), set(measured.items())
    joined = []
    for step in steps:
        gaps = [
            _Move(file, path, latest[file], near)
            for file, path, near, _ in step.moves
            if near and file in latest and (file, near) not in reached
        ]
        joined += [_Step("", gaps), step] if gaps else [step]
        for file, _, near, far in step.moves:
            reached.update([(file, near), (file, far)])
            latest[file] = far or near
    return joined


def _walk(
    steps: list[_Step],
    owners: dict[tuple[int, str], Owners],
    edits: Iterator[list[Edit] | None],
    outer: list[int],
    is_backward: bool,
) -> Iterator[_Found]:
    uses = Counter((file, near) for step in steps for file, _, near, _ in step.moves)
    unowned = owners_of(0, [])
    for commit, moves in steps:
        versions = []
        for file, _, near, _ in moves:
            uses[file, near] -= 1
            own = owners.get((file, near), unowned) if uses[file, near] else owners.pop((file, near), unowned)
            own_edits = next(edits)
            # Where the text is not at hand, the trail ends.
            versions.append(Version(unowned, []) if own_edits is None else Version(own, own_edits))
        carried, changed = carry(versions, outer)
        for (file, _, _, far), own in zip(moves, carried, strict=True):
            if uses[file, far]:
                owners[file, far] = own
        for method, edit in changed.items() if commit else ():
            if edit.near or edit.far:
                lines = (len(edit.near), len(edit.far)) if edit.changes_code else (0, 0)
                change = commit, method, moves[edit.version].file
                if is_backward:
                    yield _Found(*change, *lines, edit.changes_code, edit.measured_lines, edit.is_absent)
                else:
                    yield _Found(*change, *lines[::-1], edit.changes_code, 0, False)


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
        if alike := _named(change, own):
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
