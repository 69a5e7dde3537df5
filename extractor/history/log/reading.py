"""Reads a repository's history from its git log."""

import math
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.commit_copy import resolve_commit
from extractor.discovery.git import GitError, Objects, git, objects_of
from extractor.errors import SourceError
from extractor.history.commits import MAX_FILES, Commit, Exclusion, History, Revision
from extractor.history.log.cached_history import HistoryCache
from extractor.history.log.changed_files import changed_files
from extractor.history.log.cherry_picks import mark_copies
from extractor.history.log.churn import with_churn
from extractor.history.log.dates import RecordedDates, commit_times
from extractor.history.log.merges import place_merged_files, root_commits
from extractor.history.log.renames import follow_renames
from extractor.running.memory import collector_paused
from extractor.running.run import Run

_LAST_SECOND = 2**63 - 1  # git stores any digits as a date, and the cache cannot


class NoHistoryError(SourceError):
    """There is no history to read. The message says what is lacking and how to get it."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"no history: {cause}")


class _Entry(NamedTuple):
    recorded: RecordedDates
    author: str
    message: str


@collector_paused()
def read_history(
    folder: Path, commit: str | None, run: Run, years: float = math.inf, without: Collection[str] = ()
) -> History:
    """Returns the history up to `commit`, or up to HEAD if that is None.

    Counting changed lines takes most of the time, so it is done only for the last `years`, and not for the paths in
    `without`. Raises a NoHistoryError if there is no repository, no such commit or no readable log.
    """
    try:
        prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    except GitError as error:
        is_outside = "not a git repository" in str(error)
        raise NoHistoryError("this is not a git repository; use a clone" if is_outside else str(error)) from error
    try:
        head = resolve_commit(folder, commit or "HEAD")
    except SourceError as error:
        raise NoHistoryError("the repository has no commits yet; commit the source") from error
    try:
        with objects_of(folder) as objects:
            cached = HistoryCache(objects, folder, prefix, head, years, without, run)
            if (history := cached.get()) is None:
                history = History(folder, prefix, *_commits(objects, head, prefix, run), run=run)
                cached.put(history := with_churn(objects, history, years, without))
    except GitError as error:
        raise NoHistoryError(f"the git log cannot be read to its end ({error}); make a full clone") from error
    is_shallow = any(revision.id in objects.cut_off for revision in history.revisions)
    return replace(history, is_shallow=is_shallow, fetches=objects.fetches)


def _commits(objects: Objects, head: str, prefix: str, run: Run) -> tuple[list[Commit], list[Revision]]:
    run.begin("Reading the log")
    entries = _entries(objects, head)
    recorded = {name: entries[name].recorded for name in _in_landing_order(entries, head)}
    plain = [name for name in recorded if len(recorded[name].parents) < 2]
    changes = dict(zip(plain, changed_files(objects, plain, run), strict=True))
    ignored = _ignored_commits(objects, head, prefix)

    main_line = {head}
    for name in reversed(recorded):
        if name in main_line:
            main_line.update(recorded[name].parents[:1])
    times = commit_times(recorded, [name for name in recorded if name in main_line])

    log: list[Commit] = []
    revisions = []
    changing = latest = 0
    for name, (parents, written, _) in recorded.items():
        entry, own = entries[name], changes.get(name, [])
        exclusions: dict[Exclusion, bool] = {
            "cut off": name in objects.cut_off,
            "ignored": name in ignored,
            "sweeping": len(own) > MAX_FILES,
        }
        excluded_because = next((why for why, holds in exclusions.items() if holds), None)
        log.append(Commit(name, parents, times[name], entry.author, entry.message, own, excluded_because, written))
        changing, latest = changing + bool(own), max(latest, times[name])
        if name in main_line:
            revisions.append(Revision(name, latest, changing, len(log)))
    place_merged_files(objects, log, run)
    run.begin("Following renames")
    follow_renames(log, root_commits(log, objects.cut_off))
    mark_copies(log, main_line)
    return log, revisions


def _entries(objects: Objects, head: str) -> dict[str, _Entry]:
    layout = "--format=%H%n%P%n%ct%n%at%n%aN%n%B"
    log = objects.read("log", "-z", layout, head, "--", settings=[f"mailmap.blob={head}:.mailmap"])
    entries = {}
    for record in log.decode(errors="replace").split("\0")[:-1]:
        name, parents, committed, written, author, message = record.split("\n", 5)
        seconds = [min(int(time), _LAST_SECOND) if time.isdigit() else 0 for time in (written, committed)]
        entries[name] = _Entry(RecordedDates(parents.split(), *seconds), author, message.strip())
    return entries


def _in_landing_order(entries: dict[str, _Entry], head: str) -> Iterator[str]:
    """Yields commit ids with parents first, and a first parent before a merged branch.

    In this order, the history of an earlier revision of the main line is a prefix of the log.
    """
    seen = {head}
    stack = [head]
    while stack:
        parent = next((name for name in entries[stack[-1]].recorded.parents if name not in seen), None)
        if parent is None:
            yield stack.pop()
        else:
            seen.add(parent)
            stack.append(parent)


def _ignored_commits(objects: Objects, head: str, prefix: str) -> set[str]:
    lists = objects.present([f"{head}:{folder}.git-blame-ignore-revs" for folder in {"", prefix}])
    text = "\n".join(objects.read("cat-file", "-p", name).decode("utf-8-sig", "replace") for name in lists)
    return set(re.sub("#.*", "", text.lower()).split())
