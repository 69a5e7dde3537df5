"""Reading and checking faultrank.toml. It comes with the tree, so it is not trusted."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import msgspec

import grammars
from extractor.discovery.modules import is_map_file
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Role, Settings
from extractor.errors import SourceError
from extractor.facts import Language

NAME = "faultrank.toml"

_STRINGS = 'a list of strings, such as ["a", "b"]'
_KEYS: dict[str, tuple[Any, str]] = {
    "all": (bool, "true or false"),
    "exclude": (list[str], _STRINGS),
    "modules": (str | int, '"dir", "build", a depth or the path of a map file'),
    "compile-commands": (str, "a path in quotes"),
    "include-dirs": (list[str], _STRINGS),
    "defines": (list[str], _STRINGS),
    "ignore": (list[str], _STRINGS),
    "reviewed": (list[str], _STRINGS),
    "roles": (dict[str, list[str]], 'a table of lists of globs, such as test = ["qa/"]'),
    "libraries": (
        dict[str, dict[str, list[str]]],
        "tables of lists of names, under [libraries.java] or [libraries.cpp]",
    ),
}
_DEFINE = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\r\n\0]*)?")


def merge_config_file(root: Path, given: Settings) -> Settings:
    """Returns the given settings merged with those in the tree's faultrank.toml.

    Lists are joined. For a single value, the given setting wins. An invalid file raises a SourceError, unless
    `given.skips_invalid_config` is set.
    """
    if not os.path.lexists(root / NAME):
        return given
    try:
        return _merged(root, given)
    except SourceError:
        if given.skips_invalid_config:
            return given
        raise


def reviewed_globs(folder: Path) -> list[str]:
    """Returns the path patterns listed as `reviewed` in this folder's faultrank.toml, or [] if there are none.

    Raises a SourceError if the file is invalid.
    """
    return list(_read(_inside(folder, NAME)).get("reviewed", ())) if os.path.lexists(folder / NAME) else []


def _merged(root: Path, given: Settings) -> Settings:
    values = _read(_inside(root, NAME))
    modules = given.modules or str(values.get("modules", ""))
    if not given.modules and is_map_file(modules):
        modules = str(_inside(root, modules))
    commands = values.get("compile-commands")
    return replace(
        given,
        all=given.all or values.get("all", False),
        exclude=(*values.get("exclude", ()), *given.exclude),
        modules=modules,
        compile_commands=given.compile_commands or (_inside(root, commands) if commands else None),
        # The first folder that has a header wins, and the last definition of a macro.
        include_dirs=(*given.include_dirs, *(root / folder for folder in values.get("include-dirs", ()))),
        defines=(*values.get("defines", ()), *given.defines),
        libraries=values.get("libraries", given.libraries),
        roles=values.get("roles", given.roles),
        ignore=(*values.get("ignore", ()), *given.ignore),
        reviewed=tuple(values.get("reviewed", ())),
    )


def _inside(root: Path, name: str) -> Path:
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root):
        raise SourceError(
            f"{NAME}: {name!r} is a path outside the source tree; move it inside, or give it as a command-line option"
        )
    return path


def _read(file: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(decode(read_bytes(file)))
    except (RefusedFileError, ValueError, RecursionError) as error:
        raise SourceError(f"{NAME}: {error}; correct or remove the file") from error
    values = {key.replace("_", "-"): value for key, value in written.items()}
    _check_known(values, _KEYS, "")
    for key, value in values.items():
        kind, wording = _KEYS[key]
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise SourceError(f"{NAME}: `{key}` must be {wording}") from error
        if r"\x00" in repr(value):
            raise SourceError(f"{NAME}: `{key}` holds a NUL character; remove it")
    _check_known(values.get("roles", ()), get_args(Role), "roles.")
    _check_known(values.get("libraries", ()), get_args(Language), "libraries.")
    for language, lists in values.get("libraries", {}).items():
        known = grammars.load("java")["libraries"] if language == "java" else grammars.load("cpp_libraries")
        _check_known(lists, known, f"libraries.{language}.")
    for define in values.get("defines", ()):
        if not _DEFINE.fullmatch(define):
            raise SourceError(f"{NAME}: {define!r} in `defines` must be NAME or NAME=VALUE")
    return values


def _check_known(keys: Collection[str], known: Collection[str], table: str) -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            remedy = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
            raise SourceError(f"{NAME}: unknown key {table + key!r}; {remedy}")
