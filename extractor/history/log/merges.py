"""Finds how merges changed the paths of files: subtrees that were merged in under a folder, and files that moved."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from extractor.discovery.git import Objects, path_text
from extractor.discovery.roles import language_of
from extractor.history.batches import batches_of, cache_key, map_batches
from extractor.history.commits import Change, Commit
from extractor.history.log.changed_files import changed_files
from extractor.running.run import Run


def root_commits(log: Sequence[Commit], cut_off: frozenset[str]) -> dict[str, str]:
    """Maps each commit's id to the root commit that its first parents lead to. A shallow clone's roots count as one.

    `cut_off` has the commits whose parents a shallow clone lacks.
    """
    roots: dict[str, str] = {}
    for commit in log:
        own = log[0].id if commit.id in cut_off else commit.id
        roots[commit.id] = roots[commit.parents[0]] if commit.parents else own
    return roots


def place_merged_files(objects: Objects, log: Sequence[Commit], run: Run) -> None:
    """Rewrites the paths in commits of a repository that was merged in as a subtree, adding the subtree's folder.

    It also records the files that each merge moved or combined, in `Commit.moves` and `Commit.combined`.
    """
    roots = root_commits(log, objects.cut_off)
    merges = [commit for commit in log if len(commit.parents) > 1]
    joins: dict[str, tuple[str, str]] = {}  # by a root: the root of the project that it joined, and the folder there
    for merge in merges:
        for parent in merge.parents[1:]:
            ours, theirs = roots[merge.id], roots[parent]
            if theirs != log[0].id and theirs not in joins and theirs not in _hosts(ours, joins):
                joins[theirs] = ours, _folder_of(objects, parent, merge, run)
    folders = {root: "".join(joins[host][1] for host in reversed(_hosts(root, joins)[:-1])) for root in joins}

    def below(name: str, path: str) -> str:
        return path and folders.get(roots[name], "") + path

    for commit in log:
        for change in commit.changes if folders.get(roots[commit.id]) else ():
            change.path, change.old_path = below(commit.id, change.path), below(commit.id, change.old_path)

    _set_moves(objects, merges, below, run)


def _set_moves(objects: Objects, merges: Sequence[Commit], below: Callable[[str, str], str], run: Run) -> None:
    """Sets `Commit.moves` and `Commit.combined`. `below` gives the full path for a commit's id and a path in it."""
    for merge, combined in zip(merges, _combined_changes(objects, merges, run), strict=True):
        merge.combined = combined
    new = {merge.id: paths for merge in merges if (paths := _new_paths(merge))}
    sides = [(merge, parent) for merge in merges if merge.id in new for parent in merge.parents]
    compared = changed_files(objects, [f"{merge.id} {parent}" for merge, parent in sides], run)
    for (merge, parent), changes in zip(sides, compared, strict=True):
        for change in changes:
            if change.old_path and change.path in new[merge.id]:
                new[merge.id].remove(change.path)
                change.path, change.old_path = below(merge.id, change.path), below(parent, change.old_path)
                if change.path != change.old_path:
                    merge.moves.append(change)
    for merge in merges:
        for change in chain.from_iterable(merge.combined):
            is_created = change.path in new.get(merge.id, ())
            change.path, change.old_path = below(merge.id, change.path), below(merge.id, change.old_path)
            if is_created and change not in merge.moves:
                merge.moves.append(change)


def _hosts(root: str, joins: dict[str, tuple[str, str]]) -> list[str]:
    """Returns this root, the root of the project that it was merged into, and so on."""
    hosts = [root]
    while hosts[-1] in joins:
        hosts.append(joins[hosts[-1]][0])
    return hosts


def _folder_of(objects: Objects, parent: str, merge: Commit, run: Run) -> str:
    """Returns the folder in which a merge put the files of a parent that has its own root: "" or "a/b/"."""
    asked = [f"{merge.id} {merge.parents[0]}"]
    arrived = [change for change in changed_files(objects, asked, run)[0] if change.blob]
    listed = path_text(objects.read("ls-tree", "-r", "-z", parent)).split("\0")[:-1]
    blobs = {path: about.split()[2] for about, _, path in (line.partition("\t") for line in listed)}
    votes: Counter[str] = Counter()
    for change in arrived:
        for start in (0, *(index + 1 for index, letter in enumerate(change.path) if letter == "/")):
            if blob := blobs.get(change.path[start:]):
                votes[change.path[:start]] += 1 + (blob == change.blob)
    return max(votes, key=votes.__getitem__, default="")


def _combined_changes(objects: Objects, merges: Sequence[Commit], run: Run) -> Iterator[list[list[Change]]]:
    """Yields `Commit.combined` for each merge. This is quick, because most merges take each file from one parent."""

    def compare(batch: Sequence[str]) -> bytes:
        options = ("--stdin", "--always", "-c", "-r", "-z", "--raw", "--no-renames")
        return objects.read("diff-tree", *options, stdin="".join(f"{name}\n" for name in batch).encode())

    batches = batches_of([merge.id for merge in merges])
    store = run.cache.store("merges", bytes)
    found: dict[str, list[list[Change]]] = {merge.id: [[] for _ in merge.parents] for merge in merges}
    for answer in map_batches(store, batches, lambda batch: cache_key(objects, *batch), compare, run, "Reading merges"):
        fields = iter(path_text(answer).split("\0")[:-1])
        sides: list[list[Change]] = []
        for field in fields:  # a merge's id, or else the modes, blobs and statuses of a file, which its path follows
            if field in found:
                sides = found[field]
            elif language_of(path := next(fields)):
                *old_blobs, blob = (name if name.strip("0") else "" for name in field.split()[len(sides) + 1 : -1])
                for side, old_blob in zip(sides, old_blobs, strict=True):
                    side.append(Change(path, path if old_blob else "", blob, old_blob))
    return (sides if any(sides) else [] for sides in found.values())


def _new_paths(merge: Commit) -> set[str]:
    """Returns the source files of a merge that none of its parents has."""
    return {own[0].path for own in zip(*merge.combined, strict=True) if not any(each.old_blob for each in own)}
