"""Finds the commit that replaced one named in a fault list, after an amend, a rebase, a cherry-pick or a squash."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from extractor.discovery.git import git
from extractor.history.commits import Commit, History

_HASH = re.compile(r"[0-9a-f]{7,64}")
_BLOB_DIGITS = 10


class CommitFingerprint(Struct, array_like=True):
    """The facts by which a commit can be recognised after its id has changed. A list's record file stores them."""

    id: str
    written: int  # the author's date, which a rewrite keeps; 0 if it is not known
    subject: str
    files: list[str]  # names without folders; none if they are not known
    blobs: list[str] = []  # prefixes of the blob ids of those files after the commit
    report: str = ""


def commit_fingerprint(commit: Commit) -> CommitFingerprint:
    """Returns the facts by which a commit is recognised after a rebase: its author date, subject, files and blobs."""
    blobs = [change.blob[:_BLOB_DIGITS] for change in commit.edits]
    return CommitFingerprint(
        commit.id, commit.written, commit.subject, [_name(each.path) for each in commit.edits], blobs
    )


def fingerprints_of_rows(history: History, rows: Iterable[Sequence[str]]) -> list[CommitFingerprint]:
    """Returns what identifies each commit that a fault list's rows name, even after a rebase.

    Each row is (commit, id, file, summary). A commit that the history lacks is described from its rows.
    """
    commits = {commit.id: commit for commit in history.log}
    fingerprints: dict[str, CommitFingerprint] = {}
    for name, report, file, summary in rows:
        if name in commits and name not in fingerprints:
            fingerprints[name] = commit_fingerprint(commits[name])
        elif name not in commits and _HASH.fullmatch(name):
            fingerprints.setdefault(name, CommitFingerprint(name, 0, summary, [], report=report)).files += [
                _name(file)
            ] * bool(file)
    for name, written in _author_dates(history.folder, fingerprints.keys() - commits.keys()).items():
        fingerprints[name].written = written
    return list(fingerprints.values())


def find_replacements(
    history: History, missing: Sequence[CommitFingerprint], unlisted: Sequence[Commit]
) -> dict[str, str]:
    """Maps the id of each `missing` commit to the id of the `unlisted` commit that replaced it, as in a rebase.

    A commit that is still on the git branch, or has no replacement, is left out.
    """
    if not (missing and unlisted):
        return {}
    copies = {commit.id for commit in history.log if commit.excluded_because == "copy"}
    on_branch = _short_ids(history.folder, history.head.id, "HEAD")
    lost = [old for old in missing if old.id[:7] not in on_branch or old.id in copies]
    elsewhere = _short_ids(history.folder, "--all") if lost else set()
    by_file = defaultdict(list)
    for commit in unlisted:
        for name in {_name(change.path) for change in commit.edits} if commit.id not in copies else ():
            by_file[name].append(commit)

    def same_date(old: CommitFingerprint, new: Commit) -> bool:
        return old.written == new.written

    def same_message(old: CommitFingerprint, new: Commit) -> bool:
        """Compares the messages. Two fixes may share a subject, so this counts only if git no longer has the old
        commit.
        """
        is_gone = old.id[:7] not in elsewhere and not history.is_shallow
        return is_gone and new.written >= old.written and (old.subject == new.subject or _names_report(old, new))

    def has_squashed(old: CommitFingerprint, new: Commit) -> bool:
        """Returns whether `new` gives a file the same text, lists the old subject, or adds a PR number to it."""
        listed = [re.sub(r"^[*-] | \([#!]\d+\)$", "", line.strip()) for line in new.message.splitlines()]
        is_listed = bool(old.subject) and old.subject != new.subject and old.subject in listed
        has_text = any(change.blob[:_BLOB_DIGITS] in old.blobs for change in new.edits)
        return has_text or (is_listed and new.written >= old.written)

    tests: list[Callable[[CommitFingerprint, Commit], bool]] = [
        lambda old, new: same_date(old, new) and old.subject == new.subject,
        same_date,
        has_squashed,
        same_message,
    ]
    found: dict[str, str] = {}
    taken = set()
    for test in tests:
        for old in (each for each in lost if each.id not in found):
            candidates = (new for name in old.files for new in by_file[name]) if old.files else unlisted
            fitting = (new.id for new in candidates if (test is has_squashed or new.id not in taken) and test(old, new))
            if successor := next(fitting, None):
                found[old.id] = successor
                taken.add(successor)
    return found


def _name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _names_report(old: CommitFingerprint, new: Commit) -> bool:
    pattern = rf"(?<![\w.]){'#' * old.report.isdigit()}{re.escape(old.report)}\b"
    return bool(old.report and re.search(pattern, new.message))


def _short_ids(folder: Path, *revisions: str) -> set[str]:
    return {name[:7] for name in git(folder, "rev-list", "--ignore-missing", *revisions, "--").decode().split()}


def _author_dates(folder: Path, commits: Iterable[str]) -> dict[str, int]:
    """Returns the author date of each of these commits that git still has."""
    names, dates = sorted(commits), {}
    if not names:
        return {}
    answers = io.BytesIO(git(folder, "cat-file", "--batch", stdin="".join(f"{name}\n" for name in names).encode()))
    for name in names:
        *_, size = answers.readline().split()
        if size.isdigit() and (line := re.search(rb"(?m)^author .*> (\d+)", answers.read(int(size) + 1))):
            dates[name] = int(line[1])
    return dates
