"""The commits that a revision lacks. It may have one under another id, and with another patch."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from extractor.history.commits import Commit, History
from extractor.history.edits.hunks import changed_lines
from extractor.history.log.cherry_picks import Ancestry, files_of, identity, title_of
from extractor.history.log.reading import read_history
from extractor.history.log.renames import numbers_in

_REVERT = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_REPORT = re.compile(r"\b[A-Z][A-Z0-9]+-\d+\b(?!\.\d)|#\d+|\b[Bb]ug \d+")
_LISTED = re.compile(r"^\s*[-*] (.*)", re.MULTILINE)  # the subjects of a squashed commit

Marks = Callable[[Commit], Iterable[Hashable]]
Patch = Counter[tuple[int, str, str]]  # for each hunk: the file, the code that went and the code that came


def commits_after(history: History, revision: str) -> list[Commit]:
    """Those of `History.commits` that the commit with this id has neither as ancestors nor as copies."""
    ancestry = Ancestry(history.log, (each.id for each in history.revisions))
    had = _ancestors(history, revision, ancestry)
    known = {commit.id for commit in had}
    later = [commit for commit in history.commits if commit.id not in known]
    # A commit that repeats one of its own ancestors is new: the fault came back, or was never mended.
    shared = min((ancestry.base[commit.id] for commit in later), default=len(history.log))
    beside = [commit for commit in _standing(had) if ancestry.position.get(commit.id, len(history.log)) > shared]
    if not beside:
        return later
    ports = _Ports(history, ancestry, beside, later)
    ports.match_identities()
    ports.match_patches()
    ports.match_words(_titles, squashed=True)
    ports.match_words(lambda commit: _REPORT.findall(commit.subject))
    return [commit for commit in later if commit.id not in ports.found]


def _ancestors(history: History, revision: str, ancestry: Ancestry) -> list[Commit]:
    """With the revision itself, and with this history's `Change.file`."""
    if revision in ancestry.position:
        wanted, log = {revision}, history.log[: ancestry.position[revision] + 1]
        for commit in reversed(log):
            if commit.id in wanted:
                wanted.update(commit.parents)
        return [commit for commit in log if commit.id in wanted]
    other = read_history(history.folder, revision, history.run, years=-1)
    by_path = {change.path: change.file for commit in history.commits for change in commit.changes}
    numbers = {theirs: ours for ours, theirs in numbers_in(other, history).items()}
    for commit in other.commits:
        for change in commit.changes:
            change.file = numbers.get(change.file, by_path.get(change.path, -1))
    return other.log


def _standing(log: Sequence[Commit]) -> list[Commit]:
    """Those that change source, without each revert and what it took back."""
    reverted = set[str]()
    for commit in reversed(log):
        if commit.id not in reverted:
            reverted.update(_REVERT.findall(commit.message))
    return [each for each in log if each.changes and each.id not in reverted and not _REVERT.search(each.message)]


def _titles(commit: Commit) -> list[str]:
    return [title for line in (commit.subject, *_LISTED.findall(commit.message)) if (title := title_of(line))]


class _Ports:
    """Pairs the revision's commits with the later ones that they copy, the surest signs first."""

    def __init__(self, history: History, ancestry: Ancestry, had: list[Commit], later: list[Commit]) -> None:
        self._history, self._ancestry, self._had = history, ancestry, had
        last = max(ancestry.position.get(commit.id, len(history.log)) for commit in had)
        self._later = [commit for commit in later if ancestry.base[commit.id] < last]
        self.found: dict[str, Commit] = {}  # by a later commit's id, the revision's copy of it

    def match_identities(self) -> None:
        index = self._index(identity)
        for copy in self._had:
            for mark in identity(copy):
                self.found |= {commit.id: copy for commit in index[mark] if self._may_copy(copy, commit)}

    def match_patches(self) -> None:
        """A copy has every hunk of its original, and more if it was squashed with others. Each hunk serves once."""
        patches = self._patches()
        holders = defaultdict(list)
        for copy in self._had:
            for hunk in patches[copy.id]:
                holders[hunk].append(copy)
        for name, copy in self.found.items():
            patches[copy.id] -= patches[name]
        for commit in self._later:
            patch = patches[commit.id]
            for copy in holders[next(iter(patch))] if patch and commit.id not in self.found else ():
                if patch <= patches[copy.id] and self._may_copy(copy, commit):
                    self.found[commit.id] = copy
                    patches[copy.id] -= patch
                    break

    def match_words(self, marks: Marks, squashed: bool = False) -> None:
        """Words may be used again for a second fix, so they pair a copy only with the commit that is nearest in time.

        If a merge has the words, they stand for the commits that it brought.
        """
        index, merges = self._index(marks), self._history.merges
        paired = {copy.id for copy in self.found.values()}
        for copy in self._had:
            own = list(marks(copy))
            if copy.id in paired and not (squashed and len(own) > 1):
                continue
            # The rarest words first: a pull request's number says more than the key of its report.
            for alike in sorted(([each for each in index[m] if self._may_copy(copy, each)] for m in own), key=len):
                if any(self.found.get(commit.id) is copy for commit in alike):
                    continue
                if free := [commit for commit in alike if commit.id not in self.found]:
                    nearest = min(free, key=lambda commit: abs(commit.time - copy.time))
                    merge = merges.get(nearest.id)
                    group = [each for each in free if merge and merges.get(each.id) is merge]
                    self.found |= {commit.id: copy for commit in (nearest, *group)}

    def _index(self, marks: Marks) -> dict[Hashable, list[Commit]]:
        index = defaultdict(list)
        for commit in self._later:
            merge = self._history.merges.get(commit.id)
            for mark in {*marks(commit), *(marks(merge) if merge else ())}:
                index[mark].append(commit)
        return index

    def _may_copy(self, copy: Commit, commit: Commit) -> bool:
        return bool(files_of(copy) & files_of(commit)) and not self._ancestry.descends(commit, copy)

    def _patches(self) -> dict[str, Patch]:
        """Of the commits that share a file with the other side."""
        theirs = {change.file for commit in self._had for change in commit.changes}
        later = [commit for commit in self._later if not commit.excluded_because and files_of(commit) & theirs]
        ours = {change.file for commit in later for change in commit.changes}
        edits = [(commit, change) for commit in (*self._had, *later) for change in commit.edits if change.file in ours]
        patches: dict[str, Patch] = defaultdict(Counter)
        for (commit, change), hunks in zip(edits, changed_lines(self._history, [c for _, c in edits]), strict=True):
            sides = [(hunk.removed, hunk.added) for hunk in hunks or ()]
            for removed, added in [([change.old_blob], [change.blob])] if hunks is None else sides:
                patches[commit.id][change.file, _squeezed(removed), _squeezed(added)] += 1
        return patches


def _squeezed(lines: list[str]) -> str:
    return "".join("".join(lines).split())
