"""Parses type names, as they appear in source files and in the JDK table."""

import re
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[^\s.<>,?\[\]]+|[<>,?\[]")
_NOT_IN_A_MEMBER_NAME = re.compile(r"<.*>|[\w$]+\s*\.|\s", re.DOTALL)
MAX_TYPE_DEPTH = 32  # type arguments below this are dropped, which bounds every recursion over types


class ParsedType(NamedTuple):
    """A parsed type whose names are not yet resolved."""

    names: tuple[str, ...]  # the parts between dots; a wildcard is ("?",), ("?", "extends") or ("?", "super")
    arguments: tuple["ParsedType", ...]  # a wildcard's one argument is its bound
    dimensions: int


def member_name(name: str, parameters: list[str]) -> str:
    """Returns the name that tells a method from its overloads, such as `put(String, List)`."""
    return f"{name}({', '.join(map(simple_type_name, parameters))})"


@lru_cache(maxsize=2**16)
def simple_type_name(written: str) -> str:
    """Returns a type without its package, its type arguments or spaces."""
    return _NOT_IN_A_MEMBER_NAME.sub("", written)


@lru_cache(maxsize=2**16)
def parse_type(text: str) -> ParsedType:
    """Parses the text of a type, such as `Map<K, V>[]`."""
    return _take_type(_WORD.findall(text)[::-1], 0)


def _take_type(words: list[str], depth: int) -> ParsedType:
    """Parses one type, taking its tokens from the end of `words`."""
    if depth > MAX_TYPE_DEPTH:
        words.clear()
    if words and words[-1] == "?":
        words.pop()
        if words and words[-1] in ("extends", "super"):
            return ParsedType(("?", words.pop()), (_take_type(words, depth + 1),), 0)
        return ParsedType(("?",), (), 0)
    names: list[str] = []
    arguments: list[ParsedType] = []
    dimensions = 0
    while words and words[-1] not in (">", ","):
        word = words.pop()
        if word == "<":
            while words and words[-1] != ">":
                arguments.append(_take_type(words, depth + 1))
                if words and words[-1] == ",":
                    words.pop()
            del words[-1:]
        elif word == "[":
            dimensions += 1
        else:
            names.append(word)
            arguments = []  # those of `Outer<T>` are not those of its `.Inner`
    return ParsedType(tuple(names) or ("",), tuple(arguments), min(dimensions, MAX_TYPE_DEPTH))
