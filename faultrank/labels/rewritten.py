"""Which commit took the place of one that a list names, after an amend, a rebase or a squash."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import git

_HASH = re.compile(r"[0-9a-f]{7,64}")


class Mention(NamedTuple):
    """A commit and one of its files, as a row of a list or as the history has them."""

    commit: str
    file: str
    subject: str
    text: str = ""  # of a row, its id; of a commit, its message


def successors(folder: Path, missing: Sequence[Mention], unlisted: Sequence[Mention]) -> dict[str, str]:
    """For each missing commit that has left the branch, the unlisted one that is the same change. Both oldest first.

    It changed a file of the same name. A rewrite keeps the author and their date, which git knows of the old commit
    until it prunes it; after that, or in another clone, the subject or the report's id must do.
    """
    missing = [each for each in missing if _HASH.fullmatch(each.commit)]
    if not (missing and unlisted):
        return {}
    on_branch = {name[:7] for name in git(folder, "rev-list", "--ignore-missing", "HEAD", "--").decode().split()}
    lost = [each for each in missing if each.commit[:7] not in on_branch]
    by_file = defaultdict(list)
    for each in unlisted:
        by_file[_name(each)].append(each)
    candidates = {name: by_file[name] if name else unlisted for name in map(_name, lost)}
    authors = _authors(folder, {each.commit for group in (lost, *candidates.values()) for each in group})

    def same_author(old: Mention, new: Mention) -> bool:
        return old.commit in authors and authors[old.commit] == authors.get(new.commit)

    tests: list[Callable[[Mention, Mention], bool]] = [
        lambda old, new: same_author(old, new) and _same_words(old, new),
        same_author,
        _same_words,
    ]
    found: dict[str, str] = {}
    taken = set()
    for test in tests:
        for old in lost:
            fitting = (new.commit for new in candidates[_name(old)] if new.commit not in taken and test(old, new))
            if old.commit not in found and (commit := next(fitting, None)):
                found[old.commit] = commit
                taken.add(commit)
    return found


def _name(mention: Mention) -> str:
    return re.split(r"[/\\]", mention.file)[-1]


def _same_words(old: Mention, new: Mention) -> bool:
    """A forge that squashes a branch adds the number of its pull request."""
    if old.subject and old.subject in (new.subject, re.sub(r" \([#!]\d+\)$", "", new.subject)):
        return True
    return bool(old.text and re.search(rf"(?<![\w.]){'#' * old.text.isdigit()}{re.escape(old.text)}\b", new.text))


def _authors(folder: Path, commits: Iterable[str]) -> dict[str, bytes]:
    """The author's line, with its date, of each of these that git still has."""
    names, authors = sorted(commits), {}
    answers = io.BytesIO(git(folder, "cat-file", "--batch", stdin="".join(f"{name}\n" for name in names).encode()))
    for name in names:
        *_, size = answers.readline().split()
        if size.isdigit() and (line := re.search(rb"(?m)^author .*", answers.read(int(size) + 1))):
            authors[name] = line[0]
    return authors
