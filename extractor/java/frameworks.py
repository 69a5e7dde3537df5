"""Looks up framework classes and annotations in grammars/java_frameworks.toml."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import grammars
from extractor.facts import Api

_BITS = {"async": Api.ASYNC, "remote": Api.REMOTE, "nio": Api.NIO, "stub": Api.REMOTE | Api.STUB}
_CHOICE = re.compile(r"\{(.*?)\}")


def _expand_braces(names: list[str]) -> list[str]:
    """Expands braces, so that `a.{B,C}` becomes `a.B` and `a.C`."""
    found = []
    for name in names:
        choice = _CHOICE.search(name)
        found += (
            _expand_braces([name.replace(choice[0], each, 1) for each in choice[1].split(",")]) if choice else [name]
        )
    return found


@cache
def annotations(kind: str) -> frozenset[str]:
    """Returns the full names of the known annotations of one kind, such as "async"."""
    return frozenset(_expand_braces(grammars.load("java_frameworks")["annotations"][kind]))


@cache
def tasks() -> frozenset[str]:
    """Returns the full names of the base types whose code a framework runs on another thread."""
    return frozenset(_expand_braces(grammars.load("java_frameworks")["tasks"]))


def loggers() -> dict[str, str]:
    """Returns the type of the `log` field that each logging annotation adds."""
    types: dict[str, str] = grammars.load("java_frameworks")["loggers"]
    return types


@cache
def annotations_by_import() -> dict[str, dict[str, str]]:
    """Returns the known annotations that each import (`a.B` or `a.*`) brings into scope, by simple name."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in set(loggers()).union(*map(annotations, grammars.load("java_frameworks")["annotations"])):
        package, _, simple_name = name.rpartition(".")
        found[name][simple_name] = found[f"{package}.*"][simple_name] = name
    return dict(found)


@cache
def families() -> dict[str, dict[str, Any]]:
    """Returns the entry of grammars/java_frameworks.toml for each known framework class, by its full name."""
    listed = grammars.load("java_frameworks")["families"].values()
    return {name: family for family in listed for name in _expand_braces(family["classes"])}


def is_known(name: str) -> bool:
    """Returns whether `name` is the full name of a known framework class."""
    return name in families() or name in tasks()


def _matches(globs: list[str], method: str) -> bool:
    matching = [glob for glob in globs if fnmatchcase(method, glob.removeprefix("!"))]
    return bool(matching) and not any(glob.startswith("!") for glob in matching)


@cache
def api_of(owner: str, method: str) -> int:
    """Returns bit flags for the kinds of library API (I/O, remote calls...) of a known framework class's method.

    Raises a KeyError if the class `owner` is not in `families`.
    """
    family = families()[owner]
    return sum(bits for name, bits in _BITS.items() if _matches(family.get(name, []), method))


@cache
def class_returned(owner: str, method: str) -> str | None:
    """Returns the name of the class that a framework's method returns, or None if the grammar does not list it."""
    for name, globs in families()[owner].get("returns", {}).items():
        if _matches(globs, method):
            return _expand_braces(grammars.load("java_frameworks")["families"][name]["classes"])[0]
    return None
