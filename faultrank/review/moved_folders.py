"""Finds a folder that holds both sides of a change, when a branch renamed or removed the folder to review."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from posixpath import commonpath
from typing import NamedTuple

from extractor.diffing.changed_paths import entries_at
from extractor.discovery.commit_copy import is_bare, resolve_commit
from extractor.discovery.config import merge_config_file
from extractor.discovery.listing import list_folder
from extractor.discovery.roles import language_of
from extractor.discovery.tree import Settings
from extractor.errors import SourceError
from faultrank.errors import InputError
from faultrank.review.branches import find_merge_base


class WiderFolder(NamedTuple):
    """A parent folder to open when a branch renamed or removed the folder to review, with the subfolders to review."""

    path: Path
    places: list[str]  # relative to `path`: where the named folder is now, and where it was
    excluded: Sequence[str] = ()  # by the named folder's own faultrank.toml

    def exclusions(self, given: Sequence[str]) -> list[str]:
        """Returns globs that exclude everything outside the subfolders to review, and inside them what `given`
        excludes.
        """
        places = [re.sub(r"[*?[]", r"[\g<0>]", place) for place in self.places]
        globs = ["**", *(f"!/{place}{below}" for place in places for below in ("", "/**"))]
        for glob in (*self.excluded, *given):
            sign, pattern = "!" * glob.startswith("!"), glob.removeprefix("!").removeprefix("./")
            below = pattern.lstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern}"
            globs += [f"{sign}/{place}/{below}{'**' * below.endswith('/')}" for place in places]
        return globs


def wider_folder(path: Path, since: str, rev: str | None) -> WiderFolder | None:
    """Returns a parent folder to open instead, if the folder `path` was renamed or removed since the revision `since`.

    Otherwise returns None, also if `path` is invalid: opening it then gives the error.
    """
    real = Path(os.path.realpath(path))
    existing = next(each for each in (real, *real.parents) if os.path.isdir(each))  # noqa: PTH112
    if os.path.isfile(real) or is_bare(existing):  # noqa: PTH113
        return None
    try:
        base = find_merge_base(existing, since, rev, "diff")
        if existing == real and not base.prefix:  # the top of a repository cannot be renamed
            return None
        name = real.relative_to(existing).as_posix()
        sources = [each for each in entries_at(existing, base.commit) if language_of(each)]
        if existing != real:
            was_there = any(f"{each}/".startswith(f"{name}/") for each in sources)
            return WiderFolder(_as_given(existing, path), [name]) if was_there else None
        if sources:
            return None
        top, now = real.parents[base.prefix.count("/") - 1], base.prefix.removesuffix("/")
        paths = entries_at(top, resolve_commit(top, rev)).keys() if rev else list_folder(top).files
        files = {each.removeprefix(base.prefix) for each in paths if each.startswith(base.prefix) and language_of(each)}
        if not (was := _earlier_name(files, entries_at(top, base.commit).keys() - paths)):
            return None
        common = commonpath([was, now])
        places = [each.removeprefix(common).lstrip("/") for each in (now, was)]
        return WiderFolder(_as_given(top / common, path), places, merge_config_file(real, Settings()).exclude)
    except (InputError, SourceError):  # opening `path` gives the error that names the cause
        return None


def _earlier_name(files: set[str], gone: Iterable[str]) -> str:
    """Returns the folder that lost most of these files, which are given by their paths inside it, or ""."""
    votes = Counter(folder for path in sorted(gone) for folder, rest in _splits(path) if rest in files)
    return next((folder for folder, count in votes.most_common(1) if 2 * count >= len(files)), "")


def _splits(path: str) -> Iterator[tuple[str, str]]:
    return ((path[:at], path[at + 1 :]) for at, character in enumerate(path) if character == "/")


def _as_given(folder: Path, given: Path) -> Path:
    return folder if given.is_absolute() else Path(os.path.relpath(folder))
