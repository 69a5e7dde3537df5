"""The copy of the tree that libclang reads, in a temporary folder.

The copies are UTF-8, whatever the originals were, and each `#include` in them names the file that it was resolved to.
So the compiler opens only regular files, and exactly those that the cache's keys cover.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from extractor.cpp.project.flags import CPP_LIBRARY
from extractor.cpp.project.scan import SourceText
from extractor.cpp.project.sources import Project
from extractor.discovery.scratch import scratch_folder
from extractor.running.digests import digest

# Each copy starts with a line that says whether it is a system header, whose function bodies are skipped.
HEADING_LINES = 1
_SYSTEM_HEADING, _MEASURED_HEADING = "\n", '# 1 "measured"\n'
# A precompiled header records the paths and times of its sources, so both must be the same in every run.
VIRTUAL_FOLDER = CPP_LIBRARY.with_name(
    "faultrank-mirror"
)  # a virtual path, in a folder that other users cannot write to
_MODIFIED = 10**9


class Mirror:
    """A temporary copy of the source files, which libclang reads in place of the originals."""

    def __init__(self, project: Project, folder: Path) -> None:
        self.project, self.folder = project, folder
        self._paths = {mirror_name(path): path for path in project.files}
        self._written: set[str] = set()
        moved = {"type": "directory-remap", "name": str(VIRTUAL_FOLDER), "external-contents": "."}
        overlay = {"version": 0, "use-external-names": False, "overlay-relative": True, "roots": [moved]}
        self.add("overlay", os.fsencode(json.dumps(overlay, ensure_ascii=False)))

    def arguments(self) -> list[str]:
        """Returns the compiler arguments that make libclang see this temporary folder at a fixed virtual path."""
        return ["-ivfsoverlay", str(self.folder / "overlay"), f"-isystem{VIRTUAL_FOLDER}"]

    def add(self, name: str, data: bytes) -> None:
        """Writes a file into this temporary folder, with the fixed modification time that precompiled headers need."""
        if "/" in name:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(data)
        self.fix_time(name)

    def fix_time(self, name: str) -> None:
        """Gives a file the fixed modification time that precompiled headers expect."""
        os.utime(self.folder / name, (_MODIFIED, _MODIFIED))

    def path_of(self, name: str) -> str:
        """Returns the path in the source tree of the original whose copy the compiler calls `name`, or "" if none."""
        return self._paths.get(name.replace("\\", "/").rpartition("/")[2], "")

    def write(self, paths: Iterable[str]) -> None:
        """Copies source files into this temporary folder, marked as system headers so that their bodies are skipped."""
        for path in set(paths) - self._written:
            self.add(mirror_name(path), _copy(self.project.files[path], _SYSTEM_HEADING))
            self._written.add(path)

    @contextmanager
    def unit(self, text: str, measured: Iterable[str]) -> Iterator[Path]:
        """Writes `text` as a translation unit's main file, and yields its path.

        It is deleted after the `with` block.

        Beside it go copies of the `measured` files, marked so that their function bodies are parsed.
        """
        with scratch_folder(self.folder) as name:
            for path in measured:
                Path(name, mirror_name(path)).write_bytes(_copy(self.project.files[path], _MEASURED_HEADING))
            main = Path(name, "main")
            main.write_bytes(os.fsencode(text))
            yield main


def mirror_name(path: str) -> str:
    """Returns the file name that a source file's copy has in the temporary folder that libclang reads."""
    return digest(path).hex() + ".h"


def _copy(file: SourceText, heading: str) -> bytes:
    changes = [(start, end, _blank(file.text[start:end])) for start, end in file.unwanted]
    for include in file.includes:
        if include.path or include.outside:
            name = mirror_name(include.path) if include.path else include.outside
            changes.append((*include.span, f"{'#include ' * include.is_import}<{name}>"))
        else:
            changes.append((*include.directive, "") if include.directive else (*include.span, "<not found>"))
    parts, position = [heading], 0
    for start, end, replacement in sorted(changes):
        parts += file.text[position:start], "\n" * file.text.count("\n", start, end), replacement
        position = end
    ending = "\n#pragma once\n" if file.module else "\n"
    return "".join([*parts, file.text[position:], ending]).encode(errors="replace")


def _blank(text: str) -> str:
    """Returns spaces that replace `text` and keep what follows it in the same column."""
    return " " * len(text.rpartition("\n")[2].encode(errors="replace"))
