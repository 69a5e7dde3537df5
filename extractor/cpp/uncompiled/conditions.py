"""Evaluates the condition of an `#if`, `#ifdef` or `#elif` directive."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final

from extractor.cpp.syntax.lexer import Directive, split
from extractor.cpp.syntax.macros import MacroExpander, MacroLookup

_BITS: Final = 64
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_NUMBER = re.compile(r"(?:0x(?P<hex>[\da-f]+)|0b(?P<binary>[01]+)|0(?P<octal>[0-7]+)|(?P<decimal>\d+))[ulz]*")
_BASES: Final = {"hex": 16, "binary": 2, "octal": 8, "decimal": 10}
_WORDS: Final = {"and": "&&", "or": "||", "not": "!", "true": "1"}
_UNARY: Final[dict[str, Callable[[int], int]]] = {
    "!": operator.not_,
    "-": operator.neg,
    "+": operator.pos,
    "~": lambda value: -1 - value,
}
# From the loosest to the tightest.
_LEVELS: Final[list[dict[str, Callable[[int, int], int]]]] = [
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"<<": lambda left, right: left << right % _BITS, ">>": lambda left, right: left >> right % _BITS},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda left, right: left // (right or 1), "%": lambda left, right: left % (right or 1)},
]
_BINARY: Final = {sign: (level, apply) for level, signs in enumerate(_LEVELS, 1) for sign, apply in signs.items()}


def is_true(directive: Directive, lookup: MacroLookup) -> bool:
    """Returns whether an `#if` or similar condition holds.

    An unknown name or call, such as `__has_include(...)`, is 0.
    """
    if directive.name == "else":
        return True
    if directive.name.endswith("def"):
        return any(map(lookup, _tokens(directive.rest)[:1])) != directive.name.endswith("ndef")
    tokens = _tokens(_DEFINED.sub(lambda match: " 1 " if lookup(match[1] or match[2]) else " 0 ", directive.rest))
    return _holds(tuple(MacroExpander(lookup).expand(tokens, [0] * len(tokens))[0]))


_tokens = lru_cache(maxsize=2**14)(split)


@lru_cache(maxsize=2**14)
def _holds(tokens: tuple[str, ...]) -> bool:
    try:
        return bool(_expression([_WORDS.get(token, token) for token in reversed(tokens)]))
    except (IndexError, RecursionError, ValueError):  # a compiler also skips the text after a broken condition
        return False


def _expression(stack: list[str], loosest: int = 0) -> int:
    """Takes an expression off the stack of tokens, up to an operator that is looser than `loosest`."""
    value = _operand(stack)
    while stack and stack[-1] in _BINARY and _BINARY[stack[-1]][0] >= loosest:
        level, apply = _BINARY[stack.pop()]
        value = apply(value, _expression(stack, level + 1))
    if not loosest and stack[-1:] == ["?"]:
        stack.pop()
        if_true, _, if_false = _expression(stack), stack.pop(), _expression(stack)
        return if_true if value else if_false
    return value


def _operand(stack: list[str]) -> int:
    token = stack.pop()
    if token in _UNARY:
        return _UNARY[token](_operand(stack))
    if token == "(":
        value = _expression(stack)
        stack.pop()
        return value
    if (number := _NUMBER.fullmatch(token.lower().replace("'", ""))) and number.lastgroup:
        return int(number[number.lastgroup], _BASES[number.lastgroup])
    depth = 0
    while depth or stack[-1:] == ["("]:
        depth += {"(": 1, ")": -1}.get(stack.pop(), 0)
    return 0
