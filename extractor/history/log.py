"""Reading a repository's history. Each commit is compared with its parent once, on all cores, and the result is cached."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import grammars
from extractor.cache import digest
from extractor.discovery.snapshot import commit_named
from extractor.errors import SourceError
from extractor.git import GitError, Objects, git, objects_of
from extractor.history.commits import MAX_FILES, Change, Commit, History, Revision
from extractor.history.renames import follow_renames
from extractor.run import Run

# Lines that hold no code. Git leaves out a run of changed lines when all of them match.
# It ends in a line feed, since git's `$` would also match the empty text after one.
_COMMENT = r"^[[:blank:]]*(//.*|/\*([^*]|\*+[^*/])*\**/?|\*+([[:blank:]].*|/)?)?[[:space:]]*" + "\n"
CODE_ONLY = ("--ignore-all-space", f"-I{_COMMENT}")

_COMPARE = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "-l5000")
_WITH_TEXT = ("-M", "--numstat", *CODE_ONLY)
_WITHOUT_TEXT = ("-M100%",)
_SOURCES = ("--", *(f":(icase)*{suffix}" for suffix in chain(*grammars.load("files")["suffixes"].values())))
_BATCH = 250  # commits
_LAST_TIME = 2**33  # a clock that was set later than this was broken


class NoHistoryError(SourceError):
    """There is no history to read. The message says what is lacking and how to get it."""


class _Entry(NamedTuple):
    parents: list[str]
    time: int
    author_time: str
    author: str
    message: str


def read_history(folder: Path, commit: str | None, run: Run) -> History:
    """The history up to a `Tree.commit`, where None means HEAD."""
    try:
        prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    except GitError as error:
        reason = "this is not a git repository; run in a clone" if "not a git repository" in str(error) else error
        raise NoHistoryError(reason) from error
    try:
        head = commit_named(folder, commit or "HEAD")
    except SourceError as error:
        raise NoHistoryError("the repository has no commits yet; commit the source") from error
    try:
        with objects_of(folder) as objects:
            return _read(objects, folder, prefix, head, run)
    except GitError as error:
        raise NoHistoryError(f"the log cannot be read to its end ({error}); make a full clone") from error


def _read(objects: Objects, folder: Path, prefix: str, head: str, run: Run) -> History:
    entries = _entries(objects, head)
    order = list(_in_landing_order(entries, head))
    cut_off = _shallow_commits(objects) & entries.keys()
    changes = _changes(objects, [name for name in order if len(entries[name].parents) < 2], cut_off, run)
    ignored = _ignored_commits(objects, head, prefix) | cut_off

    main_line = {head}
    for name in reversed(order):
        if name in main_line:
            main_line.update(entries[name].parents[:1])

    commits: list[Commit] = []
    revisions = []
    seen = set()
    for name in order:
        entry = entries[name]
        if changes.get(name):
            # A cherry-picked copy keeps these, and is merged later beside its original.
            original = (entry.author, entry.author_time, entry.message.partition("\n")[0], *_sizes(changes[name]))
            is_copy = original in seen and name not in main_line
            counts = len(changes[name]) <= MAX_FILES and name not in ignored and not is_copy
            seen.add(original)
            commits.append(Commit(name, entry.time, entry.author, entry.message, changes[name], counts))
        if name in main_line:
            revisions.append(Revision(name, entry.time, len(commits)))
    follow_renames(commits)
    return History(folder, prefix, commits, revisions, is_shallow=bool(cut_off))


def _sizes(changes: list[Change]) -> Iterator[tuple[str, int | None, int | None]]:
    return ((change.path, change.added, change.deleted) for change in changes)


def _entries(objects: Objects, head: str) -> dict[str, _Entry]:
    layout = "--format=%H%n%P%n%ct%n%at%n%aN%n%B"
    log = objects.read("log", "-z", layout, head, "--", settings=[f"mailmap.blob={head}:.mailmap"])
    entries = {}
    for record in log.decode(errors="replace").split("\0")[:-1]:
        name, parents, time, author_time, author, message = record.split("\n", 5)
        seconds = min(int(time), _LAST_TIME) if time.isdigit() else 0
        entries[name] = _Entry(parents.split(), seconds, author_time, author, message.strip())
    return entries


def _in_landing_order(entries: dict[str, _Entry], head: str) -> Iterator[str]:
    """Parents first, and the first parent before a merged branch. So any earlier history of the main line is a prefix."""
    seen = {head}
    stack = [head]
    while stack:
        parent = next((name for name in entries[stack[-1]].parents if name not in seen), None)
        if parent is None:
            yield stack.pop()
        else:
            seen.add(parent)
            stack.append(parent)


def _shallow_commits(objects: Objects) -> set[str]:
    listed = objects.scratch / "shallow"
    return set(listed.read_text(encoding="ascii").split()) if listed.exists() else set()


def _ignored_commits(objects: Objects, head: str, prefix: str) -> set[str]:
    lists = [f"{head}:{folder}.git-blame-ignore-revs" for folder in {"", prefix}]
    text = objects.read("cat-file", "--batch=", stdin=os.fsencode("\n".join(lists) + "\n")).decode("utf-8", "replace")
    return set(re.findall(r"^\W*?([0-9a-f]{40,64})\b(?!:)", re.sub("#.*", "", text.lower()), re.MULTILINE))


def _changes(objects: Objects, names: list[str], cut_off: set[str], run: Run) -> dict[str, list[Change]]:
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    question = (git(objects.scratch, "version"), *_COMPARE, *_WITH_TEXT, *_SOURCES, *sorted(cut_off))
    keys = [digest(*question, *batch) for batch in batches]
    cached = run.cache.get(keys)
    fresh = {}

    def compare(key: bytes, batch: list[str]) -> dict[str, list[Change]]:
        if key not in cached:
            try:
                fresh[key] = _compare(objects, batch, _WITH_TEXT)
            except GitError:
                return _changes_in_partial_clone(objects, batch)
        return _parse(cached.get(key) or fresh[key], unlisted=0)

    changes: dict[str, list[Change]] = {}
    with ThreadPoolExecutor(run.jobs) as pool:
        for found in pool.map(compare, keys, batches):
            changes |= found
            run.progress("Reading history", len(changes), len(names))
    if len(changes) != len(names):
        raise GitError(f"git compared {len(changes)} of {len(names)} commits")
    run.cache.put(fresh)
    return changes


def _compare(objects: Objects, names: Sequence[str], options: Sequence[str]) -> bytes:
    return objects.read(*_COMPARE, *options, *_SOURCES, stdin="".join(f"{name}\n" for name in names).encode())


def _changes_in_partial_clone(objects: Objects, names: list[str]) -> dict[str, list[Change]]:
    """Lines are counted for the commits whose files are all there. The others keep the names of their files."""
    outline = _parse(_compare(objects, names, _WITHOUT_TEXT), unlisted=None)
    blobs = {
        name: {blob for c in changes for blob in (c.blob, c.old_blob) if blob} for name, changes in outline.items()
    }
    present = objects.present(list(set(chain.from_iterable(blobs.values()))))
    whole = [name for name in blobs if blobs[name] <= present]
    return outline | _parse(_compare(objects, whole, _WITH_TEXT), unlisted=0)


def _parse(answer: bytes, unlisted: int | None) -> dict[str, list[Change]]:
    """Read `diff-tree -z`: a commit's id, a raw record for each file, then a count of lines for those that have one."""
    commits: dict[str, dict[str, Change]] = {}
    changes: dict[str, Change] = {}
    fields = iter(os.fsdecode(answer).split("\0")[:-1])
    for field in fields:
        if field.startswith(":"):
            _, _, old_blob, blob, status = field.split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if status == "A":
                old_path = old_blob = ""
            changes[path] = Change(path, old_path, "" if status == "D" else blob, old_blob, unlisted, unlisted)
        elif "\t" in field:
            added, deleted, path = field.split("\t", 2)
            if not path:
                _, path = next(fields), next(fields)
            is_text = added != "-"
            changes[path].added, changes[path].deleted = (int(added), int(deleted)) if is_text else (None, None)
        else:
            changes = commits[field] = {}
    return {name: list(changes.values()) for name, changes in commits.items()}
