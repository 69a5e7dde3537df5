"""What grammars/java_frameworks.toml says of the classes and annotations of frameworks."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import grammars
from extractor.facts import Api

_BITS = {"async": Api.ASYNC, "remote": Api.REMOTE, "nio": Api.NIO, "stub": Api.REMOTE | Api.STUB}
_CHOICE = re.compile(r"\{(.*?)\}")


def _spelled_out(names: list[str]) -> list[str]:
    """`a.{B,C}` is `a.B` and `a.C`."""
    found = []
    for name in names:
        choice = _CHOICE.search(name)
        found += _spelled_out([name.replace(choice[0], each, 1) for each in choice[1].split(",")]) if choice else [name]
    return found


@cache
def annotations(kind: str) -> frozenset[str]:
    return frozenset(_spelled_out(grammars.load("java_frameworks")["annotations"][kind]))


@cache
def tasks() -> frozenset[str]:
    return frozenset(_spelled_out(grammars.load("java_frameworks")["tasks"]))


def loggers() -> dict[str, str]:
    """The type of the field `log` that each of these annotations adds."""
    types: dict[str, str] = grammars.load("java_frameworks")["loggers"]
    return types


@cache
def annotations_by_import() -> dict[str, dict[str, str]]:
    """For `a.B` and `a.*`, the known annotations that importing it brings, by their simple names."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in set(loggers()).union(*map(annotations, grammars.load("java_frameworks")["annotations"])):
        package, _, simple_name = name.rpartition(".")
        found[name][simple_name] = found[f"{package}.*"][simple_name] = name
    return dict(found)


@cache
def families() -> dict[str, dict[str, Any]]:
    """The family of each known class, by the class's full name."""
    listed = grammars.load("java_frameworks")["families"].values()
    return {name: family for family in listed for name in _spelled_out(family["classes"])}


def is_known(name: str) -> bool:
    """Whether this is the full name of a framework's class."""
    return name in families() or name in tasks()


def _holds(globs: list[str], method: str) -> bool:
    matching = [glob for glob in globs if fnmatchcase(method, glob.removeprefix("!"))]
    return bool(matching) and not any(glob.startswith("!") for glob in matching)


@cache
def api_of(owner: str, method: str) -> int:
    """The `Api` flags of a method of a known class."""
    family = families()[owner]
    return sum(bits for name, bits in _BITS.items() if _holds(family.get(name, []), method))


@cache
def class_returned(owner: str, method: str) -> str | None:
    """The class that a method of a known class yields, if the next call of a chain may count."""
    for name, globs in families()[owner].get("returns", {}).items():
        if _holds(globs, method):
            return _spelled_out(grammars.load("java_frameworks")["families"][name]["classes"])[0]
    return None
