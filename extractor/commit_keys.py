"""Cache keys for what is worked out from a whole commit, so that it need not be copied and measured again."""

import os
from contextlib import suppress
from pathlib import Path

from extractor.discovery.git import missing_from_clone
from extractor.discovery.modules import is_map_file
from extractor.discovery.tree import Tree
from extractor.running.digests import digest
from extractor.snapshot import Snapshot


def environment_key(head: Snapshot) -> bytes | None:
    """A digest of everything, other than the commit itself, that affects the measurement of another revision.

    None where that cannot be known without measuring: with files that the caller or a build names, or submodules.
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
        headers = _stamps(flags.c_library_folders())
    return digest(str(folder), repr(given), "\0".join(headers), *missing_from_clone(folder))


def is_cacheable(then: Snapshot, head: Snapshot) -> bool:
    """Whether `environment_key(head)` covers all that had a say in `then`, which has been measured.

    It does not cover the history.
    """
    tree, settings = then.tree, then.tree.settings
    is_whole = not (tree.gaps or then.run.failures)
    looks_outside = not all(Path(os.path.realpath(each)).is_relative_to(tree.root) for each in settings.include_dirs)
    is_cpp_covered = _has_cpp(head.tree) and not (settings.compile_commands or looks_outside)
    return is_whole and (is_cpp_covered or not _has_cpp(tree))


def _has_cpp(tree: Tree) -> bool:
    return any(file.language == "cpp" for file in tree.files)


def _stamps(tops: list[Path]) -> list[str]:
    """The name, size and time of each file below these, which a new machine from the same image has too."""
    found, folders, seen = [], list(map(str, tops)), set[str]()
    while folders:
        with suppress(OSError):
            for entry in sorted(os.scandir(folders.pop()), key=lambda entry: entry.name):
                if entry.is_file():
                    status = entry.stat()
                    found.append(f"{entry.path} {status.st_size} {status.st_mtime_ns}")
                elif not entry.is_symlink():
                    folders.append(entry.path)
                elif (target := os.path.realpath(entry)) not in seen:  # links may go round in a circle
                    seen.add(target)
                    folders.append(entry.path)
    return found
