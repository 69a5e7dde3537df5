"""Reads a compilation database, compile_commands.json."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from extractor.cpp.project import command_line
from extractor.cpp.project.command_line import Option
from extractor.cpp.project.flags import Flags
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.errors import SourceError

NAME = "compile_commands.json"

_PLACES = (NAME, f"*/{NAME}", f"build/*/{NAME}", f"out/*/{NAME}", f"out/build/*/{NAME}")
_SEARCH_ORDER: tuple[Option, ...] = ("quoted", "folder", "system", "late")
_STANDARD = re.compile(r"(?:gnu|c|iso9899:)(\+\+)?(\w+)")
_YEARS = {
    "98": "11",
    "03": "11",
    "0x": "11",
    "1y": "14",
    "1z": "17",
    "2a": "20",
    "2b": "23",
    "2c": "26",
    "latest": "23",
}
_MACRO = re.compile(r"[A-Za-z_]\w*(?:\([\w, .]*\))?(?:=[^\n\0]*)?")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


class Database(NamedTuple):
    """The compiler flags of each file, as read from a compilation database."""

    flags: dict[str, Flags]
    problems: list[str]  # one for each entry that could not be read


class _Entry(msgspec.Struct):
    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


def find(folder: Path) -> Path | None:
    """Returns the compile_commands.json in a folder or in one of its usual build folders, if any."""
    return next((file for place in _PLACES for file in sorted(folder.glob(place)) if file.is_file()), None)


def read(file: Path, root: Path, paths: Collection[str], default: dict[bool, str]) -> Database:
    """Reads the flags of `paths` from a compile_commands.json.

    `default` is the standard for C++ (True) and C (False). Bad entries are listed in the result. Raises a SourceError
    if the file as a whole cannot be used.
    """
    try:
        texts = msgspec.json.decode(decode(file.read_bytes()), type=list[msgspec.Raw])
    except OSError as error:
        raise SourceError(f"{file} cannot be read: {error.strerror}") from error
    except (msgspec.DecodeError, RefusedFileError) as error:
        raise _not_a_database(file, str(error)) from error
    found = Database({}, [])
    commands = []
    for number, text in enumerate(texts, 1):
        try:
            entry = _entry(text, file)
            commands.append((_path(entry.directory, entry.file), entry))
        except (msgspec.DecodeError, ValueError) as error:
            found.problems.append(f"entry {number}: {error}")
    if found.problems and not commands:
        raise _not_a_database(file, found.problems[0])
    old_root = _root_when_built([source for source, _ in commands], root, paths)
    for source, entry in sorted(commands, key=lambda command: (command[0], str(command[1])), reverse=True):
        if source.is_relative_to(old_root) and (path := source.relative_to(old_root).as_posix()) in paths:
            try:
                found.flags[path] = _flags(entry, default, old_root, root)
            except (ValueError, OSError) as error:
                found.problems.append(f"{path}: {error}")
    return found


def _not_a_database(file: Path, reason: str) -> SourceError:
    return SourceError(f"{file} is not a compilation database ({reason}); generate it again")


def _entry(text: msgspec.Raw, file: Path) -> _Entry:
    entry = msgspec.json.decode(text, type=_Entry)
    if not (entry.arguments or entry.command.strip()):
        raise ValueError("it has no command")
    if not _WINDOWS_PATH.match(entry.directory):
        entry.directory = str(file.absolute().parent / entry.directory)
    return entry


def _path(folder: str, name: str) -> Path:
    folder, name = folder.replace("\\", "/"), name.replace("\\", "/")
    joined = name if _WINDOWS_PATH.match(name) else Path(folder, name)
    return Path(os.path.realpath(joined) if Path(joined).is_absolute() else os.path.normpath(joined))


def _root_when_built(sources: list[Path], root: Path, paths: Collection[str]) -> Path:
    """Returns the root that the tree had when it was built: it may have been in a container, or have moved since."""
    if any(source.is_relative_to(root) for source in sources):
        return root
    roots = [above for source in sources for above in source.parents if source.relative_to(above).as_posix() in paths]
    return max(sorted(set(roots)), key=roots.count, default=root)


def _flags(entry: _Entry, default: dict[bool, str], old_root: Path, root: Path) -> Flags:
    is_windows = bool(_WINDOWS_PATH.match(entry.directory))

    def here(name: str) -> Path:
        path = _path(entry.directory, name)
        return root / path.relative_to(old_root) if path.is_relative_to(old_root) else path

    def response(name: str) -> list[str]:
        with suppress(RefusedFileError):  # builds delete them
            return command_line.split(decode(read_bytes(here(name))), is_windows)
        return []

    def header(name: str) -> Path:
        """Resolves a forced include. One that is not in the working directory is left for the search path."""
        written = Path(name.replace("\\", "/"))
        return here(name) if here(name).is_file() or _WINDOWS_PATH.match(name) or written.anchor else written

    words = entry.arguments or command_line.split(entry.command, is_windows)
    values: defaultdict[Option, list[str]] = defaultdict(list)
    macros = []
    for option, value in command_line.options(list(command_line.expand_response_files(words, response))):
        values[option].append(value)
        if option in ("-D", "-U") and _MACRO.fullmatch(value):
            macros.append(option + value)
    languages = [each for each in values["language"] if each in ("c", "c++")]
    standards = [_standard(match) for each in values["standard"] if (match := _STANDARD.fullmatch(each))]
    is_cpp = languages[-1] == "c++" if languages else not entry.file.endswith(".c")
    return Flags(
        next(filter(None, reversed(standards)), default[is_cpp]),
        tuple(macros),
        tuple(here(each) for option in _SEARCH_ORDER for each in values[option]),
        tuple(map(header, values["macros"] + values["forced"])),
    )


def _standard(match: re.Match[str]) -> str:
    """Returns the GNU dialect of a standard that libclang knows, or "". C++98 becomes C++11, which libc++ supports."""
    if match[1]:
        year = _YEARS.get(match[2], match[2])
        return f"gnu++{year}" if year in ("11", "14", "17", "20", "23", "26") else ""
    return f"gnu{match[2]}" if match[2] in ("89", "90", "99", "11", "17", "23") else ""
