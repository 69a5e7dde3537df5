"""Finds the project's own thin wrappers of threads and I/O, by the rules in grammars/wrappers.toml."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import grammars
from extractor.facts import Api, Use, UseKind
from extractor.linking.system import Function, Region, System

_RULES = grammars.load("wrappers")
_THREAD_STARTS = {owner: tuple(methods) for owner, methods in _RULES["thread_starts"].items()}
_INERT = re.compile(_RULES["inert"])
_MAX_STATEMENTS: int = _RULES["most_statements"]
_THREADS = Api.ASYNC | Api.THREAD | Api.WAIT | Api.SLEEP
_IO = Api.IO | Api.NIO

Key = tuple[str, str, str]  # a function's language, owner and member


class Wrapper(NamedTuple):
    """A project function that wraps a library call for threads, locks or I/O."""

    function: Function
    reaches: Use  # the library's call at the end of the chain


def is_inert(use: Use) -> bool:
    """Returns whether a call to an I/O API touches no file or socket, like console or in-memory output."""
    return _is_inert(use.owner, use.member)


@cache
def _is_inert(owner: str, member: str) -> bool:
    return bool(_INERT.search(f"{owner}::{member}"))


def _is_annotation(use: Use) -> bool:
    """Returns whether a use stands for an annotation that runs its method on another thread."""
    return use.owner.startswith("@")


def starts_java_thread(use: Use) -> bool:
    """Returns whether a use is a Java call that starts a thread."""
    return use.member.startswith(_THREAD_STARTS.get(use.owner, ()))


def apis_called(use: Use) -> int:
    """Returns the `Api` flags of a call, or 0 if the use is no call or is only console or in-memory I/O."""
    apis = use.api | (Api.THREAD if starts_java_thread(use) else 0)
    return apis if apis and use.kind is UseKind.CALL and not is_inert(use) else 0


def reaches_threads(use: Use) -> bool:
    """Returns whether a use starts a thread, hands work to one, waits or sleeps."""
    return bool(use.api & _THREADS) or starts_java_thread(use)


def wrapped_calls(system: System, region: Region) -> list[tuple[Use, Wrapper]]:
    """Returns a region's calls to the project's own thin wrappers of library calls for threads, locks or I/O."""
    return [(use, wrapper) for _, use, wrapper in wrapped_calls_in(system, [region])]


def wrapped_calls_in(system: System, regions: Iterable[Region]) -> list[tuple[Region, Use, Wrapper]]:
    """Returns the regions' calls to the project's own thin wrappers of library calls for threads, locks or I/O.

    Calls that already have `Api` flags of their own are left out.
    """
    if _find not in system.memo:
        found = _find(system)
        system.memo[_find] = found, _members(found)
    wrappers, members = system.memo[_find]
    return _calls_to(wrappers, members, regions)


def _members(wrappers: dict[Key, Wrapper]) -> set[str]:
    return {member for _, _, member in wrappers}


def _calls_to(
    wrappers: dict[Key, Wrapper], members: set[str], regions: Iterable[Region]
) -> list[tuple[Region, Use, Wrapper]]:
    """Returns the calls to `wrappers`. Their `members` names serve as a fast first filter."""
    return [
        (region, use, wrappers[key])
        for region in regions
        for use in region.code.uses
        if use.member in members and use.kind is UseKind.CALL and not use.api
        if (key := (region.file.source.language, use.owner, use.member)) in wrappers
    ]


def _key(function: Function) -> Key:
    return function.file.source.language, function.facts.owner, function.facts.member


def _find(system: System) -> dict[Key, Wrapper]:
    functions = [function for file in system.files for function in file.functions]
    # A method that runs on another thread is a wrapper however long it is.
    found = {_key(f): Wrapper(f, uses[0]) for f in functions if (uses := f.code.uses) and _is_annotation(uses[0])}
    abstract = _implementations(functions)
    layer = {
        _key(each): Wrapper(each, use)
        for each in filter(_is_thin, functions)
        if (use := _most_significant_use(each.code.uses))
    }
    for layers_left in reversed(range(_RULES["most_layers"])):
        found = layer | found
        for function, bodies in abstract.items():
            wrapping = [found[key] for key in bodies if key in found]
            if 2 * len(wrapping) >= len(bodies):
                found.setdefault(_key(function), Wrapper(function, wrapping[0].reaches))
        if not layers_left:
            break
        callers = dict.fromkeys(caller for key in found for caller in system.callers.get(key, ()))
        members = _members(found)
        layer = {
            _key(each): Wrapper(each, use)
            for each in callers
            if _is_thin(each)
            and (use := _most_significant_use(wrapper.reaches for *_, wrapper in _calls_to(found, members, [each])))
        }
    return {key: wrapper for key, wrapper in found.items() if not _is_scoped_lock(wrapper)}


def _is_scoped_lock(wrapper: Wrapper) -> bool:
    """Returns whether a wrapper is a C++ scoped lock, whose uses already count as synchronized blocks."""
    function = wrapper.function
    return (
        function.file.source.language == "cpp"
        and function.facts.is_constructor
        and bool(wrapper.reaches.api & Api.LOCK)
    )


def _is_thin(function: Function) -> bool:
    return bool(function.code.uses) and function.code.statements <= _MAX_STATEMENTS


def _most_significant_use(uses: Iterable[Use]) -> Use | None:
    """Returns the first use that involves threads, or else the first that involves a lock or I/O."""
    other = None
    for use in uses:
        is_listed = use.api or (use.owner in _THREAD_STARTS and starts_java_thread(use))
        if is_listed and (use.kind is UseKind.CALL or _is_annotation(use)):
            if reaches_threads(use):
                return use
            # A repository is the project's wrapper already, and the layers above it are most of an application.
            is_remote = use.api & Api.REMOTE and not use.api & Api.STUB
            if not other and (is_remote or use.api & Api.LOCK or (use.api & _IO and not is_inert(use))):
                other = use
    return other


def _implementations(functions: list[Function]) -> dict[Function, list[Key]]:
    """Returns the overriding bodies of each method that has no body."""
    abstract = {(each.owner, each.facts.member): each for each in functions if not each.facts.has_body}
    members = {member for _, member in abstract}
    found: defaultdict[Function, list[Key]] = defaultdict(list)
    for each in functions:
        if each.owner and each.facts.has_body and each.facts.member in members:
            for ancestor in each.owner.ancestors:
                if declared := abstract.get((ancestor, each.facts.member)):
                    found[declared].append(_key(each))
    return {each: found[each] for each in abstract.values() if each in found}
