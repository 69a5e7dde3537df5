"""Matching the paths in a coverage report to the files of a tree. Reports come from other machines and folders."""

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
    """A path in a report and a path in the tree that end with the same folder and file names."""

    path: str
    shared: int  # how many trailing names are equal
    in_report: Parts  # the names before those in the report's path; an absolute path starts with ""
    in_tree: Parts


def match_paths(report: Report, tree: Tree) -> Iterator[tuple[ReportedFile, list[str]]]:
    """Yields each file of the report with the tree's files that it may be: several, if its path is ambiguous."""
    by_name = defaultdict(list)
    for source in (*tree.files, *tree.left_out):
        by_name[posixpath.basename(source.path).lower()].append(source.path)
    files = [file for file in report.files.values() if file.lines]
    found = [_longest_matches(file, report.roots, by_name) for file in files]
    checkouts = _checkouts(Counter(in_report for each in found for in_report in {match.in_report for match in each}))
    found = [
        [match for match in each if match.in_report[:1] != ("",) or match.in_report in checkouts] for each in found
    ]
    votes = Counter((file.group, match.in_tree) for file, each in zip(files, found, strict=True) for match in each)
    place = report.path.resolve()
    home = place.relative_to(tree.path).parts if place.is_relative_to(tree.path) else ()
    for file, matches in zip(files, found, strict=True):
        # Among files of one name, prefer the module that the report names, lies in, or has most files from.
        signs = {
            match.path: (
                file.group in match.in_tree,
                0 if file.group else common_prefix_length(home, match.in_tree),
                votes[file.group, match.in_tree],
            )
            for match in matches
        }
        if signs:
            yield file, [path for path, sign in signs.items() if sign == max(signs.values())]


def _longest_matches(file: ReportedFile, roots: list[str], by_name: dict[str, list[str]]) -> list[Match]:
    written = _portable(file.path)
    is_windows = any("\\" in path or _DRIVE.match(path) for path in (file.path, *roots))
    matches = []
    for path in by_name.get(posixpath.basename(written).lower(), ()):
        in_tree = tuple(path.split("/"))
        for full in sorted({posixpath.normpath(posixpath.join(_portable(root), written)) for root in roots or [""]}):
            in_report = tuple(part for part in full.split("/") if part != "..")
            shared = _shared_end(in_report, in_tree, is_windows)
            # Sharing only the file name, or only a part of a Java package, is not enough.
            needed = min(len(in_tree), len(in_report), len(written.split("/")) if _is_by_package(written) else 2)
            if shared and shared >= needed and not _SYSTEM_FOLDER.match(full):
                matches.append(Match(path, shared, in_report[:-shared], in_tree[:-shared]))
    longest = max((match.shared for match in matches), default=0)
    return [match for match in matches if match.shared == longest]


def _is_by_package(path: str) -> bool:
    return path.endswith(".java") and not path.startswith(("/", "."))


def _portable(path: str) -> str:
    return _DRIVE.sub("", path.replace("\\", "/"))


def _shared_end(in_report: Parts, in_tree: Parts, ignore_case: bool) -> int:
    if ignore_case:
        in_report, in_tree = tuple(map(str.lower, in_report)), tuple(map(str.lower, in_tree))
    return common_prefix_length(in_report[::-1], in_tree[::-1])


def _checkouts(votes: Counter[Parts]) -> set[Parts]:
    """Returns the folders that held the tree when the report was made. A merged report has several.

    A library can have files with the same names, but it has few of them, or it lies inside the tree's folder.
    """
    most = max(votes.values(), default=0)
    likely = {folder for folder, count in votes.items() if 2 * count >= most}
    return {
        folder
        for folder in likely
        if not any(folder[:end] in likely and votes[folder[:end]] >= votes[folder] for end in range(2, len(folder)))
    }
