"""Reading a compile_commands.json. Nothing that it names is run, and only the flags listed here are taken from it."""

import os
import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

import msgspec

from extractor.cpp.project.flags import Flags
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.errors import SourceError

NAME = "compile_commands.json"

_PLACES = (NAME, f"*/{NAME}", f"build/*/{NAME}", f"out/*/{NAME}", f"out/build/*/{NAME}")
_FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter", "-imsvc", "-external:I")
_FORCED_OPTIONS = ("-include", "-FI")
_OPTION = re.compile("|".join(map(re.escape, (*_FOLDER_OPTIONS, *_FORCED_OPTIONS, "-D", "-U"))) + "(?!-pch)")
_STANDARD = re.compile(r"--?std[=:](?:gnu|c|iso9899:)(\+\+)?(\w+)")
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


class _Entry(msgspec.Struct):
    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


def find(folder: Path) -> Path | None:
    return next((file for place in _PLACES for file in sorted(folder.glob(place)) if file.is_file()), None)


def read(file: Path, root: Path, paths: Collection[str], default: dict[bool, str]) -> dict[str, Flags]:
    """The flags of each of `paths` that the database has. `default` is the standard of C++ (True) and of C."""
    try:
        entries = msgspec.json.decode(decode(file.read_bytes()), type=list[_Entry])
        commands = [(_path(each.directory, each.file), each) for each in entries]
        old_root = _root_when_built([source for source, _ in commands], root, paths)
        found = {}
        for source, entry in sorted(commands, key=lambda command: (command[0], str(command[1])), reverse=True):
            if source.is_relative_to(old_root) and (path := source.relative_to(old_root).as_posix()) in paths:
                found[path] = _flags(entry, default[not path.endswith(".c")], old_root, root)
        return found
    except OSError as error:
        raise SourceError(f"{file} cannot be read: {error.strerror}") from error
    except (ValueError, RefusedFileError) as error:
        raise SourceError(f"{file} is not a compilation database ({error}); generate it again") from error


def _path(folder: str, name: str) -> Path:
    folder, name = folder.replace("\\", "/"), name.replace("\\", "/")
    joined = name if _WINDOWS_PATH.match(name) else Path(folder, name)
    return Path(os.path.realpath(joined) if Path(joined).is_absolute() else os.path.normpath(joined))


def _root_when_built(sources: list[Path], root: Path, paths: Collection[str]) -> Path:
    """The tree may have been built in a container, or moved since."""
    if any(source.is_relative_to(root) for source in sources):
        return root
    roots = [above for source in sources for above in source.parents if source.relative_to(above).as_posix() in paths]
    return max(sorted(set(roots)), key=roots.count, default=root)


def _flags(entry: _Entry, standard: str, old_root: Path, root: Path) -> Flags:
    def here(name: str) -> Path:
        path = _path(entry.directory, name)
        return root / path.relative_to(old_root) if path.is_relative_to(old_root) else path

    macros, folders, forced = [], [], []
    arguments = _arguments(entry)
    for argument in arguments:
        if match := _STANDARD.fullmatch(argument):
            standard = _standard(match) or standard
        elif match := _OPTION.match(argument):
            option, value = match[0], argument[match.end() :] or next(arguments, "")
            value = next(arguments, "") if value == "-Xclang" else value
            if option in _FOLDER_OPTIONS:
                folders.append(here(value))
            elif option in _FORCED_OPTIONS:
                forced.append(here(value))
            elif _MACRO.fullmatch(value):
                macros.append(option + value)
    return Flags(standard, tuple(macros), tuple(folders), tuple(forced))


def _standard(match: re.Match[str]) -> str:
    """One that libclang knows, with GNU's extensions. libc++ has little for C++98, which C++11 nearly contains."""
    if match[1]:
        year = _YEARS.get(match[2], match[2])
        return f"gnu++{year}" if year in ("11", "14", "17", "20", "23", "26") else ""
    return f"gnu{match[2]}" if match[2] in ("89", "90", "99", "11", "17", "23") else ""


def _arguments(entry: _Entry) -> Iterator[str]:
    """With response files read, and MSVC's `/D` written as `-D`."""
    is_windows = bool(_WINDOWS_PATH.match(entry.directory))
    words = entry.arguments or _split(entry.command, is_windows)
    if not words:
        raise ValueError(f"{entry.file} has no command")
    is_msvc = any(PurePosixPath(word.replace("\\", "/")).stem.lower() in ("cl", "clang-cl") for word in words[:2])
    for word in words:
        for each in _response(entry.directory, word[1:], is_windows) if word.startswith("@") else [word]:
            yield "-" + each[1:] if is_msvc and re.match("/(?:[IDU]|FI|std:|external:I)", each) else each


def _split(command: str, is_windows: bool) -> list[str]:
    return shlex.split(re.sub(r'\\(?!")', "/", command) if is_windows else command)


def _response(folder: str, name: str, is_windows: bool) -> list[str]:
    try:
        return _split(decode(read_bytes(_path(folder, name))), is_windows)
    except RefusedFileError:  # builds delete them
        return []
