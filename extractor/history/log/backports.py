"""Finds the commits that a revision lacks, allowing for backports, which have another id and often another patch."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from extractor.history.commits import Commit, History
from extractor.history.edits.hunks import changed_lines
from extractor.history.log.cherry_picks import Ancestry, cherry_pick_keys, files_of, title_of
from extractor.history.log.reading import read_history
from extractor.history.log.renames import file_number_map

_REVERT = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_REPORT = re.compile(r"\b[A-Z][A-Z0-9]+-\d+\b(?!\.\d)|#\d+|\b[Bb]ug \d+")
_LISTED = re.compile(r"^\s*[-*] (.*)", re.MULTILINE)  # the subjects of a squashed commit

KeysOf = Callable[[Commit], Iterable[Hashable]]
Patch = Counter[tuple[int, str, str]]  # for each hunk: the file, the removed code and the added code


def commits_after(history: History, revision: str) -> list[Commit]:
    """Returns the commits that the revision with this id does not have, either as ancestors or as backports."""
    ancestry = Ancestry(history.log, (each.id for each in history.revisions))
    had = _ancestors(history, revision, ancestry)
    known = {commit.id for commit in had}
    later = [commit for commit in history.commits if commit.id not in known]
    # A commit that repeats one of its own ancestors is new: the fault came back, or was never fixed.
    shared = min((ancestry.base[commit.id] for commit in later), default=len(history.log))
    on_branch = _not_reverted([each for each in had if ancestry.position.get(each.id, len(history.log)) > shared])
    if not on_branch:
        return later
    matcher = _BackportMatcher(history, ancestry, on_branch, later)
    matcher.match_identities()
    matcher.match_patches()
    matcher.match_words(_titles, squashed=True)
    matcher.match_words(lambda commit: _REPORT.findall(commit.subject))
    return [commit for commit in later if commit.id not in matcher.found]


def _ancestors(history: History, revision: str, ancestry: Ancestry) -> list[Commit]:
    """Returns the revision and its ancestors, with the file numbers (`Change.file`) of `history`."""
    if revision in ancestry.position:
        wanted, log = {revision}, history.log[: ancestry.position[revision] + 1]
        for commit in reversed(log):
            if commit.id in wanted:
                wanted.update(commit.parents)
        return [commit for commit in log if commit.id in wanted]
    other = read_history(history.folder, revision, history.run, years=-1)
    by_path = {change.path: change.file for commit in history.commits for change in commit.changes}
    numbers = {theirs: ours for ours, theirs in file_number_map(other, history).items()}
    for commit in other.commits:
        for change in commit.changes:
            change.file = numbers.get(change.file, by_path.get(change.path, -1))
    return other.log


def _not_reverted(log: Sequence[Commit]) -> list[Commit]:
    """Returns the commits that change source files, except reverts and the commits that they reverted."""
    reverted = set[str]()
    for commit in reversed(log):
        if commit.id not in reverted:
            reverted.update(_REVERT.findall(commit.message))
    return [each for each in log if each.changes and each.id not in reverted and not _REVERT.search(each.message)]


def _titles(commit: Commit) -> list[str]:
    return [title for line in (commit.subject, *_LISTED.findall(commit.message)) if (title := title_of(line))]


class _BackportMatcher:
    """Pairs the revision's commits with the later commits that they are copies of, by the most reliable signs first."""

    def __init__(self, history: History, ancestry: Ancestry, had: list[Commit], later: list[Commit]) -> None:
        self._history, self._ancestry, self._had = history, ancestry, had
        last = max(ancestry.position.get(commit.id, len(history.log)) for commit in had)
        self._later = [commit for commit in later if ancestry.base[commit.id] < last]
        self.found: dict[str, Commit] = {}  # by a later commit's id, the revision's copy of it

    def match_identities(self) -> None:
        """Pairs commits that have the same author, date and subject, or where one names the id of the other."""
        index = self._index(cherry_pick_keys)
        for copy in self._had:
            for key in cherry_pick_keys(copy):
                self.found |= {commit.id: copy for commit in index[key] if self._may_copy(copy, commit)}

    def match_patches(self) -> None:
        """Pairs commits by their hunks, using each hunk once.

        A copy has every hunk of its original, and more if it was squashed with other commits.
        """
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

    def match_words(self, keys_of: KeysOf, squashed: bool = False) -> None:
        """Pairs commits by words in their messages, such as the subject or a report's key.

        A second fix may use the same words, so a copy is paired only with the commit that is nearest in time. The words
        of a merge stand for the commits that it brought.
        """
        index, merges = self._index(keys_of), self._history.merges
        paired = {copy.id for copy in self.found.values()}
        for copy in self._had:
            own = list(keys_of(copy))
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

    def _index(self, keys_of: KeysOf) -> dict[Hashable, list[Commit]]:
        index = defaultdict(list)
        for commit in self._later:
            merge = self._history.merges.get(commit.id)
            for key in {*keys_of(commit), *(keys_of(merge) if merge else ())}:
                index[key].append(commit)
        return index

    def _may_copy(self, copy: Commit, commit: Commit) -> bool:
        return bool(files_of(copy) & files_of(commit)) and not self._ancestry.descends(commit, copy)

    def _patches(self) -> dict[str, Patch]:
        """Returns the patch of each commit that changes a file which the other side changes too."""
        theirs = {change.file for commit in self._had for change in commit.changes}
        later = [commit for commit in self._later if not commit.excluded_because and files_of(commit) & theirs]
        ours = {change.file for commit in later for change in commit.changes}
        edits = [(commit, change) for commit in (*self._had, *later) for change in commit.edits if change.file in ours]
        patches: dict[str, Patch] = defaultdict(Counter)
        for (commit, change), hunks in zip(edits, changed_lines(self._history, [c for _, c in edits]), strict=True):
            sides = [(hunk.removed, hunk.added) for hunk in hunks or ()]
            for removed, added in [([change.old_blob], [change.blob])] if hunks is None else sides:
                patches[commit.id][change.file, _without_spaces(removed), _without_spaces(added)] += 1
        return patches


def _without_spaces(lines: list[str]) -> str:
    return "".join("".join(lines).split())
