"""The lists of library names in grammars/, with what faultrank.toml adds."""

import re
from collections.abc import Mapping
from functools import cache

import grammars
from extractor.errors import SourceError
from extractor.facts import Api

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
_SIGNS = {"**": ".*", "*": "[^:]*", "{": "(?:", "}": ")", ",": "|"}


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
    exceptions = _alternatives_pattern([name[1:] for name in names if name.startswith("!")])
    listed = _alternatives_pattern([name for name in names if not name.startswith("!")])
    return re.compile(f"(?!{exceptions}$){listed}|{_alternatives_pattern(additions)}")


def _alternatives_pattern(names: list[str]) -> str:
    for name in names:
        if re.sub(r"[^{}]", "", name).replace("{}", "").replace("{}", ""):
            raise SourceError(f"faultrank.toml: `{name}` in [libraries.cpp] has unbalanced braces")
    parts = (re.sub(r"\*\*|\W", lambda sign: _SIGNS.get(sign[0], re.escape(sign[0])), name) for name in names)
    return f"(?:{'|'.join(parts) or '(?!)'})"
