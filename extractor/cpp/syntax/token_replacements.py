"""Rewrites syntax that the parser does not know: library macros that declare a class, and CUDA kernel launches."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractor.cpp.outline import MacroClass
from extractor.cpp.syntax.lexer import Source, split

# The configuration in CUDA's `blur<<<blocks, threads>>>(image)`.
_LAUNCH = re.compile(r"<<<(?<!operator<<<)(?<!operator <<<)(?<=[\w>)\s]<<<)(?!<)[^;\"#]{1,1000}?>>>(?=\s*\()")


class TokenReplacement(NamedTuple):
    """A range of source text, and the tokens that the parser reads in its place."""

    start: int  # offsets in the text; with none between them, the tokens are inserted
    end: int
    tokens: list[str]


def cuda_launches(text: str) -> list[tuple[int, int]]:
    """Returns the range of each `<<<...>>>` in CUDA kernel launches."""
    return [match.span() for match in _LAUNCH.finditer(text)] if "<<<" in text else []


def find_replacements(source: Source, classes: Iterable[MacroClass]) -> list[TokenReplacement]:
    """Returns the token replacements for a file's macro-declared classes and kernel launches, in source order."""
    found = [each for declared in classes for each in _class(source, declared)]
    for start, end in cuda_launches(source.text):
        found += TokenReplacement(start, start + 3, ["("]), TokenReplacement(end - 3, end, [")"])
    return sorted(found)


def _class(source: Source, declared: MacroClass) -> Iterator[TokenReplacement]:
    start, after, name, end = (source.offset(*place) for place in declared.places)
    bases = ", ".join(declared.bases)
    head = split(f"{declared.keyword} {declared.name} {':' * bool(bases)} {bases}")
    arguments = source.tokens[source.token_at(start) : source.token_at(after)]
    following = "".join(source.tokens[source.token_at(after) : source.token_at(after) + 1])
    if end <= after:  # a class wholly inside the macro counts only if an argument names it (not so in gtest's TEST)
        if declared.name in arguments:
            yield TokenReplacement(start, start, [*head, "{", "}", ";"])
        return
    if name >= after:
        yield TokenReplacement(start, after, [declared.keyword])
    else:
        yield TokenReplacement(start, after, head if following in ("{", ":", ",", "final") else [*head, "{"])
    last = source.token_at(end) - 1
    if source.tokens[last] == ")":  # a macro's, which closes the class
        last = max(index for index in range(last) if source.tokens[index] == "(") - 1
    if source.tokens[last] != "}":
        yield TokenReplacement(source.offsets[last], end, ["}", ";"])


def apply_replacements(
    source: Source, start: int, end: int, changes: list[TokenReplacement]
) -> tuple[list[str], list[int]]:
    """Returns the tokens between two offsets with `changes` applied, and the offset of each."""
    tokens: list[str] = []
    offsets: list[int] = []
    for change in [*(each for each in changes if start <= each.start < end), TokenReplacement(end, end, [])]:
        kept = slice(source.token_at(start), source.token_at(change.start))
        tokens += source.tokens[kept] + change.tokens
        offsets += source.offsets[kept] + [change.start] * len(change.tokens)
        start = change.end
    return tokens, offsets
