"""Compares a snapshot with an earlier commit."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import cast

from extractor.diffing.differences import Differences, compare
from extractor.diffing.inventory import Inventory, outlines_of, source_digests
from extractor.errors import SourceError
from extractor.snapshot.opening import open_snapshot
from extractor.snapshot.snapshot import Snapshot


def open_to_compare(snapshot: Snapshot, path: Path, commit: str) -> AbstractContextManager[Snapshot]:
    """Opens `path` at an earlier commit, which may have no source or an invalid faultrank.toml.

    The result is a context manager for that commit's snapshot, with the settings of `snapshot`.
    """
    settings = replace(snapshot.settings_to_share, may_be_empty=True, skips_invalid_config=True)
    return open_snapshot(path, commit, settings, snapshot.run)


def take_inventory(snapshot: Snapshot) -> Inventory:
    """Returns the digest, classes and methods of each source file, which `changes_since` compares with.

    The snapshot must be of a commit. Unlike a snapshot, the result can be cached.
    """
    assert snapshot.tree.commit
    return Inventory(snapshot.tree.commit, source_digests(snapshot.tree), outlines_of(snapshot.system))


def changes_since(snapshot: Snapshot, earlier: Snapshot | Inventory) -> Differences:
    """Returns the methods, and the code outside methods, that changed since `earlier`."""
    inventory = take_inventory(earlier) if isinstance(earlier, Snapshot) else earlier
    snapshot.run.begin("Comparing")
    return compare(inventory, snapshot.tree, lambda paths: outlines_of(in_languages_of(snapshot, paths).system, paths))


def in_languages_of(snapshot: Snapshot, paths: Collection[str]) -> Snapshot:
    """Returns a snapshot with at least the files that are in the same languages as `paths`.

    Each language is linked by itself, so this saves measuring the other languages and changes no value.
    """
    tree = snapshot.tree
    languages = frozenset(file.language for file in tree.files if file.path in paths)
    files = [file for file in tree.files if file.language in languages]
    if snapshot.binding in snapshot.code.systems or len(files) in (0, len(tree.files)):
        return snapshot
    smaller = replace(snapshot, code=replace(snapshot.code, tree=replace(tree, files=files)))
    smaller = cast("Snapshot", snapshot.memo.setdefault((in_languages_of, languages), smaller))
    try:
        smaller.code.measured(smaller.binding)
    except SourceError:  # none of these files can be measured, which is no error if the tree has others
        return snapshot
    return smaller
