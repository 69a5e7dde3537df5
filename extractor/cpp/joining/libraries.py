"""The lists of library names in grammars/, with what faultrank.toml adds."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import chain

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
        for name in chain.from_iterable(additions.values()):
            if re.sub(r"[^{}]", "", name).replace("{}", "").replace("{}", ""):
                raise SourceError(f"faultrank.toml: `{name}` in [libraries.cpp] has unbalanced braces")
        self._lists = grammars.load("cpp_libraries")
        # Compiling every list would slow a short run, which often needs only the lists of headers.
        self._pattern = cache(lambda name: compile_names(self._lists[name], additions.get(name, [])))
        self.lists_of = cache(self._lists_of)

    def is_in(self, list_name: str, name: str) -> bool:
        """Returns whether one list has this name."""
        return bool(self._pattern(list_name).fullmatch(name))

    def _lists_of(self, name: str) -> frozenset[str]:
        return frozenset(each for each in self._lists if self.is_in(each, name))


@cache
def api_bits(lists: frozenset[str]) -> int:
    """Returns the `Api` flags that correspond to the named lists."""
    return sum({_BITS.get(name, 0) for name in lists})
