"""Counts the operators and operands of each region of code."""

import re
from collections import Counter, defaultdict
from itertools import compress, repeat
from operator import eq

import grammars
from extractor.facts import Code

Span = tuple[int, int, Code]

_VOCABULARY = grammars.load("java")["tokens"]
# `>>` is two brackets unless the parser says that it is a shift, which is then respelled with `#`.
_SYMBOLS = {symbol.replace(">", "#") if symbol in (">>", ">>>") else symbol for symbol in _VOCABULARY["symbols"]}
_OPERATORS = frozenset(_SYMBOLS).union(_VOCABULARY["keywords"])
# Outside literals and comments, all that is not ASCII is part of a name: `\w` would stop at a combining accent.
_SEPARATORS = r"\x00-#%-/:-@\[-^`{-\x7f"
_TOKEN = re.compile(
    rf"[\s)\]}}]*+([^{_SEPARATORS}0-9][^{_SEPARATORS}]*+|"
    r"[({;,\[]|\.(?![\d.])|=(?!=)|"  # the commonest operators are tried first
    r"""0[xX](?:[pP][-+]|[\w.])*|\.?\d(?:[eE][-+]|[\w.])*|["']\d+["']|"""
    + "|".join(map(re.escape, sorted(_SYMBOLS, key=lambda symbol: (-len(symbol), symbol))))
    + r"|.|$)"
)


def count_tokens(code: bytes, spans: list[Span], shifts: list[tuple[int, int]]) -> None:
    """Counts each span's tokens into its `Code`, excluding those of nested spans. The first span is the whole file.

    `shifts` are the byte ranges of shift operators, each of which counts as one token.
    """
    text = bytearray(code)
    for start, end in shifts:
        text[start:end] = b"#" * (end - start)
    parts: defaultdict[int, list[bytearray]] = defaultdict(list)
    opened, done = [0], 0

    def take_until(offset: int) -> None:
        nonlocal done
        parts[opened[-1]].append(text[done:offset])
        done = max(done, offset)

    for index in sorted(range(1, len(spans)), key=lambda index: spans[index][0]):
        while len(opened) > 1 and spans[opened[-1]][1] <= spans[index][0]:
            take_until(spans[opened[-1]][1])
            opened.pop()
        take_until(spans[index][0])
        opened.append(index)
    while opened:
        take_until(spans[opened[-1]][1])
        opened.pop()
    for index, pieces in parts.items():
        _fill(spans[index][2], _TOKEN.findall(b" ".join(pieces).decode(errors="replace")))


def _fill(code: Code, tokens: list[str]) -> None:
    while tokens and not tokens[-1]:  # what matched the end of the text
        tokens.pop()
    counts = Counter(tokens)
    code.semicolons = counts.get(";", 0)
    operators = sorted(_OPERATORS.intersection(counts))
    code.operator_count = sum(map(counts.pop, operators))  # which leaves the operands
    code.operand_count = len(tokens) - code.operator_count
    code.operators, code.operands = "\0".join(operators), "\0".join(counts)
    code.names_before_parentheses = len({*compress(tokens, map(eq, tokens[1:], repeat("(")))} - _OPERATORS)
