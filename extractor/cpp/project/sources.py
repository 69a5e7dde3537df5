"""Loads the measured files and all that they include, and chooses the flags of each."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from extractor.cpp.project import database, inference
from extractor.cpp.project.flags import STANDARD_MODULE, Flags
from extractor.cpp.project.headers import HeaderSearch, portable
from extractor.cpp.project.scan import SourceText, scan_all
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree, nearest
from extractor.errors import SourceError
from extractor.names import first_few
from extractor.running.cache import Cache
from extractor.running.digests import digest


@dataclass
class Project:
    """The C++ files of a tree, with their resolved includes and compiler flags."""

    files: dict[str, SourceText] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # with the reason
    # The measured files. Their flags hold only what is outside the tree: includes within it are already resolved.
    flags: dict[str, Flags] = field(default_factory=dict)
    forced: dict[str, tuple[str, ...]] = field(default_factory=dict)  # files of the tree that come before a file
    digests: dict[str, bytes] = field(default_factory=dict)  # of each file's text, and of what it includes
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # on compile commands that could not be used

    def read(self, locations: Mapping[str, Path], store: Cache) -> None:
        """Reads and scans files, and records the reason for any that cannot be read."""
        texts = {}
        for path, location in locations.items():
            try:
                texts[path] = decode(read_bytes(location))
            except RefusedFileError as error:
                self.refused[path] = str(error)
        self.files |= zip(texts, scan_all(list(texts.values()), store), strict=True)

    def reached(self, starts: Iterable[str], unconditionally: bool = False) -> list[str]:
        """Returns `starts` and all that they include, in compiler order. `unconditionally` skips those under `#if`."""
        found: dict[str, None] = {}
        pending, included = list(starts)[::-1], self._included[unconditionally]
        while pending:
            path = pending.pop()
            if path not in found:
                found[path] = None
                pending += included[path]
        return list(found)

    @cached_property
    def _included(self) -> dict[bool, dict[str, list[str]]]:
        """Returns each file's includes in reverse order: all of them under False, the unconditional ones under True."""
        return {
            unconditionally: {
                path: [
                    each.path
                    for each in file.includes[::-1]
                    if each.path and not (unconditionally and each.is_conditional)
                ]
                for path, file in self.files.items()
            }
            for unconditionally in (False, True)
        }

    def digest(self, paths: Iterable[str]) -> bytes:
        """Returns a digest of the given files' text and resolved includes."""
        return digest(b"".join(map(self.digests.__getitem__, paths)))


def load(tree: Tree, measured: Sequence[str], store: Cache) -> Project:
    """Reads the measured files, chooses their flags and resolves their includes."""
    project = Project()
    locations = {portable(file.path): tree.root / file.path for file in (*tree.files, *tree.left_out)}

    def read(path: str) -> bool:
        if path not in project.files and path not in project.refused:
            project.read({path: locations.get(path) or tree.root / path}, Cache(None))  # too few to ask for
        return path in project.files

    project.read({path: locations[path] for path in measured}, store)
    paths = sorted(project.files)
    standards = {True: inference.cpp_standard(tree.root, project.files.values()), False: inference.C_STANDARD}
    commands, note = _commands(project, tree, standards)
    search = HeaderSearch(tree)
    given = tuple(f"-D{each}" for each in tree.settings.defines)
    folders = tuple(map(Path.absolute, tree.settings.include_dirs))

    @cache
    def nearest_flags(folder: str, is_cpp: bool) -> Flags:
        """Returns the flags of the nearest file in the database, for a header or a file that the build leaves out."""
        candidates = [other for other, flags in commands.items() if flags.is_cpp == is_cpp]
        return commands[nearest(posixpath.join(folder, ""), candidates)] if candidates else Flags(standards[is_cpp])

    for path in paths:
        flags = commands.get(path) or nearest_flags(posixpath.dirname(path), not path.endswith(".c"))
        flags = replace(flags, macros=flags.macros + given, folders=folders + flags.folders)
        project.flags[path] = replace(flags, forced=_find_forced(flags, (tree.path / path).parent))
    _follow_includes(project, search, read)
    guessed = [] if commands else inference.build_macros(project.files, paths, map(_macro_name, given))
    for path, flags in project.flags.items():
        project.flags[path] = Flags(
            flags.standard,
            (*(f"-D{name}" for name in guessed), *flags.macros),
            tuple(each for each in flags.folders if search.place(each) is None and each.is_dir()),
            tuple(each for each in flags.forced if search.place(each) is None and each.is_file()),
        )
    if not commands:
        is_c = {posixpath.splitext(path)[1] for path in paths} - {".h"} == {".c"}
        options = " ".join([f"-std={standards[not is_c]}", *(f"-D{name}" for name in guessed)])
        note += f", so headers were found by name, with the flags {options}"
    project.notes.append(f"C++: {note}.")
    return project


def _find_forced(flags: Flags, beside: Path) -> tuple[Path, ...]:
    """Locates forced includes on the search path or, as MSVC does, in the source file's folder, `beside`."""
    folders = [*flags.folders, beside, *flags.system_folders()] if flags.forced else []
    return tuple(
        next((folder / name for folder in folders if (folder / name).is_file()), beside / name) for name in flags.forced
    )


def _macro_name(option: str) -> str:
    return re.split("[=(]", option[2:])[0]


def _commands(project: Project, tree: Tree, standards: dict[bool, str]) -> tuple[dict[str, Flags], str]:
    """Returns each file's flags from the compilation database, and a note on it for the summary."""
    named = tree.settings.compile_commands
    file = named / database.NAME if named and named.is_dir() else named or database.find(tree.path)
    if file is None:
        return {}, f"no {database.NAME}"
    # A temporary copy's path means nothing to the user.
    shown = next((file.relative_to(each) for each in (tree.root, tree.path) if file.is_relative_to(each)), file)
    try:
        commands, problems = database.read(file, tree.path, project.files, standards)
    except SourceError as error:
        if named:
            raise
        project.warnings.append(f"C++: {str(error).replace(str(file), str(shown))}.")
        return {}, f"{shown} was not used"
    if problems:
        project.warnings.append(f"C++: entries of {shown} that were not used: {first_few(problems, 2)}.")
    count = f"{len(commands):,}" if commands else "none"
    return commands, f"{shown} gives compiler flags for {count} of the measured files"


def _follow_includes(project: Project, search: HeaderSearch, read: Callable[[str], bool]) -> None:
    pending = list(project.flags.items())
    for path, flags in project.flags.items():
        places = (search.place(each) for each in flags.forced)
        project.forced[path] = tuple(place for place in places if place and read(place))
        pending += [(each, flags) for each in project.forced[path]]
    modules: dict[str, list[str]] = {}
    for path, file in project.files.items():
        if file.module:
            modules.setdefault(file.module, []).append(path)
    system = Flags("gnu++").system_folders()
    for path, flags in pending:  # which grows
        if path in project.digests:
            continue
        file = project.files[path]
        for include in file.includes:
            if not include.is_module:
                search.resolve(include, path, flags, system)
            elif include.name in modules:
                include.path = nearest(path, modules[include.name])
            elif include.name in ("std", "std.compat", "std.core"):
                include.outside = STANDARD_MODULE.name
            if include.path and not read(include.path):
                include.path = ""
            pending += [(include.path, flags)] if include.path else []
        project.digests[path] = digest(path, file.text, *(f"{each.path}|{each.outside}" for each in file.includes))
