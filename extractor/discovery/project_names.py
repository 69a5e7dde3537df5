"""Finding a project's name. The folder of a clone is often just `repo` or `src`."""

import os
import re
from pathlib import Path

from extractor.discovery.git import GitError, git

# Only the last part of a URL is used, because the rest can hold a password.
_LAST_PART = re.compile(r"[/:]([\w.+-]+?)(?:/?\.git)?/*$")
_ON_A_SERVER = re.compile(r"(?!file:)[^/\\:]{2,}:")  # https://host/path or host:path, but not C:\path
_GENERIC_NAMES = ("repo", "repository", "src", "source", "checkout", "workspace")


def project_names(path: Path) -> list[str]:
    """Returns the names of the repository that holds `path`: first from its origin's URL, then from its top folder.

    Generic names are dropped. If none is left, the top folder's name is returned.
    """
    folder = (path if path.is_dir() else path.parent).resolve()
    inner = _git_output(folder, "rev-parse", "--show-prefix").count("/")
    origin = _LAST_PART.search(_git_output(folder, "config", "--get", "remote.origin.url"))
    top = folder.parts[-1 - inner]
    names = [*([origin[1]] if origin else []), top.removesuffix(".git")]
    return [name for name in names if name and name.casefold() not in _GENERIC_NAMES] or [top]


def has_remote(folder: Path, project: str) -> bool:
    """Tells whether one of the repository's remotes is `project`, such as `team/shop`, on any server."""
    remotes = _git_output(folder, "config", "--get-regexp", r"^remote\..*\.url$")
    # The whole path must fit: `team/shop` is not `other/team/shop`.
    return bool(re.search(rf"(?im)(?://[^/\s]+/|[^/\s]:){re.escape(project)}(?:\.git)?/*$", remotes))


def remote_names(folder: Path) -> list[str]:
    """Returns the last part of the URL of each remote on a server, in lower case. A local path names no project."""
    remotes = _git_output(folder, "config", "--get-regexp", r"^remote\..*\.url$")
    urls = [line.partition(" ")[2] for line in remotes.splitlines()]
    return [name[1].lower() for url in urls if _ON_A_SERVER.match(url) and (name := _LAST_PART.search(url))]


def title_of(path: Path) -> str:
    """Returns a title for reports: the project's name, followed by `path` relative to the top of the repository.

    The folders above the repository are left out, because they may be private.
    """
    inner = _git_output(path if path.is_dir() else path.parent, "rev-parse", "--show-prefix")
    return f"{project_names(path)[0]}/{inner}{'' if path.is_dir() else path.name}".rstrip("/")


def _git_output(folder: Path, *arguments: str) -> str:
    try:
        return os.fsdecode(git(folder, *arguments)).removesuffix("\n")
    except GitError:
        return ""
