"""Recognises commits that make the same change on two branches: cherry-picks, backports and forward ports."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from extractor.history.commits import Commit

_SHORTEST_ID = 7
_SOURCE = re.compile(
    r"\b(?:cherry[- ]?pick|(?:back|forward)[- ]?port|upstream)\w*\W+(?:(?:from|of|commit)\W+)*([0-9a-f]{7,64})\b"
    r"|^commit ([0-9a-f]{7,64}) upstream",
    re.MULTILINE,
)
_VERSION = r"(?:(?:release|branch|stable)[-/ ]?)?v?\d+(?:\.(?:\d+|x))+"
_PORT = r"(?:(?:back|forward)[- ]?port|cherry[- ]?pick)(?:ed|s)?"
# What is added to a subject when it is ported: "[3.8] ", "Backport: ", " (#12)", " to 1.x".
_TAG = rf"[\[(][^])]*(?:{_VERSION}|{_PORT}|release|stable)[^])]*[])]"
_ADDED = re.compile(
    rf"^(?:\W*?(?>{_TAG}|{_VERSION}:|{_PORT}(?: of| to {_VERSION})?\b))+"
    rf"|\((?:[#!]\d+|[^()]*{_PORT}[^()]*|{_VERSION})\)|\[[^][]*{_PORT}[^][]*\]|\b(?:to|for|on) {_VERSION}\W*$"
)
_MAX_CANDIDATES = 10  # the latest commits with the same key to compare with; a message may be used a thousand times
_MIN_WORDS = 3  # "Fix crash" is said of many faults


class Ancestry:
    """An index of a log that says quickly whether one commit descends from another."""

    def __init__(self, log: Sequence[Commit], main_line: Iterable[str]) -> None:
        self._log = log
        self.position = {commit.id: index for index, commit in enumerate(log)}
        # A commit of the main line descends from all that are before it in the log.
        self.base = {name: self.position[name] for name in main_line}
        for commit in log:
            self.base.setdefault(commit.id, max((self.base[parent] for parent in commit.parents), default=-1))

    def descends(self, commit: Commit, earlier: Commit) -> bool:
        """Says whether `commit` descends from `earlier`."""
        position = self.position.get(earlier.id)
        if position is None or position <= self.base[commit.id]:
            return position is not None
        seen, stack = set[str](), [commit.id]
        while stack and earlier.id not in seen:
            parents = set(self._log[self.position[stack.pop()]].parents) - seen
            seen |= parents
            stack += [parent for parent in parents if self.position[parent] > position]
        return earlier.id in seen


def mark_copies(log: Sequence[Commit], main_line: set[str]) -> None:
    """Excludes from the metrics each merged-in commit that is a cherry-pick of an earlier commit in the log.

    It sets their `excluded_because`. `main_line` has the ids of the head's chain of first parents.
    """
    if len(main_line) == len(log):
        return
    ancestry = Ancestry(log, main_line)
    originals: dict[Hashable, list[Commit]] = defaultdict(list)
    merged_in = {files_of(commit) for commit in log if commit.id not in main_line}
    for commit in log:
        if commit.changes:
            files = files_of(commit)
            title = title_of(commit.subject) if files in merged_in else ""  # it is slow, and only those can match
            texts = frozenset((change.file, change.old_blob, change.blob) for change in commit.changes)
            keys = [
                *cherry_pick_keys(commit),
                *([(title, files)] if title else []),
                texts,
            ]
            if commit.id not in main_line and not commit.excluded_because:
                candidates = (other for key in keys for other in originals[key][-_MAX_CANDIDATES:])
                if any(files & files_of(other) and not ancestry.descends(commit, other) for other in candidates):
                    commit.excluded_because = "copy"
            for key in keys:
                originals[key].append(commit)


def cherry_pick_keys(commit: Commit) -> Iterator[Hashable]:
    """Yields the keys that a commit shares with its cherry-picks, even if their patches differ."""
    yield commit.author, commit.written, commit.subject
    yield commit.id[:_SHORTEST_ID]
    message = commit.message.lower()
    if "cherry" in message or "port" in message or "upstream" in message:  # much quicker than the pattern
        yield from ("".join(names)[:_SHORTEST_ID] for names in _SOURCE.findall(message))


def title_of(line: str) -> str:
    """Returns the words of a subject that stay the same in a backport, or "" if they are too few to identify it."""
    words = re.findall(r"[\u3040-\u9fff]{1,2}|\w+", _ADDED.sub("", line[:300].lower()))
    return " ".join(words) if len(words) >= _MIN_WORDS else ""


def files_of(commit: Commit) -> frozenset[int]:
    """Returns the ids (`Change.file`) of the source files that the commit changed."""
    return frozenset(change.file for change in commit.changes)
