"""Says what lies around a measured tree in its repository, which matters when only a part of it is planned."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from extractor.discovery.tree import Tree


@dataclass(frozen=True)
class Repository:
    """The repository of a measured tree. Outside git it is the tree itself. Paths are relative to its top."""

    tree: Tree
    prefix: str  # the tree's folder, such as "core/", or "" for the top

    @cached_property
    def folders(self) -> list[Path]:
        """The tree's folder in the working tree, and those above it up to the top."""
        return [self.tree.path, *self.tree.path.parents[: self.prefix.count("/")]]

    def has(self, path: str) -> bool:
        """Tells whether the working tree has this file or folder."""
        return os.path.lexists(self.folders[-1] / path)

    def has_unmeasured(self, file: str) -> bool:
        """Tells whether this file exists, but is left out of the tree or lies outside it."""
        return file in self._left_out if file.startswith(self.prefix) else self.has(file)

    @cached_property
    def _left_out(self) -> set[str]:
        return {self.prefix + file.path for file in self.tree.left_out}
