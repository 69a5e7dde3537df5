"""What a project is called. The folder of a clone is often just `repo` or `src`."""

import os
import re
from pathlib import Path

from extractor.discovery.git import GitError, git

# The last part of a path alone: what comes before it in an address can hold a password.
_LAST_PART = re.compile(r"[/:]([\w.+-]+?)(?:/?\.git)?/*$")
_ANY_CLONE = ("repo", "repository", "src", "source", "checkout", "workspace")


def project_names(path: Path) -> list[str]:
    """Those of the repository that holds `path`, the best first: where it was cloned from, then its top folder."""
    folder = (path if path.is_dir() else path.parent).resolve()
    inner = _answer(folder, "rev-parse", "--show-prefix").count("/")
    origin = _LAST_PART.search(_answer(folder, "config", "--get", "remote.origin.url"))
    top = folder.parts[-1 - inner]
    names = [*([origin[1]] if origin else []), top.removesuffix(".git")]
    return [name for name in names if name and name.casefold() not in _ANY_CLONE] or [top]


def has_remote(folder: Path, project: str) -> bool:
    """Tells whether one of the repository's remotes is `project`, such as `team/shop`, on any server."""
    remotes = _answer(folder, "config", "--get-regexp", r"^remote\..*\.url$")
    # The whole path must fit: `team/shop` is not `other/team/shop`.
    return bool(re.search(rf"(?im)(?://[^/\s]+/|[^/\s]:){re.escape(project)}(?:\.git)?/*$", remotes))


def title_of(path: Path) -> str:
    """The project's name, and the way from its top to `path`. The folders above it are no reader's business."""
    inner = _answer(path if path.is_dir() else path.parent, "rev-parse", "--show-prefix")
    return f"{project_names(path)[0]}/{inner}{'' if path.is_dir() else path.name}".rstrip("/")


def _answer(folder: Path, *arguments: str) -> str:
    try:
        return os.fsdecode(git(folder, *arguments)).removesuffix("\n")
    except GitError:
        return ""
