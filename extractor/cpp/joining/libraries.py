"""The lists of library names in grammars/, with what faultrank.toml adds."""

import re
from collections.abc import Mapping
from functools import cache

import grammars
from extractor.errors import SourceError
from extractor.facts import Api
from extractor.name_patterns import compile_names

_BITS = {
    "system": Api.SYSTEM,
    "io": Api.IO,
    "nio": Api.NIO,
    "lock": Api.LOCK,
    "unlock": Api.LOCK,
    "wait": Api.WAIT,
    "async": Api.ASYNC,
    "remote": Api.REMOTE,
    "atomic": Api.ATOMIC,
    "sleep": Api.SLEEP,
    "thread": Api.THREAD,
}


class Libraries:
    """Matches a qualified name against the lists of library APIs, such as `io` or `lock`."""

    def __init__(self, additions: Mapping[str, list[str]]) -> None:
        lists = grammars.load("cpp_libraries")
        self._patterns = {name: _compile(names, additions.get(name, [])) for name, names in lists.items()}
        self.lists_of = cache(self._lists_of)

    def _lists_of(self, name: str) -> frozenset[str]:
        return frozenset(each for each, pattern in self._patterns.items() if pattern.fullmatch(name))


@cache
def api_bits(lists: frozenset[str]) -> int:
    """Returns the `Api` flags that correspond to the named lists."""
    return sum({_BITS.get(name, 0) for name in lists})


def _compile(names: list[str], additions: list[str]) -> re.Pattern[str]:
    for name in additions:
        if re.sub(r"[^{}]", "", name).replace("{}", "").replace("{}", ""):
            raise SourceError(f"faultrank.toml: `{name}` in [libraries.cpp] has unbalanced braces")
    return compile_names(names, additions)
