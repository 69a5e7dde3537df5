"""Matching the paths in a coverage report to the files of a tree. Reports come from other machines and folders."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from extractor.coverage.known_files import KnownFiles, Parts, lowered
from extractor.coverage.namesakes import Files, Namesakes
from extractor.coverage.reports import Report, ReportedFile

_DRIVE = re.compile(r"^[A-Za-z]:(?=/)")
_SYSTEM_FOLDER = re.compile(r"/usr/(?:local/)?(?:include|lib)/")


class _Match(NamedTuple):
    """One way to read a reported path: a folder on the machine that made it, and an ending that known files have."""

    checkout: Parts
    ending: Parts
    files: Files


def match_paths(report: Report, known: KnownFiles) -> Iterator[tuple[ReportedFile, Collection[str]]]:
    """Yields each file of a coverage report that may be in the tree, with its path there, or several if ambiguous.

    A file elsewhere in the repository has a path that starts with "/". If both test files and others match, the test
    files are dropped.
    """

    @cache
    def paths(files: Files) -> list[str]:
        if not any(file in known.in_tree for file in files):
            return []
        return [known.in_tree.get(file) or "/" + "/".join(file) for file in files - known.tests or files]

    chosen = _choose(report, known, _find_namesakes(report, known))
    for reported, files in _without_other_modules(chosen, known):
        if paths(files):
            yield reported, paths(files)


def _find_namesakes(report: Report, known: KnownFiles) -> list[tuple[ReportedFile, Namesakes]]:
    """Returns each reported file with the known files that its path fits."""
    reader = _PathReader(report, known)
    found = [(file, reader.matches(file.path)) for file in report.files.values() if file.lines]
    votes = Counter(each for _, roots in found for each in {match.checkout for root in roots for match in root})
    checkouts, namesakes = _checkouts(votes, known), cache(Namesakes)
    result = []
    for file, roots in found:
        likely = ([match for match in root if match.checkout in checkouts] for root in roots)
        best = [max(root, key=lambda match: (votes[match.checkout], len(match.ending))) for root in likely if root]
        if best:
            longest = max(best, key=lambda match: len(match.ending))
            files = longest.files if len(best) == 1 else frozenset().union(*(match.files for match in best))
            result.append((file, namesakes(files, longest.ending)))
    return result


class _PathReader:
    """Finds the ways in which the paths of one report can be read."""

    def __init__(self, report: Report, known: KnownFiles) -> None:
        self._report, self._known = report, known
        self._roots = list(dict.fromkeys(report.roots)) or [""]
        self._parents = defaultdict(set)  # for each name, the folders that hold a folder of that name
        for folder in known.folders:
            self._parents[folder[-1]].add(folder[:-1])
        self._tops = cache(lambda files, length: {file[: -length - 1] for file in files if len(file) > length})
        self._shortest = cache(lambda files: min(files, key=len))

    def matches(self, path: str) -> list[list[_Match]]:
        """Returns the matches of a path, for each source root that the report names."""
        written = _portable(path)
        is_java = written.endswith(".java") and not written.startswith(("/", "."))
        if is_java:
            name = tuple(written.split("/"))
            by_package = self._known.in_package(name)
            if self._report.is_jacoco or (len(by_package) == 1 and len(name) > 1 and len(self._roots) > 1):
                return [[_Match((), name, by_package)]] if by_package else []
        # Sharing only the file name, or only a part of a Java package, is not enough.
        needed = written.count("/") + 1 if is_java else 2
        found = [self._below(root, path, needed) for root in self._roots]
        if is_java and by_package and not any(found):
            return [[_Match((), name, by_package)]]
        return [each for each in found if each]

    def _below(self, root: str, path: str, needed: int) -> list[_Match]:
        """Returns the longest ending that known files have, and each shorter one that is the whole path of a file."""
        full = posixpath.normpath(posixpath.join(_portable(root), _portable(path)))
        if _SYSTEM_FOLDER.match(full):
            return []
        known, is_windows = self._known, any("\\" in each or _DRIVE.match(each) for each in (root, path))
        parts = tuple(part for part in full.split("/") if part != "..")
        matches: list[_Match] = []
        is_longest = True
        for start in range(len(parts)):
            checkout, ending = parts[:start], parts[start:]
            files = known.with_ending(ending, is_windows)
            if not files:
                continue
            shortest = self._shortest(files)
            if len(shortest) == len(ending):
                matches.append(_Match(checkout, ending, files if is_longest else frozenset([shortest])))
            elif is_longest and not self._is_other_folder(checkout, ending, files):
                if len(ending) >= min(needed, len(parts)):
                    matches.append(_Match(checkout, ending, files))
                elif own := {file for file in [known.prefix + ending] if file in files}:
                    matches.append(_Match(checkout, ending, frozenset(own)))  # the tree was built outside its folder
            is_longest = False
        return matches

    def _is_other_folder(self, checkout: Parts, ending: Parts, files: Files) -> bool:
        """Returns whether the path is in a folder beside the files' own, as `client/a/b.cc` is to `server/a/b.cc`."""
        parents = self._parents.get(checkout[-1]) if checkout else None
        return bool(parents and not parents.isdisjoint(self._tops(files, len(ending))))


def _portable(path: str) -> str:
    return _DRIVE.sub("", path.replace("\\", "/"))


def _checkouts(votes: Counter[Parts], known: KnownFiles) -> set[Parts]:
    """Returns the folders that held the tree when the report was made. A merged report has several.

    A library can have files with the same names, but it has few of them, or it lies inside the tree's folder. Without
    git, other modules are not known, but they lie beside a folder with the tree's name.
    """
    beside = {folder[:-1] for folder in votes if folder[-1:] == (known.place.name,) and not known.is_in_repository}
    ours = {folder for folder in votes if folder[:-1] not in beside or folder[-1:] in ((), (known.place.name,))}
    most = max((votes[folder] for folder in ours if folder), default=0)
    likely = {folder for folder in ours if 2 * votes[folder] >= most or not folder}

    def is_inside_another(folder: Parts) -> bool:
        outer = (folder[:end] for end in range(2 if folder[:1] == ("",) else 0, len(folder)))
        return any(each in likely and votes[each] >= votes[folder] for each in outer)

    return {folder for folder in likely if not is_inside_another(folder)}


def _choose(
    report: Report, known: KnownFiles, found: list[tuple[ReportedFile, Namesakes]]
) -> list[tuple[ReportedFile, Files]]:
    """Narrows each file's namesakes: by its group, by the group's other files, and by the report's place and name."""
    named = [(file, each, each.named(each.files, file.groups)) for file, each in found]
    bases = defaultdict(set)
    for file, each, files in named:
        if len(files) == 1:
            bases[file.groups].add(each.base(min(files)))
    home, chosen = known.folder_of(report.path), []
    for file, each, files in named:
        left = each.based_in(files, bases[file.groups]) if len(files) > 1 else files
        if not file.groups:
            left = each.named(each.around(left, home), [report.name])
        if _portable(file.path).startswith("/"):  # with no other sign, it runs from the top of a checkout
            left = each.based_in(left, {()})
        chosen.append((file, left))
    return chosen


def _without_other_modules(
    chosen: list[tuple[ReportedFile, Files]], known: KnownFiles
) -> Iterator[tuple[ReportedFile, Files]]:
    """Where several groups have one file, keeps those whose names fit its folders best."""

    def fit(reported: ReportedFile, file: Parts) -> int:
        return len(set(lowered(reported.groups)) & set(lowered((*known.place.parts[-2:], *file[:-1]))))

    fits = [fit(reported, min(files)) if len(files) == 1 else 0 for reported, files in chosen]
    best: Counter[Files] = Counter()
    for (_, files), each in zip(chosen, fits, strict=True):
        best[files] = max(best[files], each)
    return (pair for pair, each in zip(chosen, fits, strict=True) if each == best[pair[1]])
