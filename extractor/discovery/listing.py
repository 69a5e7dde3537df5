"""Listing the files of a working tree, without those that git ignores."""

import os
import stat
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from posixpath import dirname
from unicodedata import normalize

from pathspec import GitIgnoreSpec

from extractor.discovery.git import GitError, git, path_text
from extractor.discovery.patterns import git_globs, name_pattern
from extractor.discovery.reading import read_head, read_optional
from extractor.discovery.roles import language_of

LINK_MODE, SUBMODULE_MODE = "120000", "160000"

IgnoreFiles = tuple[tuple[str, GitIgnoreSpec], ...]  # each one's folder and patterns, the innermost first


@dataclass
class Listing:
    """The files found in a tree, and the places that could not be read.

    Paths are relative to the root and use "/". A folder's path ends in "/".
    """

    files: set[str] = field(default_factory=set)  # of any kind, and links to anything
    links: set[str] = field(default_factory=set)
    submodules: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # folders
    sparse: list[str] = field(default_factory=list)  # tracked files that a sparse checkout leaves out
    absent: list[str] = field(default_factory=list)  # files and submodules of a commit that the repository lacks


def list_folder(root: Path) -> Listing:
    """Lists the files below a folder that are not ignored. It asks git if it can, and otherwise walks the folder.

    It also walks the folder if git lists no source file in it.
    """
    listing = Listing()
    if not _ask_git(root, "", listing) or not any(map(language_of, listing.files)):
        # There is no repository, or one around this folder ignores it: the user named it, so its own rules apply.
        listing = Listing(sparse=listing.sparse)
        _walk(root, "", listing)
    return listing


def _ask_git(root: Path, folder: str, listing: Listing) -> bool:
    """Adds the tracked and untracked files below `folder` to the listing. Returns False if git cannot list them."""
    try:
        staged = _lines(git(root / folder, "ls-files", "-z", "--stage", "-t"))
        others = _lines(git(root / folder, "ls-files", "-z", "--others", "--exclude-standard"))
    except GitError:
        return False
    modes = {folder + line.partition("\t")[2]: line[2:8] for line in staged}
    skipped = [folder + line.partition("\t")[2] for line in staged if line.startswith("S")]
    listing.sparse += [path for path in skipped if language_of(path) and not os.path.lexists(root / path)]
    modes |= {folder + name.rstrip("/"): "" for name in others}
    real = {parent for parent in set(map(dirname, modes)) if _is_real(root, parent)}
    for path, mode in modes.items():
        if dirname(path) not in real:  # a tracked folder has since been replaced by a link
            continue
        try:
            kind = os.lstat(f"{root}/{path}").st_mode
        except (FileNotFoundError, NotADirectoryError):  # deleted, or outside a sparse checkout
            continue
        except OSError:
            kind = stat.S_IFREG  # to get a row that says why it cannot be read
        if mode == LINK_MODE and stat.S_ISREG(kind) and "\n" not in read_head(root / path):
            continue  # where it may not make a link, as on Windows, git writes the target's name into a file
        if not stat.S_ISDIR(kind):
            _add(listing, path, stat.S_ISLNK(kind))
        elif mode in (SUBMODULE_MODE, ""):  # git does not look into another repository
            if mode:
                listing.submodules.append(f"{path}/")
            if not _ask_own_git(root, f"{path}/", listing):
                _walk(root, f"{path}/", listing)
    return True


def _is_real(root: Path, folder: str) -> bool:
    return Path(os.path.realpath(root / folder)) == root / folder and not folder.startswith("/")


def _ask_own_git(root: Path, folder: str, listing: Listing) -> bool:
    return os.path.lexists(root / folder / ".git") and _is_top(root / folder) and _ask_git(root, folder, listing)


def _is_top(folder: Path) -> bool:
    try:
        return git(folder, "rev-parse", "--is-inside-work-tree", "--show-prefix").split() == [b"true"]
    except GitError:
        return False


def _walk(root: Path, start: str, listing: Listing) -> None:
    pending: list[tuple[str, IgnoreFiles]] = [(start, ())]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(root / folder)}
        except OSError:
            listing.unreadable.append(folder or "./")
            continue
        if ".git" in entries and folder != start and _ask_own_git(root, folder, listing):
            continue
        if ".gitignore" in entries:
            ignores = ((folder, git_globs(read_optional(root / folder / ".gitignore").split("\n"))), *ignores)
        for name, entry in entries.items():
            if (is_link := _is_link(entry)) or not entry.is_dir():
                if not _is_ignored(folder + name, ignores):
                    _add(listing, folder + name, is_link)
            elif not name_pattern("layout", "skipped").match(name) and not _is_ignored(f"{folder}{name}/", ignores):
                pending.append((f"{folder}{name}/", ignores))


def _is_link(entry: os.DirEntry[str]) -> bool:
    """Returns whether the entry is a symbolic link or a Windows junction."""
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return entry.is_symlink()


def _is_ignored(path: str, ignores: IgnoreFiles) -> bool:
    for folder, patterns in ignores:
        is_ignored = patterns.check_file(path.removeprefix(folder)).include
        if is_ignored is not None:
            return is_ignored
    return False


def _add(listing: Listing, path: str, is_link: bool) -> None:
    listing.files.add(path)
    if is_link:
        listing.links.add(path)


def _lines(output: bytes) -> list[str]:
    return path_text(output).split("\0")[:-1]


def find_sources(root: Path, listing: Listing) -> tuple[list[str], list[str]]:
    """Returns the source files, each once, and the links that were not followed because they lead out of the tree."""
    sources = {path for path in listing.files - listing.links if language_of(path)}
    targets, outward = set(), []
    for link in sorted(listing.links):
        target = Path(os.path.realpath(root / link))
        is_source = language_of(link) is not None
        if not os.path.lexists(target) or target.is_symlink():  # broken, or a loop: its row will say so
            if is_source:
                sources.add(link)
        elif not target.is_relative_to(root):
            if is_source or target.is_dir():
                outward.append(link)
        elif is_source and not target.is_dir():
            if target.relative_to(root).as_posix() not in sources and target not in targets:
                sources.add(link)
            targets.add(target)
    return sorted(sources), outward


def clashing_names(root: Path, paths: list[str]) -> set[str]:
    """Returns the paths that git tells apart and the file system does not, such as `Util.h` and `util.h` on macOS.

    Only one of these files is on the disk, and nothing shows which one it is.
    """
    alike = defaultdict(list)
    for path in paths:
        alike[normalize("NFC", path).casefold()].append(path)
    clashing = set()
    for group in alike.values():
        for first, second in combinations(group, 2):
            with suppress(OSError):
                if (root / first).samefile(root / second):
                    clashing |= {first, second}
    return clashing
