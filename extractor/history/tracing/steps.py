"""Plans the route of the line tracer, from each version of a file to the next or to the one before.

As in line_owners.py, the near version is the one that has been reached, and the far version is the one to go to.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from extractor.history.commits import Change, Commit

Direction = Literal["backward", "forward"]


class Edge(NamedTuple):
    """A transition from a traced version of a file (`near`) to the next one to trace (`far`), as git blob ids.

    "" means that the file does not exist.
    """

    file: int
    path: str
    near: str
    far: str


class Step(NamedTuple):
    """The transitions between file versions in one commit. They are traced together, so code can move between files."""

    commit: str  # "" for a step that counts for no commit: a merge, uncommitted edits, or another branch's edits
    edges: list[Edge]
    is_merge: bool = False


def steps_through(log: Iterable[Commit], files: Collection[int], direction: Direction) -> list[Step]:
    """Returns a step for each commit that changes these files, and for each parent of a merge that combines them.

    A step lists file versions: from new to old if `direction` is "backward", and otherwise from old to new.
    """

    def edges(changes: Iterable[Change]) -> list[Edge]:
        own = {c.file: c for c in changes if c.file in files and c.blob not in (c.old_blob, "unknown")}
        return [
            Edge(c.file, c.path, *((c.blob, c.old_blob) if direction == "backward" else (c.old_blob, c.blob)))
            for c in own.values()
        ]

    def steps(commit: Commit) -> Iterator[Step]:
        yield Step(commit.id, edges(commit.changes))
        for side in commit.combined:
            yield Step("", edges(_with_renames(side, commit.moves)), is_merge=True)

    return [step for commit in log for step in steps(commit) if step.edges]


def _with_renames(changes: list[Change], moves: list[Change]) -> list[Change]:
    """Makes a file that a merge renamed one change, instead of a deleted file and an added one."""
    renamed = {move.file: move for move in moves if move.old_path}
    return [renamed.get(change.file, change) for change in changes]


def without_gaps(steps: list[Step], measured: Mapping[int, str], direction: Direction) -> list[Step]:
    """Returns the tracing steps with extra transitions (edges) added, so that every version of a file can be reached.

    A version that no edge leads to gets one from the last version of its file that was reached. `measured` has the blob
    of each file where the route starts.
    """
    latest, reached = dict(measured), set(measured.items())
    route = [Step("", [])]
    # One step crosses all the uncommitted edits, so that it sees code that has moved between files.
    first_step = dict.fromkeys(measured, route[0])
    merge, since_merge = None, set[int]()
    for step in steps:
        gaps = []
        for file, path, near, _ in step.edges:
            if near and file in latest and (file, near) not in reached:
                gap = Edge(file, path, latest[file], near)
                if merge and file not in since_merge and all(edge.far == "" for edge in _of_file(merge, file)):
                    # The merge dropped this branch's version of the file, whose code may be in one that it combined.
                    merge.edges[:] = [edge for edge in merge.edges if edge.file != file] + [gap]
                elif file in first_step:
                    first_step[file].edges.append(gap)
                else:
                    gaps.append(gap)
        route += [Step("", gaps), step := step._replace(edges=list(step.edges))]
        if step.is_merge and direction == "backward":
            merge, since_merge = step, set()
        for file, _, near, far in step.edges:
            first_step.pop(file, None)
            reached.update([(file, near), (file, far)])
            latest[file] = far or near
            if step is not merge:
                since_merge.add(file)
    return [step for step in route if step.edges]


def _of_file(step: Step, file: int) -> list[Edge]:
    return [edge for edge in step.edges if edge.file == file]
