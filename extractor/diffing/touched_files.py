"""Reading both versions of each source file that differs from an earlier commit, or saying why that is not possible."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from extractor.diffing.changed_paths import TrackedFiles, tracked_files
from extractor.diffing.inventory import Inventory, source_digests
from extractor.discovery.commit_copy import CommitCopy
from extractor.discovery.roles import language_of, role_of
from extractor.discovery.scratch import scratch_folder
from extractor.discovery.text import Location, RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree
from extractor.errors import SourceError
from extractor.names import first_few

_NAMES_IN_AN_ERROR = 3
_ABSENT = "its text is not in this clone"


class TouchedFiles(NamedTuple):
    """The files that differ between an earlier commit and a tree."""

    touched: list[str]  # the source files
    measured: set[str]  # those of them that are measured, or were until they were removed
    old_texts: dict[str, str]
    new_texts: dict[str, str]
    unreadable: dict[str, str]  # maps a file to the reason; it then has no text on either side
    others: list[str]  # the files that are not Java or C++


def read_touched_files(earlier: Inventory, tree: Tree) -> TouchedFiles:
    """Finds and reads the files that differ. Raises a SourceError if a partial clone lacks a measured one."""
    old, new = earlier.digests, source_digests(tree)
    readable = {path for path in old.keys() & new.keys() if old[path] and new[path]}
    tracked = tracked_files(tree, earlier.commit, readable)
    paths = old.keys() | new.keys() | {path for path in tracked.changed if language_of(path)}
    unknown = _unavailable_submodules(tracked, old)
    touched = sorted(
        path
        for path in paths - tracked.same
        if not (path in readable and old[path] == new[path]) and not path.startswith(unknown)
    )
    to_measure = {file.path for file in tree.files}
    measured = {path for path in touched if path in (to_measure if path in new else earlier.outlines)}
    unreadable = {path: "it is not checked out" for path in touched if path in tracked.now and path not in new}
    measured |= {path for path in unreadable if path not in old and role_of(path) == "production"}
    new_texts = _read(tree.location, (path for path in touched if path in new), unreadable)
    old_texts = _texts_at(tree.path, earlier.commit, [path for path in touched if path in old], unreadable)
    absent = [path for path in touched if path in measured and unreadable.get(path) == _ABSENT]
    if absent and tracked.is_partial_clone:
        commits = " ".join(commit[:12] for commit in (earlier.commit, tree.commit) if commit)
        raise SourceError(
            f"this partial clone lacks a version of {first_few(absent, _NAMES_IN_AN_ERROR)}, so the change cannot be "
            f"compared: run `git diff --stat {commits}` to fetch what is missing, or clone without --filter"
        )
    return TouchedFiles(
        touched,
        measured,
        {path: text for path, text in old_texts.items() if path not in unreadable},
        {path: text for path, text in new_texts.items() if path not in unreadable},
        unreadable,
        sorted(path for path in tracked.changed if not language_of(path)),
    )


def _unavailable_submodules(tracked: TrackedFiles, old_paths: Iterable[str]) -> tuple[str, ...]:
    """Returns the folders of the submodules whose earlier files could not be read. Their files were not added."""
    folders = (f"{path}/" for path in tracked.submodules)
    return tuple(folder for folder in folders if not any(path.startswith(folder) for path in old_paths))


def _texts_at(folder: Path, commit: str, paths: list[str], unreadable: dict[str, str]) -> dict[str, str]:
    if not paths:
        return {}
    with scratch_folder() as name, ExitStack() as stack:
        copy = CommitCopy(folder, commit, Path(name).resolve(), stack)
        copy.copy_files(paths)
        return _read(lambda path: f"{copy.root}/{path}", paths, unreadable)


def _read(locate: Callable[[str], Location], paths: Iterable[str], unreadable: dict[str, str]) -> dict[str, str]:
    """Returns the text of each file. One that has none is added to `unreadable`."""
    texts = {}
    for path in paths:
        try:
            texts[path] = decode(read_bytes(locate(path)))
        except RefusedFileError as error:
            is_absent = isinstance(error.__cause__, FileNotFoundError) and not Path(str(locate(path))).is_symlink()
            unreadable.setdefault(path, _ABSENT if is_absent else str(error))
    return texts
