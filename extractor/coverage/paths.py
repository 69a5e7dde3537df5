"""Which file of the tree a report's path means. Reports are made on other machines, and from other folders."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractor.coverage.reports import Report, ReportedFile
from extractor.discovery.tree import Tree, common_prefix_length

Parts = tuple[str, ...]

_DRIVE = re.compile(r"^[A-Za-z]:(?=/)")
_SYSTEM_FOLDER = re.compile(r"/usr/(?:local/)?(?:include|lib)/")


class Match(NamedTuple):
    """A report's path and a tree's path that end alike."""

    path: str
    shared: int  # how many names
    theirs: Parts  # what comes before those in the report; an absolute path starts with ""
    ours: Parts


def match_paths(report: Report, tree: Tree) -> Iterator[tuple[ReportedFile, list[str]]]:
    """Each reported file with the files that it may be: one, unless its path cannot tell namesakes apart."""
    by_name = defaultdict(list)
    for source in (*tree.files, *tree.left_out):
        by_name[posixpath.basename(source.path).lower()].append(source.path)
    files = [file for file in report.files.values() if file.lines]
    found = [_longest(file, report.roots, by_name) for file in files]
    checkouts = _checkouts(Counter(theirs for each in found for theirs in {match.theirs for match in each}))
    found = [[match for match in each if match.theirs[:1] != ("",) or match.theirs in checkouts] for each in found]
    votes = Counter((file.group, match.ours) for file, each in zip(files, found, strict=True) for match in each)
    place = report.path.resolve()
    home = place.relative_to(tree.path).parts if place.is_relative_to(tree.path) else ()
    for file, matches in zip(files, found, strict=True):
        # A namesake is in the module that the report names, or lies in, or takes most of its files from.
        signs = {
            match.path: (
                file.group in match.ours,
                0 if file.group else common_prefix_length(home, match.ours),
                votes[file.group, match.ours],
            )
            for match in matches
        }
        if signs:
            yield file, [path for path, sign in signs.items() if sign == max(signs.values())]


def _longest(file: ReportedFile, roots: list[str], by_name: dict[str, list[str]]) -> list[Match]:
    written = _portable(file.path)
    is_windows = any("\\" in path or _DRIVE.match(path) for path in (file.path, *roots))
    matches = []
    for path in by_name.get(posixpath.basename(written).lower(), ()):
        ours = tuple(path.split("/"))
        for full in sorted({posixpath.normpath(posixpath.join(_portable(root), written)) for root in roots or [""]}):
            theirs = tuple(part for part in full.split("/") if part != "..")
            shared = _shared_end(theirs, ours, is_windows)
            # A bare name that is all they share proves nothing, and nor does a part of a Java package.
            needed = min(len(ours), len(theirs), len(written.split("/")) if _is_by_package(written) else 2)
            if shared and shared >= needed and not _SYSTEM_FOLDER.match(full):
                matches.append(Match(path, shared, theirs[:-shared], ours[:-shared]))
    longest = max((match.shared for match in matches), default=0)
    return [match for match in matches if match.shared == longest]


def _is_by_package(path: str) -> bool:
    return path.endswith(".java") and not path.startswith(("/", "."))


def _portable(path: str) -> str:
    return _DRIVE.sub("", path.replace("\\", "/"))


def _shared_end(theirs: Parts, ours: Parts, ignore_case: bool) -> int:
    if ignore_case:
        theirs, ours = tuple(map(str.lower, theirs)), tuple(map(str.lower, ours))
    return common_prefix_length(theirs[::-1], ours[::-1])


def _checkouts(votes: Counter[Parts]) -> set[Parts]:
    """The folders that held the tree, several in a merged report. A library's namesakes are few, or lie inside."""
    most = max(votes.values(), default=0)
    likely = {folder for folder, count in votes.items() if 2 * count >= most}
    return {
        folder
        for folder in likely
        if not any(folder[:end] in likely and votes[folder[:end]] >= votes[folder] for end in range(2, len(folder)))
    }
