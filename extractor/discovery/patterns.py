"""Matching names against word lists, and paths against globs."""

import fnmatch
import re
from collections.abc import Iterable
from functools import cache

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

import grammars
from extractor.errors import SourceError


@cache
def name_pattern(section: str, name: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Returns one regular expression that matches any name in a list of shell patterns in grammars/files.toml."""
    patterns = grammars.load("files")[section][name]
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)", re.IGNORECASE if ignore_case else 0)


def user_globs(globs: Iterable[str]) -> GitIgnoreSpec:
    """Compiles globs that a user wrote. They follow .gitignore, but may start with `./` or use backslashes.

    An invalid glob raises a SourceError.
    """
    patterns: list[GitIgnoreSpecPattern] = []
    for glob in globs:
        line = re.sub(r"^(!?)\./", r"\1/", glob.replace("\\", "/"))
        line = re.sub(r"^(!?)\*(?=/)|(?<=/)\*$", r"\1**", line)  # `*/old/*` is meant for any depth, as in `find`
        try:
            patterns.append(GitIgnoreSpecPattern(line))
        except (ValueError, re.error) as error:
            raise SourceError(f"{glob!r} is not a valid glob; write it as a line of .gitignore") from error
    return GitIgnoreSpec(patterns)


def git_globs(lines: Iterable[str]) -> GitIgnoreSpec:
    """Compiles the patterns of a .gitignore or .gitattributes file. As in git, an invalid one matches nothing."""
    patterns: list[GitIgnoreSpecPattern] = []
    for line in lines:
        try:
            patterns.append(GitIgnoreSpecPattern(line))
        except (ValueError, re.error):
            continue
    return GitIgnoreSpec(patterns)
