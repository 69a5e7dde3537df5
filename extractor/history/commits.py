"""Commits and faults, as the rest of the product sees them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from extractor.running.run import Run

DAY = 86400
YEAR = 365 * DAY

# A commit that changes more source files is a reformatting, a migration or an import, and says little about each.
MAX_FILES = 30
# A longer branch is a release or a fork, and what its merge says is not true of each of its commits.
_LONGEST_BRANCH = 10

# Why a commit counts for no metric and is no fix: it changes over MAX_FILES, is in .git-blame-ignore-revs, is a second
# copy of another, or is where a shallow clone ends.
Exclusion = Literal["sweeping", "ignored", "copy", "cut off"]


class Change(Struct, array_like=True, gc=False):
    """What one commit did to one source file."""

    path: str  # after the commit, from the top of the repository
    old_path: str  # "" for a new file
    blob: str  # "" for a deleted file
    old_blob: str
    # Lines, without edits to comments or spacing alone. None if they were not counted.
    added: int | None = None
    deleted: int | None = None
    file: int = -1  # stays the same when the file is renamed
    owner: str | None = None  # the class that a reviewed list puts the fault in; "" for the file's free functions
    method: str = ""  # and the method
    is_listed: bool = False  # whether a reviewed list names its file

    @property
    def changes_code(self) -> bool:
        return self.blob != self.old_blob and (self.added, self.deleted) != (0, 0)


class Commit(Struct, array_like=True, gc=False):
    id: str
    parents: list[str]
    time: int  # when it was written, in seconds since 1970: see dates.py
    author: str  # through .mailmap
    message: str
    changes: list[Change]  # to source files; none for a merge
    excluded_because: Exclusion | None = None
    written: int = 0  # the author's date as it stands, right or wrong
    moves: list[Change] = []  # the files that a merge put where none of its parents had them
    # For each parent of a merge, how the files that are like those of no parent differ from that parent's.
    combined: list[list[Change]] = []

    @property
    def date(self) -> date:
        return day_of(self.time)

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0].strip()

    @property
    def edits(self) -> list[Change]:
        """Its changes to code that was there before: the only place where a fault can have been."""
        return [change for change in self.changes if change.old_path and change.blob and change.changes_code]


class Verdict(NamedTuple):
    """What a commit's message, or a merge's title, says of it."""

    evidence: str  # that it is a fix; "" if it is none
    is_other_work: bool


class Revision(NamedTuple):
    """A commit on the main line, which follows first parents."""

    id: str
    time: int  # the latest of the commits that it contains
    commits: int  # how many of `History.commits` it contains
    log_length: int  # and how many of `History.log`

    @property
    def date(self) -> date:
        return day_of(self.time)


@dataclass(frozen=True)
class Fault:
    """A fix commit, a tracker's report with its commits, or the rows of one id in a reviewed list."""

    id: str
    commits: tuple[Commit, ...]  # oldest first, each with only those changes that mended the fault
    evidence: str
    summary: str
    type: str = "UNK"
    # For a report that no commit names: the module that its component names, and the day on which it counts.
    module: str = ""
    day: date | None = None


def within(faults: Iterable[Fault], commits: Iterable[Commit]) -> list[Fault]:
    """The faults as far as these commits mended them."""
    ids = {commit.id for commit in commits}
    parts = ((fault, tuple(commit for commit in fault.commits if commit.id in ids)) for fault in faults)
    return [replace(fault, commits=own) for fault, own in parts if own]


@dataclass(frozen=True)
class History:
    """The ancestors of one commit. Nothing later is in it."""

    folder: Path  # the one that the user named
    prefix: str  # the path from the top of the repository to that folder: "" or "a/b/"
    log: list[Commit]  # all of them, merges too, in the order that they reached the main line
    revisions: list[Revision]  # oldest first
    is_shallow: bool = False
    fetches: tuple[str, ...] = ()  # as in `Objects`, for the keys of what depends on the texts at hand
    commits_without_text: int = 0  # in a partial clone
    run: Run = field(default_factory=Run, compare=False)  # for the diffs that are asked for later
    # By id, for the commits that fixes.py has judged so far.
    verdicts: dict[str, Verdict] = field(default_factory=dict, compare=False)

    @property
    def is_partial(self) -> bool:
        return bool(self.fetches)

    @property
    def head(self) -> Revision:
        return self.revisions[-1]

    @cached_property
    def commits(self) -> list[Commit]:
        """Those that change source files."""
        return [commit for commit in self.log if commit.changes]

    @property
    def counted(self) -> list[Commit]:
        return [commit for commit in self.commits if not commit.excluded_because]

    @cached_property
    def merges(self) -> dict[str, Commit]:
        """By the id of each commit of a short branch, the merge that brought it to the main line."""
        return {
            commit.id: self.log[after.log_length - 1]
            for before, after in pairwise(self.revisions)
            if after.commits - before.commits <= _LONGEST_BRANCH
            for commit in self.commits[before.commits : after.commits]
            if commit.id != after.id
        }

    @cached_property
    def files(self) -> dict[str, int]:
        """`Change.file` for each path below the folder, at the head or where the file last was."""
        changes = [change for commit in self.log for change in commit.changes or commit.moves]
        found = {change.path: change.file for change in changes}
        # A path that several files have had belongs to the one that is still there.
        placed = {each.file: each for each in changes if each.path != each.old_path or not each.blob}
        found |= {each.path: each.file for each in changes if each.blob and placed.get(each.file) is each}
        return {path.removeprefix(self.prefix): file for path, file in found.items() if path.startswith(self.prefix)}

    def paths(self, among: Iterable[str]) -> dict[int, str]:
        """Those of a tree's paths that were ever committed, by `Change.file`."""
        return {self.files[path]: path for path in among if path in self.files}

    @cached_property
    def now(self) -> int:
        """The time of the last change to the code. Ages count from it, as a tag or today may be much later."""
        return min(max(self._times, default=self.head.time), self.head.time)

    @property
    def began(self) -> int:
        return min(self._times, default=self.now)

    @cached_property
    def _times(self) -> list[int]:
        """Of the commits that concern the folder."""
        ours = set(self.files.values())
        return [commit.time for commit in self.commits if any(change.file in ours for change in commit.changes)]

    @property
    def notes(self) -> list[str]:
        """What this clone lacks."""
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
        """This history as it was."""
        revisions = self.revisions[: self.revisions.index(revision) + 1]
        return replace(self, log=self.log[: revision.log_length], revisions=revisions)

    def last_before(self, time: float) -> Revision | None:
        """Where the main line stood at that time."""
        return next((revision for revision in reversed(self.revisions) if revision.time <= time), None)


def day_of(time: float) -> date:
    return datetime.fromtimestamp(time, UTC).date()
