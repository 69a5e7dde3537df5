"""A copy of one commit's files, made from the stored bytes so that no attribute, filter or hook has a say."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from errno import EDQUOT, ENOSPC
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from extractor.discovery.listing import SUBMODULE_MODE, Listing
from extractor.discovery.patterns import word_list
from extractor.discovery.roles import language_of
from extractor.errors import SourceError
from extractor.git import GitError, git
from extractor.text import MAX_FILE_BYTES

_LINK_MODE = "120000"
_BATCH_BYTES = 64 * 2**20
_INCLUDE = re.compile(rb'#[ \t]*(?:include|include_next|import|embed|define[ \t]+\w+)[ \t]*["<]([^">\r\n]+)')


class _Entry(NamedTuple):
    repository: Path  # a submodule's files are in its own
    mode: str
    blob: str


def is_bare(folder: Path) -> bool:
    """Whether this is a repository's own folder, which has no files to read but those of its commits."""
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()


def commit_named(folder: Path, rev: str) -> str:
    try:
        git(folder, "rev-parse", "--git-dir")
    except GitError as error:
        raise SourceError(f"--rev needs a git repository, and {folder} cannot be read as one: {error}") from error
    try:
        named = git(folder, "rev-parse", "--verify", "--end-of-options", rev).decode().strip()
        return git(folder, "rev-parse", "--verify", f"{named.lstrip('^')}^{{commit}}").decode().strip()
    except GitError as error:
        raise SourceError(f"{folder} has no commit {rev!r}; name a branch, tag or commit, or fetch it") from error


class Snapshot:
    """The files below `folder` at `commit`, and those elsewhere in the commit that they include."""

    def __init__(self, folder: Path, commit: str, destination: Path) -> None:
        self._prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
        self._top = folder.parents[self._prefix.count("/") - 1] if self._prefix else folder
        self._destination = destination
        self._entries: dict[str, _Entry] = {}
        self._submodules: list[str] = []
        self._absent: set[str] = set()
        self._copied: set[str] = set()
        self.root = destination / self._prefix
        self.root.mkdir(parents=True, exist_ok=True)
        self._read_tree("", commit)

    def copy_source(self) -> Listing:
        below = self._below(self._entries)
        companion = word_list("layout", "companions")
        wanted = {self._prefix + path for path in below if language_of(path) or companion.match(basename(path))}
        links = {path for path, entry in self._entries.items() if entry.mode == _LINK_MODE}
        targets = {path: os.fsdecode(data) for path, data in self._contents(links)}
        by_name = defaultdict(set)
        for path in self._entries:
            by_name[basename(path)].add(path)
        wanted |= {path for target in targets.values() for path in by_name[basename(target)]}
        while wanted := wanted - self._copied - links:
            wanted = {path for name in self._copy(wanted) for path in by_name[name]}
        self._link(targets)
        absent = self._below(self._absent)
        return Listing(set(below), set(self._below(links)), self._below(self._submodules), absent=absent)

    def copy_file(self, path: str) -> None:
        """Add a file that the settings name."""
        wanted = {self._prefix + path} & self._entries.keys()
        self._copy({path for path in wanted - self._copied if not os.path.lexists(self._destination / path)})

    def then(self, folder: Path) -> Path:
        """A folder of the working tree as it was at the commit. Any other folder is itself."""
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(self._top):
            prefix = "".join(f"{part}/" for part in real.relative_to(self._top).parts)
            if any(path.startswith(prefix) for path in self._entries):
                return self._destination / prefix
        return folder

    def _below(self, paths: Iterable[str]) -> list[str]:
        return sorted(path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix))

    def _read_tree(self, folder: str, commit: str) -> None:
        repository = self._top / folder
        for line in os.fsdecode(git(repository, "ls-tree", "-r", "-z", "--full-tree", commit)).split("\0")[:-1]:
            details, _, name = line.partition("\t")
            mode, _, blob = details.split()
            if {"", ".", "..", ".git"} & set(re.split(r"[/\\]", name.lower())) or Path(name).anchor:
                continue  # git would not check this out either
            if mode != SUBMODULE_MODE:
                self._entries[folder + name] = _Entry(repository, mode, blob)
                continue
            self._submodules.append(submodule := f"{folder}{name}/")
            self._absent.add(submodule)
            if os.path.lexists(self._top / submodule / ".git"):
                with suppress(GitError):
                    self._read_tree(submodule, blob)
                    self._absent.remove(submodule)
        # Asking a partial clone for a blob that it lacks would end the whole command.
        objects = git(repository, "rev-list", "--objects", "--no-object-names", "--missing=print", f"{commit}^{{tree}}")
        missing = {line[1:] for line in objects.decode().split() if line.startswith("?")}
        self._absent |= {path for path, entry in self._entries.items() if entry.blob in missing}

    def _copy(self, paths: set[str]) -> set[str]:
        """Write these files, and return the names that their #include lines end in."""
        self._copied |= paths
        included: set[bytes] = set()
        for path, data in self._contents(paths):
            if language_of(path) != "java":
                included.update(_INCLUDE.findall(data.replace(b"\0", b"")))
            file = self._destination / path
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("xb") as stream:
                    stream.write(data)
            except OSError as error:  # a name that this system does not allow costs only that file
                if error.errno in (ENOSPC, EDQUOT):
                    raise
        return {basename(os.fsdecode(name).replace("\\", "/")) for name in included}

    def _link(self, targets: dict[str, str]) -> None:
        """Links come last, and after all of their folders, so that nothing is ever written through one."""
        for path in targets:
            with suppress(OSError):
                (self._destination / path).parent.mkdir(parents=True, exist_ok=True)
        for path, target in targets.items():
            with suppress(OSError, ValueError):
                (self._destination / path).symlink_to(target)

    def _contents(self, paths: set[str]) -> Iterator[tuple[str, bytes]]:
        by_repository = defaultdict(list)
        for path in sorted(paths - self._absent):
            by_repository[self._entries[path].repository].append(path)
        for repository, group in by_repository.items():
            yield from zip(group, _blobs(repository, [self._entries[path].blob for path in group]), strict=True)


def _blobs(repository: Path, blobs: list[str]) -> Iterator[bytes]:
    """The bytes of each blob, a batch in memory at a time. One past the size limit is zeros, just past the limit."""
    sizes = git(repository, "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs).encode()).split()
    batches: list[list[tuple[str, int]]] = [[]]
    total = 0
    for blob, size in zip(blobs, map(int, sizes), strict=True):
        if total > _BATCH_BYTES:
            batches.append([])
            total = 0
        batches[-1].append((blob, size))
        total += size
    for batch in batches:
        request = "".join(f"{blob}\n" for blob, size in batch if size <= MAX_FILE_BYTES)
        output = git(repository, "cat-file", "--batch", stdin=request.encode())
        end = -1
        for _, size in batch:
            if size > MAX_FILE_BYTES:
                yield bytes(MAX_FILE_BYTES + 1)
            else:
                start = output.index(b"\n", end + 1) + 1
                end = start + size
                yield output[start:end]
