"""The types that describe a git history: commits, their changes, revisions and faults."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct, msgpack

from extractor.running.run import Run

DAY = 86400
YEAR = 365 * DAY

# A commit that changes more source files is a reformatting, a migration or an import, and says little about each.
MAX_FILES = 30
# A longer branch is a release or a fork, so its merge's title does not describe each of its commits.
_LONGEST_BRANCH = 10

# Why a commit counts for no metric and is never a fix. In order: it changes more than MAX_FILES files, it is listed in
# .git-blame-ignore-revs, it is a cherry-pick of another commit in the log, or a shallow clone ends at it.
Exclusion = Literal["sweeping", "ignored", "copy", "cut off"]


class Change(Struct, array_like=True, gc=False):
    """What one commit did to one source file."""

    path: str  # after the commit, from the top of the repository
    old_path: str  # "" for a new file
    blob: str  # "" for a deleted file
    old_blob: str
    # Numbers of lines, leaving out edits to comments or spacing alone. None if they were not counted.
    added: int | None = None
    deleted: int | None = None
    file: int = -1  # the file's number, which stays the same when it is renamed
    owner: str | None = None  # the class that a reviewed list puts the fault in; "" for the file's free functions
    method: str = ""  # the method that the list puts it in
    is_listed: bool = False  # whether a reviewed list names its file

    @property
    def changes_code(self) -> bool:
        """Whether more than comments or spacing changed. It is true if the lines were not counted."""
        return self.blob != self.old_blob and (self.added, self.deleted) != (0, 0)


class Commit(Struct, array_like=True, gc=False):
    """A git commit, with its changes to source files."""

    id: str
    parents: list[str]
    time: int  # when it was written, in seconds since 1970: see dates.py
    author: str  # through .mailmap
    message: str
    changes: list[Change]  # to source files; none for a merge
    excluded_because: Exclusion | None = None
    written: int = 0  # the author date that git recorded, even if it is wrong
    moves: list[Change] = []  # for a merge: the files at paths that none of its parents has
    # For each parent of a merge: the changes from that parent, for the files that differ from every parent.
    combined: list[list[Change]] = []

    @property
    def date(self) -> date:
        """The day on which the commit was written, in UTC."""
        return day_of(self.time)

    @property
    def subject(self) -> str:
        """The first line of the message."""
        return self.message.strip().partition("\n")[0].strip()

    @property
    def edits(self) -> list[Change]:
        """The changes to code in files that existed before. Only these can have fixed a fault."""
        return [change for change in self.changes if change.old_path and change.blob and change.changes_code]


class FixVerdict(NamedTuple):
    """What a commit's message, or a merge's title, says about whether it is a fix."""

    evidence: str  # why it is taken for a fix, or "" if it is not one
    is_other_work: bool  # whether it says that it is something else, such as documentation or a test repair


class Revision(NamedTuple):
    """A commit on git's main line, which is the chain of first parents from the head."""

    id: str
    time: int  # the latest time among the commits that it contains
    commits: int  # how many of `History.commits` it contains
    log_length: int  # how many of `History.log` it contains

    @property
    def date(self) -> date:
        """The day of `time`, in UTC."""
        return day_of(self.time)


@dataclass(frozen=True)
class Fault:
    """One fault with its fix commits. It comes from a commit message, a tracker's report or a reviewed list."""

    id: str
    commits: tuple[Commit, ...]  # oldest first, each with only those changes that fixed the fault
    evidence: str
    summary: str
    type: str = "UNK"
    # For a report that no commit names: the module that its component names, and the day on which it counts.
    module: str = ""
    day: date | None = None


def faults_fixed_by(faults: Iterable[Fault], commits: Iterable[Commit]) -> list[Fault]:
    """Returns the faults that any of these commits fixed, each with only those of its commits."""
    ids = {commit.id for commit in commits}
    parts = ((fault, tuple(commit for commit in fault.commits if commit.id in ids)) for fault in faults)
    return [replace(fault, commits=own) for fault, own in parts if own]


@dataclass(frozen=True)
class History:
    """The git history up to one commit: that commit and all its ancestors."""

    folder: Path  # the one that the user named
    prefix: str  # the path from the top of the repository to that folder: "" or "a/b/"
    log: list[Commit]  # every commit and merge, in the order in which they reached the main line
    revisions: list[Revision]  # oldest first
    is_shallow: bool = False
    fetches: tuple[str, ...] = ()  # as in `Objects`; cache keys hold it, since a fetch adds texts
    commits_without_text: int = 0  # in a partial clone
    counted_from: int = 0  # the position in the log before which changed lines may not have been counted
    fixes_from: int = 0  # the position before which no commit is examined for being a fix
    run: Run = field(default_factory=Run, compare=False)  # for the diffs that are asked for later
    # By commit id. fixes/recognition.py fills this in.
    verdicts: dict[str, FixVerdict] = field(default_factory=dict, compare=False)
    _earlier: dict[Revision, "History"] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """Returns what to pickle. MessagePack encodes the log much sooner, if its paths are valid Unicode."""
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        state["_earlier"] = {}
        with suppress(UnicodeEncodeError):
            state["log"] = msgpack.encode(self.log)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(state["log"], bytes):
            state["log"] = msgpack.decode(state["log"], type=list[Commit])
        vars(self).update(state)

    @property
    def is_partial(self) -> bool:
        """Whether this is a partial clone, which may lack the text of old files."""
        return bool(self.fetches)

    @property
    def head(self) -> Revision:
        """The latest revision."""
        return self.revisions[-1]

    @cached_property
    def commits(self) -> list[Commit]:
        """The commits that change source files."""
        return [commit for commit in self.log if commit.changes]

    @property
    def counted(self) -> list[Commit]:
        """The commits that count for metrics: those that change source files and are not excluded."""
        return [commit for commit in self.commits if not commit.excluded_because]

    @property
    def possible_fixes(self) -> list[Commit]:
        """The commits that count for metrics and are recent enough to be examined for being a fix."""
        return [commit for commit in self.log[self.fixes_from :] if commit.changes and not commit.excluded_because]

    @cached_property
    def merges(self) -> dict[str, Commit]:
        """Maps the id of each commit on a short git branch to the merge that brought it to the main line."""
        return {
            commit.id: self.log[after.log_length - 1]
            for before, after in pairwise(self.revisions)
            if after.commits - before.commits <= _LONGEST_BRANCH
            for commit in self.commits[before.commits : after.commits]
            if commit.id != after.id
        }

    @cached_property
    def files(self) -> dict[str, int]:
        """Maps each path below the folder, current or former, to its file's number (`Change.file`)."""
        changes = [change for commit in self.log for change in commit.changes or commit.moves]
        found = {change.path: change.file for change in changes}
        # A path that several files have had belongs to the one that is still there.
        placed = {each.file: each for each in changes if each.path != each.old_path or not each.blob}
        found |= {each.path: each.file for each in changes if each.blob and placed.get(each.file) is each}
        return {path.removeprefix(self.prefix): file for path, file in found.items() if path.startswith(self.prefix)}

    def paths(self, among: Iterable[str]) -> dict[int, str]:
        """Maps file numbers (`Change.file`) to these paths. Paths that were never committed are left out."""
        return {self.files[path]: path for path in among if path in self.files}

    @cached_property
    def now(self) -> int:
        """The time of the last change to the code. Ages count from it, because a tag or today may be much later."""
        return min(max(self._times, default=self.head.time), self.head.time)

    @property
    def began(self) -> int:
        """The time of the first commit to a source file in the folder."""
        return min(self._times, default=self.now)

    @cached_property
    def _times(self) -> list[int]:
        """The times of the commits that change files in the folder."""
        ours = set(self.files.values())
        return [commit.time for commit in self.commits if any(change.file in ours for change in commit.changes)]

    @property
    def notes(self) -> list[str]:
        """Sentences that tell the user what a shallow or partial clone lacks."""
        notes = []
        if self.is_shallow:
            notes.append(
                f"This clone is shallow, with history from {self.revisions[0].date} only: "
                "run `git fetch --unshallow`, or check out with `fetch-depth: 0` in CI."
            )
        if self.commits_without_text:
            notes.append(
                f"This partial clone lacks the text of {self.commits_without_text:,} commits, so their changed lines "
                "are unknown: clone without --filter."
            )
        return notes

    def at(self, revision: Revision) -> "History":
        """Returns the history as it was at an earlier revision. Raises a ValueError if it is not one of `revisions`."""
        if revision != self.head and revision not in self._earlier:  # it is kept, as its `files` are slow to find
            revisions = self.revisions[: self.revisions.index(revision) + 1]
            self._earlier[revision] = replace(self, log=self.log[: revision.log_length], revisions=revisions)
        return self._earlier.get(revision, self)

    def last_before(self, time: float) -> Revision | None:
        """Returns the latest revision at or before that time, or None if there is none."""
        return next((revision for revision in reversed(self.revisions) if revision.time <= time), None)


def day_of(time: float) -> date:
    """Returns the UTC date of a time in seconds since 1970."""
    return datetime.fromtimestamp(time, UTC).date()
