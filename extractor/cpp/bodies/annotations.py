"""Reads the macros and attributes of a declaration, and recognises clang's thread-safety annotations among them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extractor.cpp.syntax import keywords
from extractor.cpp.syntax.token_stream import TokenStream

# Each annotation by the one name that rules see, with its usual spellings. A project may add a prefix, such as ABSL_.
_SPELLINGS = {
    "PT_GUARDED_BY": "PT_GUARDED_BY",
    "GUARDED_BY": "GUARDED_BY",
    "REQUIRES": "(EXCLUSIVE|SHARED)_LOCKS_REQUIRED|REQUIRES(_SHARED)?(_CAPABILITY)?",
    "EXCLUDES": "LOCKS_EXCLUDED|EXCLUDES",
    "TRY_ACQUIRE": "(EXCLUSIVE|SHARED)_TRYLOCK_FUNCTION|TRY_ACQUIRE(_SHARED)?(_CAPABILITY)?",
    "ACQUIRE": "(EXCLUSIVE|SHARED)_LOCK_FUNCTION|ACQUIRE(_SHARED)?(_CAPABILITY)?",
    "RELEASE": "UNLOCK_FUNCTION|RELEASE(_SHARED|_GENERIC)?(_CAPABILITY)?",
    "ASSERT_CAPABILITY": "ASSERT_(EXCLUSIVE|SHARED)_LOCK|ASSERT(_SHARED)?_CAPABILITY",
    "SCOPED_CAPABILITY": "SCOPED_(LOCKABLE|CAPABILITY)",
    "CAPABILITY": "LOCKABLE|CAPABILITY",
    "NO_THREAD_SAFETY_ANALYSIS": "NO_THREAD_SAFETY_ANALYSIS",
}
_PATTERNS = {name: re.compile(rf"(\w*_)?({spellings})_*") for name, spellings in _SPELLINGS.items()}
# These spellings cannot be anything else. A macro named like the others, such as SAFE_RELEASE, may hold code.
_ONLY_ANNOTATIONS = re.compile(
    r"(\w*_)?(GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|(TRY|UN)?LOCK_FUNCTION|LOCKABLE|NO_THREAD_SAFETY_ANALYSIS)"
)
_KEYWORDS = frozenset(["virtual", "override", "final", "const", "noexcept", "mutable", "default", "delete"])


@lru_cache(maxsize=2**12)
def standard_name(name: str) -> str:
    """Returns the standard name of a thread-safety annotation, and any other name unchanged."""
    return next((standard for standard, pattern in _PATTERNS.items() if pattern.fullmatch(name.upper())), name)


def is_annotation(macro: str, body: tuple[str, ...]) -> bool:
    """Returns whether a macro is a thread-safety annotation, which most compilers see as nothing."""
    if _ONLY_ANNOTATIONS.fullmatch(macro):
        return True
    return standard_name(macro) in _SPELLINGS and (not body or bool(re.search("(?i)attribute|annotat", body[0])))


def read_annotations(stream: TokenStream, start: int, end: int) -> Iterator[tuple[str, range]]:
    """Yields the macros, attributes and notable keywords between two tokens, each with the range of its arguments."""
    text = stream.text
    for index in stream.top_level(start, end):
        token = text[index]
        if token == "[" == text[index + 1]:
            yield from _attributes(stream, index + 1)
        elif token.startswith("__attribute") and text[index + 2] == "(":
            yield from _attributes(stream, index + 2)
        elif token in _KEYWORDS or (keywords.is_name(token) and keywords.looks_like_macro(token)):
            yield _annotation(stream, index)


def _attributes(stream: TokenStream, opener: int) -> Iterator[tuple[str, range]]:
    for index in stream.top_level(opener + 1, stream.after[opener] - 1):
        if keywords.is_name(stream.text[index]) and stream.text[index + 1] != "::":
            yield _annotation(stream, index)


def _annotation(stream: TokenStream, index: int) -> tuple[str, range]:
    return standard_name(stream.text[index]), stream.inside(index + 1) if stream.text[index + 1] == "(" else range(0)
