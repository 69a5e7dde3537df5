"""Finds the file that an `#include` refers to, with or without the build's search path."""

import os
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

import grammars
from extractor.cpp.project.flags import Flags
from extractor.cpp.project.scan import Include
from extractor.discovery.tree import Tree, nearest

_PLATFORM_HEADER = re.compile(grammars.load("cpp")["headers"]["platform"], re.VERBOSE | re.IGNORECASE)
_OTHER_PLATFORM = re.compile(grammars.load("cpp")["headers"]["other_platforms"].get(sys.platform, "$^"), re.VERBOSE)


def portable(path: str) -> str:
    """Returns a path that is valid UTF-8, by escaping any undecodable bytes in it."""
    return path.encode(errors="backslashreplace").decode()


class HeaderSearch:
    """Resolves includes to files in the tree or outside it."""

    def __init__(self, tree: Tree) -> None:
        self._root = os.path.realpath(tree.root)
        self._folder = tree.path
        # A library's headers are included by the name of its folder, which may be the one being measured.
        self._prefix = "".join(f"/{name}" for name in tree.path.parts[-2:]).lower() + "/"
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._listed = {portable(file.path) for file in (*tree.files, *tree.left_out)}
        for path in sorted(self._listed):
            self._by_name[posixpath.basename(path).lower()].append(path)
        self._is_file = cache(os.path.isfile)
        self._in_tree = cache(self._find_in_tree)
        self.place = cache(self._place)

    def _place(self, folder: Path) -> str | None:
        """Returns a path relative to the tree, or None if it is not there. An earlier revision has no build folder."""
        real = Path(os.path.realpath(folder))
        for root in (self._root, self._folder):
            if real.is_relative_to(root) and Path(self._root, real.relative_to(root)).exists():
                return real.relative_to(root).as_posix()
        return None

    def resolve(self, include: Include, includer: str, flags: Flags, system: list[Path]) -> None:
        """Sets `include.path` or `include.outside` to the header that it refers to. Sets neither if none is found."""
        name, folder = include.name, posixpath.dirname(includer)
        if include.is_quoted or posixpath.isabs(name):
            include.path = self._in_tree(folder, name)
            if include.path and (include.path != includer or not _PLATFORM_HEADER.fullmatch(name)):
                return
            include.path, beside = "", os.path.normpath(f"{self._root}/{folder}/{name}")
            if self._is_file(name if posixpath.isabs(name) else beside) and not beside.startswith(self._root + os.sep):
                include.outside = name if posixpath.isabs(name) else beside
                return
        for each in flags.folders:
            if (place := self.place(each)) is not None:
                include.path = self._in_tree(place, name) * (self._in_tree(place, name) != includer)
            elif self._is_file(f"{each}/{name}"):
                include.outside = name
            if not include.is_missing:
                return
        if include.is_quoted or not (_PLATFORM_HEADER.fullmatch(name) or self._is_file(f"{system[0]}/{name}")):
            include.path = next((path for path in self._guesses(name, includer) if path not in ("", includer)), "")
        if not include.path and any(self._is_file(f"{each}/{name}") for each in system):
            include.outside = name
        elif not include.path and name == includer:
            include.path = includer

    def _find_in_tree(self, folder: str, name: str) -> str:
        path = posixpath.normpath(posixpath.join(folder, name))
        if path in self._listed:
            return path
        file = Path(self._root, path)
        if "\0" in name or not self._is_file(file) or not (real := file.resolve()).is_relative_to(self._root):
            return ""
        return portable(real.relative_to(self._root).as_posix())

    def _guesses(self, name: str, includer: str) -> Iterator[str]:
        """Yields likely headers: first from each folder above the includer, then any whose path ends in the name."""
        folder = includer
        while folder:
            folder = posixpath.dirname(folder)
            yield self._in_tree(folder, name)
            yield self._in_tree(posixpath.join(folder, "include"), name)
        tail = "/" + re.sub(r"^(\.\.?/)+", "", posixpath.normpath(name))
        alike = [
            path
            for path in self._by_name.get(posixpath.basename(tail).lower(), ())
            if (self._prefix + path.lower()).endswith(tail.lower()) and path != includer
            if not self._is_for_another_build(path, tail, includer)
        ]
        # Code from Windows is careless of case.
        if candidates := [path for path in alike if f"/{path}".endswith(tail)] or alike:
            yield nearest(includer, candidates)

    def _is_for_another_build(self, path: str, tail: str, includer: str) -> bool:
        """Returns whether a header is for another platform, or is a prebuilt copy of a generated header."""
        platforms = set(_OTHER_PLATFORM.findall(path[: -len(tail) + 1].lower()))
        if not platforms <= set(_OTHER_PLATFORM.findall(includer.lower())):
            return True
        folders = self._templates.get(posixpath.basename(path))
        return folders is not None and Path(self._root, path).parent not in folders

    @cached_property
    def _templates(self) -> dict[str, list[Path]]:
        """Returns the folders of each generated header's templates, such as `config.h.in` for `config.h`."""
        found: dict[str, list[Path]] = {}
        for file in (file for depth in range(3) for file in Path(self._root).glob("*/" * depth + "*.h*.*")):
            if file.suffix in (".in", ".cmake"):
                found.setdefault(file.stem.removesuffix(".cmake"), []).append(file.parent)
        return found
