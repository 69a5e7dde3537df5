"""Assigning each file to a module, as the option --modules asks."""

import csv
import re
from collections.abc import Callable, Collection
from pathlib import Path
from posixpath import basename, dirname

from extractor.discovery.patterns import name_pattern, user_globs
from extractor.discovery.reading import read_optional
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.errors import SourceError

ROOT_MODULE = "."
UNMAPPED_MODULE = "(unmapped)"

_CMAKE_PROJECT = re.compile(r"^[ \t]*(?:project|\w*add_\w*(?:library|executable))[ \t]*\(", re.I | re.M)
_SOURCE_SET = re.compile(r"(?:^|/)src/[^/]+/java/")
_GLOB_HEADINGS = {"glob", "globs", "pattern", "path", "paths", "file", "files", "folder", "directory"}
_MODULE_HEADINGS = {"module", "component", "name"}


def is_map_file(scheme: str) -> bool:
    """Returns whether a value of --modules is the path of a file that assigns source files to modules.

    Any value is, except "", "dir", "build" and a number.
    """
    return scheme not in ("", "dir", "build") and not re.fullmatch(r"-?\d{1,9}", scheme)


def module_namer(scheme: str, root: Path, files: Collection[str]) -> Callable[[str], str]:
    """Returns a function that gives the module of a file's path, for this value of --modules.

    Raises a SourceError for a depth below 1, or a file of modules that cannot be used.
    """
    if is_map_file(scheme):
        return _by_map(Path(scheme))
    if scheme == "build":
        return _by_build(root, files)
    depth = None if scheme in ("", "dir") else int(scheme)
    if depth is not None and depth < 1:
        raise SourceError(f"the depth of modules must be 1 or more, not {depth}")
    return lambda path: "/".join(path.split("/")[:-1][:depth]) or ROOT_MODULE


def _by_build(root: Path, files: Collection[str]) -> Callable[[str], str]:
    projects = set()
    for path in files:
        name = basename(path)
        if name_pattern("layout", "projects").match(name) or (
            name == "CMakeLists.txt" and _CMAKE_PROJECT.search(read_optional(root / path))
        ):
            projects.add(dirname(path))
        elif source_set := _SOURCE_SET.search(path):  # a Gradle project needs no build file of its own
            projects.add(path[: source_set.start()])

    def module(path: str) -> str:
        while (path := dirname(path)) and path not in projects:
            pass
        return path or ROOT_MODULE

    return module


def _by_map(file: Path) -> Callable[[str], str]:
    # If two globs are equally specific, the later one wins, as in .gitignore.
    rules = sorted(_read_map(file), key=lambda rule: _specificity(rule[0]))[::-1]
    matchers = [(user_globs([glob]), module) for glob, module in rules]
    return lambda path: next((module for glob, module in matchers if glob.match_file(path)), UNMAPPED_MODULE)


def _specificity(glob: str) -> tuple[int, int]:
    """Returns a sort key for a glob: the number of names that it spells out, then that of its plain characters."""
    parts = [part for part in re.split(r"[/\\]", glob) if part not in ("", ".")]
    plain = [re.sub(r"[*?]|\[.*?\]", "", part) for part in parts]
    return sum(part == text for part, text in zip(parts, plain, strict=True)), sum(map(len, plain))


def _read_map(file: Path) -> list[tuple[str, str]]:
    """Reads lines of a glob and a module, separated by a comma, semicolon, tab or spaces.

    A header row may put the two columns elsewhere.
    """
    try:
        lines = decode(read_bytes(file)).split("\n")
    except RefusedFileError as error:
        raise SourceError(
            f"modules must be dir, build, a depth or a map file; {file} cannot be read as a map: {error}"
        ) from error
    rows = {number: _cells(line.strip(" ")) for number, line in enumerate(lines, 1)}
    heading, columns = next(((number, found) for number in rows if (found := _columns(rows[number]))), (0, []))
    rules = []
    for number, row in rows.items():
        if number <= heading or not any(row) or row[0].startswith(("#", "sep=")):
            continue
        cells = [cell for cell in ([row[at] for at in columns if at < len(row)] if columns else row) if cell]
        if len(cells) != 2:
            raise SourceError(f"{file}, line {number}: expected a glob and a module, as in `src/net/**,network`")
        rules.append((cells[0], cells[1]))
    if not rules:
        raise SourceError(f"{file} maps nothing; give it lines of a glob and a module, as in `src/net/**,network`")
    return rules


def _columns(row: list[str]) -> list[int]:
    """Returns the positions of the glob and module columns if this row is a header, and otherwise an empty list."""
    names = [cell.lower() for cell in row]
    found = [[at for at, name in enumerate(names) if name in known] for known in (_GLOB_HEADINGS, _MODULE_HEADINGS)]
    return [places[0] for places in found] if all(found) and not names[0].startswith("#") else []


def _cells(line: str) -> list[str]:
    separator = re.search(r"[,;\t]", line)
    try:
        row = next(csv.reader([line], delimiter=separator[0] if separator else " ", skipinitialspace=True), [])
    except csv.Error:
        row = [line]
    return [cell.strip() for cell in row]
