"""Finds the regions (methods or classes) that each commit changed, by following their lines from version to version.

Only the measured version is parsed. steps.py plans the route through the other versions, and line_owners.py takes
each step.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, cast

from msgspec import msgpack

from extractor.discovery.git import objects_of
from extractor.discovery.roles import language_of, role_of
from extractor.discovery.tree import Tree
from extractor.history.commits import Change, Commit, History
from extractor.history.edits.hunks import Diff, diffs_of, store_files
from extractor.history.tracing.copies import Copies
from extractor.history.tracing.line_owners import (
    Edit,
    Owners,
    Version,
    carry_owners,
    merge_owners,
    owners_of,
    slide_past_braces,
)
from extractor.history.tracing.regions import Regions
from extractor.history.tracing.steps import Direction, Step, steps_through, without_gaps
from extractor.lexing.code_lines import code_lines
from extractor.linking.system import System
from extractor.running.digests import digest
from extractor.running.memory import collector_paused

UNKNOWN = 0  # in place of a class's region: the commit changed a version of the file in which no class could be traced


class RegionChange(NamedTuple):
    """What one commit changed in one method or class. The fields from `file` on are those of an EntityChange."""

    commit: str
    region: int
    file: int
    added: int
    deleted: int
    changes_code: bool
    measured_lines: int
    creates: bool
    other_file: int


@collector_paused()
def trace_lines(
    history: History, system: System, regions: Regions, tree: Tree, commits: Collection[str], later: Sequence[Commit]
) -> list[RegionChange]:
    """Returns what the commits with these ids changed in the methods or classes (`regions`) of `system`.

    `system` is the code at the head of `history`, and `tree` has its files. The commits may be in `history`, or in
    `later`, the log of what followed it. Methods are followed from one file to another. Classes are not: the history of
    a class stays with its files.
    """
    files = history.paths(regions.spans).keys()
    follows_moves = regions.level == "method"
    # Lines may have moved in any commit on the way, so no commit is skipped.
    earlier = _up_to_last_of(history.log[::-1], commits)
    # The longest walk back is remembered, because commits and fixes, at every level, all need the same one.
    key = trace_lines, regions.level, history.head.id
    length, found = cast("tuple[int, list[RegionChange]]", system.memo.get(key, (0, [])))
    if length < len(earlier):
        steps = steps_through(earlier, files | _deleted_files(history, files) if follows_moves else files, "backward")
        found = _cached_walk(history, regions, tree, steps, "backward")
        system.memo[key] = len(earlier), found
    onward = files | _added_files(history, later) if follows_moves else files
    steps = steps_through(_up_to_last_of(later, commits), onward, "forward")
    return [each for each in found + _cached_walk(history, regions, tree, steps, "forward") if each.commit in commits]


def _up_to_last_of(log: Sequence[Commit], ids: Collection[str]) -> Sequence[Commit]:
    return log[: max((count for count, commit in enumerate(log, 1) if commit.id in ids), default=0)]


def _deleted_files(history: History, measured: Collection[int]) -> set[int]:
    """Returns the production files that were deleted. The measured methods may have come from them."""
    last = {each.file: each for commit in history.log for each in chain(commit.changes, *commit.combined)}
    gone = {file: change.path for file, change in last.items() if not change.blob and file not in measured}
    return {file for file, path in gone.items() if role_of(path.removeprefix(history.prefix)) == "production"}


def _added_files(history: History, later: Sequence[Commit]) -> set[int]:
    """Returns the production files that were added later. The measured methods may have moved to them."""
    changes = (change for commit in later for change in commit.changes or commit.moves)
    new = {each.file: each.path for each in changes if not each.old_path and each.path.startswith(history.prefix)}
    return {file for file, path in new.items() if role_of(path.removeprefix(history.prefix)) == "production"}


def _cached_walk(
    history: History, regions: Regions, tree: Tree, steps: list[Step], direction: Direction
) -> list[RegionChange]:
    """Takes the steps, starting from the measured files, unless the cache has the result."""
    if not steps:
        return []
    is_backward, cache, lengths = direction == "backward", history.run.cache, regions.line_counts
    files = {edge.file for step in steps for edge in step.edges}
    paths = {file: path for file, path in history.paths(regions.spans).items() if file in files and lengths[path]}
    on_disk = {path: tree.root / path for path in paths.values() if path not in tree.held}
    texts = (digest(on_disk[path].read_bytes()) if path in on_disk else tree.held[path].blob for path in paths.values())
    # The paths are kept apart, because they need not be UTF-8.
    names = "\0".join([*regions.spans, *(edge.path for step in steps for edge in step.edges)])
    route = [(commit, is_merge, [(file, near, far) for file, _, near, far in own]) for commit, own, is_merge in steps]
    inputs = [route, direction, list(paths), regions.level, list(regions.spans.values()), history.fetches]
    key = digest(msgpack.encode(inputs), names, "\0".join(regions.method_names()), *texts)
    traces = cache.store("traced changes", list[RegionChange])
    if (saved := traces.get(key)) is not None:
        return saved
    with objects_of(history.folder) as objects:
        stored = dict(zip(on_disk, store_files(objects, list(on_disk.values())), strict=True))
        blobs = {file: stored.get(path) or tree.held[path].blob for file, path in paths.items()}
        owners = {(file, blobs[file]): owners_of(lengths[path], regions.spans[path]) for file, path in paths.items()}
        steps = without_gaps(steps, blobs, direction)
        if regions.level == "class":  # one file at a time, so that no region moves to another
            steps = [step._replace(edges=[edge]) for step in steps for edge in step.edges]
        changes = [
            Change(path, path, *((near, far) if is_backward else (far, near)), file=file)
            for step in steps
            for file, path, near, far in step.edges
        ]
        stage = "Tracing classes" if regions.level == "class" else "Tracing methods"
        diffs = zip(history.run.counting(stage, changes), diffs_of(objects, changes, cache), strict=True)
        edits = (_edits(diff, change.path, is_backward) if diff else None for change, diff in diffs)
        found = list(_walk(steps, owners, edits, regions, is_backward))
    traces.put(key, found)
    return found


def _walk(
    steps: list[Step],
    owners: dict[tuple[int, str], Owners],
    edits: Iterator[list[Edit] | None],
    regions: Regions,
    is_backward: bool,
) -> Iterator[RegionChange]:
    """Carries `owners`, which are by file and blob, across each step. `edits` has an item for each edge."""
    uses = Counter((file, near) for step in steps for file, _, near, _ in step.edges)
    unowned, enclosing, is_class = owners_of(0, []), regions.enclosing(), regions.level == "class"
    copies = Copies(regions.method_names(), enclosing)
    for commit, edges, _ in steps:
        versions = []
        for file, _, near, _ in edges:
            uses[file, near] -= 1
            own = owners.get((file, near), unowned) if uses[file, near] else owners.pop((file, near), unowned)
            own_edits = next(edits)
            # The tracing of a file ends at a version whose text the clone lacks.
            versions.append(Version(unowned, []) if own_edits is None else Version(own, own_edits))
            if is_class and commit and own_edits != [] and not any(versions[-1].owners):
                yield RegionChange(commit, UNKNOWN, file, 0, 0, True, 0, False, file)
        carried, changed = carry_owners(versions, enclosing, copies.first_copy, of_classes=is_class)
        counted = copies.by_method(changed) if commit else {}
        if commit and not is_class:
            copies.follow(commit, versions, carried, changed)
        for (file, _, _, far), own in zip(edges, carried, strict=True):
            if far and uses[file, far]:
                # Two branches lead to the version where they part or meet, and each may know regions that one lacks.
                other = owners.get((file, far))
                owners[file, far] = own if other is None else merge_owners(own, other, copies.first_copy)
        for region, edit in counted.items():
            if edit.near or edit.far:
                changes_code = edit.changes_code
                lines = (len(edit.near), len(edit.far)) if changes_code else (0, 0)
                change, other_file = (commit, region, edges[edit.version].file), edges[edit.far_version].file
                if is_backward:
                    yield RegionChange(*change, *lines, changes_code, edit.measured_lines, edit.is_absent, other_file)
                else:
                    yield RegionChange(*change, *lines[::-1], changes_code, 0, False, other_file)


def _edits(diff: Diff, path: str, is_backward: bool) -> list[Edit]:
    """Converts a diff to edits from the near version to the far one."""
    language = language_of(path) or "cpp"

    def code(lines: list[str]) -> list[str]:
        return code_lines("\n".join([*lines, ""]), language) if lines else []

    edits = [
        slide_past_braces(Edit(h.old_start - 1, code(h.removed), h.new_start - 1, code(h.added))) for h in diff.hunks
    ]
    edits += [Edit(a, [""] * (b - a), c, [""] * (d - c)) for a, b, c, d in diff.others]
    return sorted(Edit(*each[2:], *each[:2]) if is_backward else each for each in edits)
