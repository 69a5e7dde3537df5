"""Finds code that moved to a new file while the old file stayed, as when an interface or a base class is extracted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from extractor.discovery.git import Objects
from extractor.discovery.roles import language_of, role_of
from extractor.facts import Language
from extractor.history.commits import MAX_FILES, Change
from extractor.history.edits.blobs import sizes_of, texts_of
from extractor.lexing.code_lines import code_lines

Extraction = tuple[int, int, int]  # the index of a commit, and among its changes those of the old file and the new

_MIN_LINES = 5  # fewer lines may be equal by chance


def find_extractions(objects: Objects, commits: Sequence[list[Change]]) -> tuple[list[Extraction], bool]:
    """Returns the cases in which most of a file's code moved to one new file, and whether the clone had every text.

    Each case has the index of the commit, and those of its changes to the old and the new file.
    """
    adding = {
        index: changes
        for index, changes in enumerate(commits)
        if any(not each.old_blob for each in changes) and any(each.old_blob and each.blob for each in changes)
    }
    blobs = {blob for changes in adding.values() for each in changes for blob in (each.old_blob, each.blob)}
    sizes = sizes_of(objects, blobs)
    candidates = [(index, *pair) for index, changes in adding.items() for pair in _candidates(changes, sizes)]
    groups = [(commits[index][old].old_blob, commits[index][old].blob) for index, old, _ in candidates]
    lost = [
        candidate
        for candidate, (before, after) in zip(candidates, texts_of(objects, groups, sizes), strict=True)
        if _lost_much(before, after)
    ]
    # Code that is kept in a test, to compare its successor with, has not moved.
    triples = [
        (index, old, new)
        for index, old, news in lost
        for new in news
        if role_of(commits[index][old].path) == role_of(commits[index][new].path)
    ]
    wanted = [(commits[i][old].old_blob, commits[i][old].blob, commits[i][new].blob) for i, old, new in triples]
    share_moved = _Comparer().share_moved
    shares = [
        (share, index, old, new)
        for (index, old, new), texts in zip(triples, texts_of(objects, wanted, sizes), strict=True)
        if (share := share_moved(commits[index][old].path, *texts)) > 0.5
    ]
    found, taken = [], set[tuple[int, int]]()
    for _, index, old, new in sorted(shares, reverse=True):
        if taken.isdisjoint(both := [(index, old), (index, new)]):
            taken.update(both)
            found.append((index, old, new))
    return found, blobs <= sizes.keys()


def _candidates(changes: list[Change], sizes: dict[str, int]) -> Iterator[tuple[int, list[int]]]:
    """Yields each edited file with the new files that may have its code, judging by size alone."""
    known = [(index, each) for index, each in enumerate(changes) if each.blob in sizes and each.old_blob in sizes]
    added = [(index, sizes[each.blob]) for index, each in known if not each.old_blob]
    for index, each in known:
        before, after = sizes[each.old_blob], sizes[each.blob]
        if before and each.blob and each.blob != each.old_blob:
            # A file that kept its size was only replaced if the new one is much like it.
            factor = 3 if abs(after - before) > before / 10 else 1.1
            near = sorted((abs(size - before), new) for new, size in added if before / factor < size < before * factor)
            if near:
                yield index, [new for _, new in near[:MAX_FILES]]


def _lost_much(before: str, after: str) -> bool:
    """Says whether over a fifth of the lines are gone. This is a quick first test, in which comments count too."""
    lines = set(before.split("\n"))
    return len(lines.difference(after.split("\n"))) > len(lines) / 5


class _Comparer:
    """Compares old files with new ones. It remembers recent texts, since a commit's new files are compared often."""

    def __init__(self) -> None:
        self._bare_lines = lru_cache(maxsize=4 * MAX_FILES)(_bare_lines)
        self._distinctive_lines = lru_cache(maxsize=4 * MAX_FILES)(_distinctive_lines)

    def share_moved(self, path: str, before: str, after: str, other: str) -> float:
        """Returns the share of the old lines of code that are now only in the other file."""
        lost = self._bare_lines(before) - self._bare_lines(after)
        if len(lost & self._bare_lines(other)) < len(lost) / 4:  # a quick test again
            return 0
        old, kept, new = (self._distinctive_lines(text, language_of(path) or "cpp") for text in (before, after, other))
        moved = ((old - kept) & new).total()
        return moved / old.total() if moved >= _MIN_LINES else 0


def _bare_lines(text: str) -> set[str]:
    return set(text.replace(" ", "").split())


def _distinctive_lines(text: str, language: Language) -> Counter[str]:
    lines = code_lines(text, language)
    # Braces, annotations and imports are much the same in any two files.
    return Counter(line for line in lines if len(line) > 3 and not line.startswith(("@", "import ", "#include")))
