"""Expands macros. Tokens from a macro's body take the position of its use; its arguments keep their own positions."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import compress, count, islice

from extractor.cpp.outline import Macro
from extractor.cpp.syntax.lexer import split

MAX_EXPANSION = 200_000  # tokens from one use of a macro; a larger one is left as it is written
MAX_DEPTH = 200

_HEAD = re.compile(r"\s*([\w$]+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_NOTHING: frozenset[str] = frozenset()


MacroLookup = Callable[[str], Macro | None]
Token = tuple[str, int, frozenset[str]]  # its text, its offset, and the macros that it came from


@lru_cache(maxsize=2**14)
def read_macro(definition: str) -> Macro | None:
    """Parses the text that follows `#define` into a Macro, or returns None if it is not a valid definition."""
    head = _HEAD.match(definition)
    if not head:
        return None
    name, written, body = head.groups()
    if written is None:
        return Macro(name, None, False, tuple(split(body)))
    names = (each.removesuffix("...") or "__VA_ARGS__" for each in "".join(split(written)).split(",") if each)
    return Macro(name, tuple(names), "..." in written, tuple(split(body)))


class _TooLargeError(Exception):
    pass


class MacroExpander:
    """Expands the macros in a list of tokens, up to a size limit."""

    def __init__(self, lookup: MacroLookup) -> None:
        self._lookup = lookup
        self._tokens_left = 0
        self.too_large: list[int] = []  # the offsets of the uses that were left as they are written

    def expand(self, tokens: list[str], offsets: list[int]) -> tuple[list[str], list[int]]:
        """Returns the tokens after macro expansion, and their offsets.

        A use of a macro that exceeds the size limit stays as written, and is recorded in `too_large`.
        """
        lookup = self._lookup
        macros = set(filter(lookup, set(tokens)))
        if not macros:
            return tokens, offsets
        texts: list[str] = []
        places: list[int] = []
        index = 0
        for use in compress(count(), map(macros.__contains__, tokens)):
            if use >= index:  # or else it was an argument of the last use
                made, end = self._expand_at(tokens, offsets, use)
                texts += tokens[index:use] + [token[0] for token in made]
                places += offsets[index:use] + [token[1] for token in made]
                index = end
        return texts + tokens[index:], places + offsets[index:]

    def _expand_at(self, tokens: list[str], offsets: list[int], start: int) -> tuple[list[Token], int]:
        """Returns the expansion of the macro at `start`, and the index of the first token after its use."""
        indices = iter(range(start + 1, len(tokens)))
        following = ((tokens[index], offsets[index], _NOTHING) for index in indices)
        first = tokens[start], offsets[start], _NOTHING
        self._tokens_left = MAX_EXPANSION
        try:
            return self._rescan([first], following, 0), next(indices, len(tokens))
        except _TooLargeError:
            self.too_large.append(offsets[start])
            return [first], start + 1

    def _rescan(self, pending: list[Token], following: Iterator[Token], depth: int) -> list[Token]:
        """Expands the stack `pending`. A macro at its bottom may take its arguments from `following`."""
        done: list[Token] = []
        while pending:
            text, offset, hidden = token = pending.pop()
            macro = None if text in hidden else self._lookup(text)
            arguments = _take_arguments(macro, pending, following) if macro else None
            if macro is None or arguments is None:
                done.append(token)
                continue
            made = self._substitute(macro, arguments, offset, hidden | {text}, depth)
            self._tokens_left -= len(made) + 1
            if self._tokens_left < 0 or max(depth, len(hidden)) > MAX_DEPTH:
                raise _TooLargeError
            pending += reversed(made)
        return done

    def _substitute(
        self, macro: Macro, arguments: dict[str, list[Token]], offset: int, hidden: frozenset[str], depth: int
    ) -> list[Token]:
        body = _with_options(macro.body, bool(arguments.get("__VA_ARGS__")))
        made: list[Token] = []
        left_is_empty = False
        for before, text, after in zip(("", *body), body, (*body[1:], ""), strict=False):
            if text == "##" or (text == "#" and after in arguments):
                continue
            if text not in arguments:
                part = [(text, offset, hidden)]
            elif before == "#":
                part = [('""', offset, hidden)]
            elif "##" in (before, after):
                part = arguments[text]
            else:
                expanded = self._rescan(arguments[text][::-1], iter(()), depth + 1)
                part = [(each, place, origin | hidden) for each, place, origin in expanded]
            if before == "##" and made and made[-1][0] == ",":  # GCC drops the comma before empty `...`
                made[-1:] = [made[-1], *part] if part else []
            elif before == "##" and made and part and not left_is_empty:
                made[-1:] = [(made[-1][0] + part[0][0], offset, hidden), *part[1:]]
            else:
                made += part
            left_is_empty = not part and (left_is_empty or before != "##")
        return made


def _take_arguments(macro: Macro, pending: list[Token], following: Iterator[Token]) -> dict[str, list[Token]] | None:
    if macro.parameters is None:
        return {}
    if not pending:
        pending += islice(following, 1)
    if not pending or pending[-1][0] != "(":
        return None
    taken = [pending.pop()]
    values: list[list[Token]] = [[]]
    depth = 1
    while token := pending.pop() if pending else next(following, None):
        taken.append(token)
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            values += [[] for _ in macro.parameters[len(values) :]]
            return dict(zip(macro.parameters, values, strict=False))
        if token[0] == "," and depth == 1 and not (macro.is_variadic and len(values) == len(macro.parameters)):
            values.append([])
        else:
            values[-1].append(token)
    pending += reversed(taken)
    return None


def _with_options(body: tuple[str, ...], keep: bool) -> tuple[str, ...]:
    """Returns the body with each `__VA_OPT__(text)` replaced by its text if `keep`, or else removed."""
    while "__VA_OPT__" in body:
        start = body.index("__VA_OPT__")
        end, depth = start + 2, 1
        while depth and end < len(body):
            depth += (body[end] == "(") - (body[end] == ")")
            end += 1
        body = body[:start] + (body[start + 2 : end - 1] if keep else ()) + body[end:]
    return body
