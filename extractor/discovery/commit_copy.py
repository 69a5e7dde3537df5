"""Copying one commit's files to a folder. The stored bytes are used, so no git attribute, filter or hook runs."""

import errno
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from io import BytesIO
from itertools import accumulate, groupby
from os.path import splitdrive
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

from extractor.discovery.git import GitError, Objects, git, objects_of, path_text
from extractor.discovery.listing import LINK_MODE, SUBMODULE_MODE, Listing
from extractor.discovery.patterns import name_pattern
from extractor.discovery.roles import language_of
from extractor.discovery.text import MAX_FILE_BYTES, HeldFile
from extractor.errors import SourceError

_BAD_NAME = {errno.EEXIST, errno.EILSEQ, errno.EINVAL, errno.ENAMETOOLONG, errno.ENOENT, errno.ENOTDIR}
_BATCH_BYTES = 64 * 2**20
_UNSAFE_PART = re.compile(r"[/\\](?:\.\.?|\.git)?[/\\]")
_JAVA_TEST = re.compile(r"(?:^|/)src/test/java/.*\.java$")
_INCLUDE = re.compile(rb'#[ \t]*(?:include|include_next|import|embed|define[ \t]+\w+)[ \t]*["<]([^">\r\n]+)')


class _Entry(NamedTuple):
    objects: Objects  # a submodule has its own object store
    mode: str
    blob: str


def is_bare(folder: Path) -> bool:
    """Returns whether the folder is a bare repository or a `.git` folder, which has commits but no working tree."""
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()


def resolve_commit(folder: Path, rev: str) -> str:
    """Returns the full id of the commit that a branch, tag or other revision name refers to.

    Raises a SourceError if there is no such commit, or the folder is not in a git repository.
    """
    try:
        git(folder, "rev-parse", "--git-dir")
    except GitError as error:
        raise SourceError(f"--rev needs a git repository, and {folder} cannot be read as one: {error}") from error
    try:
        # In two steps, as a suffix would be part of the text in `:/text`. A leading ^ makes `^^`, which git refuses.
        named = git(folder, "rev-parse", "--verify", "--end-of-options", rev).decode().strip().replace("^", "^^")
        return git(folder, "rev-parse", "--verify", f"{named}^{{commit}}").decode().strip()
    except GitError as error:
        raise SourceError(f"{folder} has no commit {rev!r}; pass a branch, tag or commit, or fetch it") from error


class CommitCopy:
    """A temporary copy of the files below `folder` at `commit`, and of the files elsewhere that they include."""

    def __init__(self, folder: Path, commit: str, destination: Path, stack: ExitStack) -> None:
        self._stack = stack
        self._prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
        self._top = folder.parents[self._prefix.count("/") - 1] if self._prefix else folder
        self._destination = destination
        self._entries: dict[str, _Entry] = {}
        self._submodules: list[str] = []
        self._absent: set[str] = set()
        self._copied: set[str] = set()
        self.skipped: set[str] = set()  # relative to `root`
        self.held: dict[str, HeldFile] = {}  # likewise
        self.root = destination / self._prefix
        self.root.mkdir(parents=True, exist_ok=True)
        self._read_tree("", commit)

    def copy_source(self, *, with_java_tests: bool = True) -> Listing:
        """Copies the source, build and settings files, and all included files. Returns the commit's listing.

        Without `with_java_tests`, the Java files below `src/test/java` are listed, but only put in `skipped`.
        The other Java files are put in `held` and not on disk, unless a link may lead to them.
        """
        below = self._below(self._entries)
        companion = name_pattern("layout", "companions")
        wanted = {self._prefix + path for path in below if language_of(path) or companion.match(basename(path))}
        self.skipped = set() if with_java_tests else set(filter(_JAVA_TEST.search, below))
        wanted -= {self._prefix + path for path in self.skipped}
        links = {path for path, entry in self._entries.items() if entry.mode == LINK_MODE}
        targets = {path: path_text(data) for path, data in self._contents(links)}
        by_name = defaultdict(set)
        for path in self._entries:
            by_name[basename(path)].add(path)
        linked = {path for target in targets.values() for path in by_name[basename(target)]}
        wanted -= self._hold({path for path in wanted - links - linked if language_of(path) == "java"})
        wanted |= linked
        while wanted := wanted - self._copied - links:
            wanted = {path for name in self._copy(wanted) for path in by_name[name]}
        self._link(targets)
        absent = self._below(self._absent)
        return Listing(set(below), set(self._below(links)), self._below(self._submodules), absent=absent)

    def copy_files(self, paths: Iterable[str]) -> None:
        """Copies these files too. Paths that the commit does not have are skipped."""
        wanted = {self._prefix + path for path in paths} & self._entries.keys()
        self._copy({path for path in wanted - self._copied if not os.path.lexists(self._destination / path)})

    def folder_at_commit(self, folder: Path) -> Path:
        """Returns where a folder of the working tree is in the copy. A folder that the commit lacks is unchanged."""
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(self._top):
            prefix = "".join(f"{part}/" for part in real.relative_to(self._top).parts)
            if any(path.startswith(prefix) for path in self._entries):
                return self._destination / prefix
        return folder

    def _below(self, paths: Iterable[str]) -> list[str]:
        return sorted(path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix))

    def _read_tree(self, folder: str, commit: str) -> None:
        objects = self._stack.enter_context(objects_of(self._top / folder))
        for line in path_text(objects.read("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
            details, _, name = line.partition("\t")
            mode, _, blob = details.split()
            if _UNSAFE_PART.search(f"/{name.lower()}/") or splitdrive(name)[0]:
                continue  # git would not check this out either
            if mode != SUBMODULE_MODE:
                self._entries[folder + name] = _Entry(objects, mode, blob)
                continue
            self._submodules.append(submodule := f"{folder}{name}/")
            self._absent.add(submodule)
            if os.path.lexists(self._top / submodule / ".git"):
                with suppress(GitError):
                    self._read_tree(submodule, blob)
                    self._absent.remove(submodule)

    def _hold(self, paths: set[str]) -> set[str]:
        """Reads these files into `held`, except those that are missing or too large, and returns those it read."""
        for path, data in self._contents(paths):
            if len(data) <= MAX_FILE_BYTES:
                self.held[path.removeprefix(self._prefix)] = HeldFile(self._entries[path].blob, data)
        return {self._prefix + path for path in self.held}

    def _copy(self, paths: set[str]) -> set[str]:
        """Writes these files, and returns the names of the files that they include."""
        self._copied |= paths
        included, folders = set[bytes](), set[str]()
        for path, data in self._contents(paths):
            if language_of(path) != "java":
                included.update(_INCLUDE.findall(data.replace(b"\0", b"")))
            file = self._destination / path
            try:
                if (folder := dirname(path)) not in folders:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    folders.add(folder)
                with file.open("xb") as stream:
                    stream.write(data)
            except OSError as error:  # a name that this system does not allow costs only that file
                if error.errno not in _BAD_NAME:
                    raise
        return {basename(path_text(name).replace("\\", "/")) for name in included}

    def _link(self, targets: dict[str, str]) -> None:
        """Creates the symbolic links. They come after all files and folders, so nothing is written through a link."""
        on_the_way = [*targets, *(self._prefix + path for path in self.held)] if targets else []
        for folder in set(map(dirname, on_the_way)):
            with suppress(OSError):
                (self._destination / folder).mkdir(parents=True, exist_ok=True)
        for path, target in targets.items():
            with suppress(OSError, ValueError):
                (self._destination / path).symlink_to(target)

    def _contents(self, paths: set[str]) -> Iterator[tuple[str, bytes]]:
        groups = defaultdict(list)
        for path in sorted(paths):
            groups[self._entries[path].objects].append(path)
        for objects, group in groups.items():
            for path, data in zip(group, _blobs(objects, [self._entries[path].blob for path in group]), strict=True):
                if data is None:
                    self._absent.add(path)
                else:
                    yield path, data


def _blobs(objects: Objects, blobs: list[str]) -> Iterator[bytes | None]:
    """Yields the bytes of each blob, or None if it is missing.

    A blob over the size limit is replaced by zeros that are just over the limit.
    """
    answers = objects.read("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs).encode()).splitlines()
    sizes = {blob: int(size) for blob, size in zip(blobs, answers, strict=True) if size.isdigit()}
    totals = accumulate(sizes.get(blob, 0) for blob in blobs)
    for _, pairs in groupby(zip(blobs, totals, strict=True), key=lambda pair: pair[1] // _BATCH_BYTES):
        batch = [blob for blob, _ in pairs]
        request = "".join(f"{blob}\n" for blob in batch if blob in sizes and sizes[blob] <= MAX_FILE_BYTES)
        output = BytesIO(objects.read("cat-file", "--batch", stdin=request.encode()))
        for blob in batch:
            if blob not in sizes:
                yield None
            elif sizes[blob] > MAX_FILE_BYTES:
                yield bytes(MAX_FILE_BYTES + 1)
            else:
                output.readline()
                yield output.read(sizes[blob] + 1)[:-1]
