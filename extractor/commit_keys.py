"""Cache keys for results computed from a whole commit, so that the commit need not be copied and measured again."""

import os
from contextlib import suppress
from pathlib import Path

from extractor.discovery.git import missing_from_clone
from extractor.discovery.modules import is_map_file
from extractor.discovery.tree import Tree
from extractor.running.digests import digest
from extractor.snapshot import Snapshot


def environment_key(head: Snapshot) -> bytes | None:
    """Returns a digest of the settings and system headers that affect the measurement of another commit.

    Returns None if they cannot be known without measuring: when there is a compile database, an include folder, a file
    that assigns paths to modules, or a submodule.
    """
    given, folder = head.settings_to_share, head.tree.path
    has_submodules = any((each / ".gitmodules").exists() for each in (folder, *folder.parents))
    if given.compile_commands or given.include_dirs or is_map_file(given.modules) or has_submodules:
        return None
    headers: list[str] = []
    if _has_cpp(head.tree):
        # Imported here, so that a Java tree does not wait for libclang to load.
        from extractor.cpp.project import database, flags

        if database.find(folder):
            return None
        headers = _file_stamps(flags.c_library_folders())
    return digest(str(folder), repr(given), "\0".join(headers), *missing_from_clone(folder))


def is_cacheable(earlier: Snapshot, head: Snapshot) -> bool:
    """Returns whether results from `earlier`, the measurement of another commit, may be cached by its commit id.

    They may if it is complete, and depends only on that commit and on `environment_key`. A result that also depends on
    the history must add the history to its own key.
    """
    tree, settings = earlier.tree, earlier.tree.settings
    is_complete = not (tree.gaps or earlier.run.failures)
    looks_outside = not all(Path(os.path.realpath(each)).is_relative_to(tree.root) for each in settings.include_dirs)
    is_cpp_covered = _has_cpp(head.tree) and not (settings.compile_commands or looks_outside)
    return is_complete and (is_cpp_covered or not _has_cpp(tree))


def _has_cpp(tree: Tree) -> bool:
    return any(file.language == "cpp" for file in tree.files)


def _file_stamps(tops: list[Path]) -> list[str]:
    """Returns the name, size and time of each file below these folders. Machines from one image agree on them."""
    found, folders, seen = [], list(map(str, tops)), set[str]()
    while folders:
        with suppress(OSError):
            for entry in sorted(os.scandir(folders.pop()), key=lambda entry: entry.name):
                if entry.is_file():
                    status = entry.stat()
                    found.append(f"{entry.path} {status.st_size} {status.st_mtime_ns}")
                elif not entry.is_symlink():
                    folders.append(entry.path)
                elif (target := os.path.realpath(entry)) not in seen:  # links may form a cycle
                    seen.add(target)
                    folders.append(entry.path)
    return found
