"""Reads source files and changes with plain git, so that labels and scores do not depend on the code they judge."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".hpp", ".h")
SOURCE_SUFFIXES = (".java", *CPP_SUFFIXES)
SOURCE_PATTERNS = [f"*{suffix}" for suffix in SOURCE_SUFFIXES]
_COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')""", re.DOTALL)


class EditedFile(NamedTuple):
    """A source file that is in two revisions, and was edited or renamed between them."""

    old_path: str
    new_path: str
    old_blob: str
    new_blob: str


def git_bytes(clone: Path, *arguments: str) -> bytes:
    """Runs git in a clone and returns its output. A partial clone is not allowed to download what it lacks."""
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1"}
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True, env=environment).stdout


def git(clone: Path, *arguments: str) -> str:
    """Runs git in a clone and returns its output as Latin-1 text, in which any byte is valid."""
    return git_bytes(clone, *arguments).decode("latin-1")


def source_blobs(clone: Path, commit: str, paths: str = "") -> dict[str, str]:
    """Returns the blob id of each source file of a commit whose path matches the regular expression `paths`."""
    entries = (entry.split(None, 3) for entry in git(clone, "ls-tree", "-rz", commit).split("\0") if entry)
    return {path: blob for _, _, blob, path in entries if path.endswith(SOURCE_SUFFIXES) and re.search(paths, path)}


def lines_without_comments(clone: Path, blob: str) -> list[str]:
    """Returns every line of a source file, with comments and surrounding spaces removed."""
    text = _COMMENT_OR_LITERAL.sub(
        lambda match: match[1] or "\n" * match[0].count("\n"), git(clone, "cat-file", "blob", blob)
    )
    return [line.strip() for line in text.split("\n")]


def edited_files(clone: Path, *revisions: str) -> list[EditedFile]:
    """Returns the source files that one commit edited, or that differ between two revisions."""
    options = "-r", "-M", "-l0", "--diff-filter=MR", "--no-commit-id"
    files = []
    for entry in git(clone, "diff-tree", *options, *revisions, "--", *SOURCE_PATTERNS).splitlines():
        header, *paths = entry.split("\t")
        files.append(EditedFile(paths[0], paths[-1], *header.split()[2:4]))
    return files
