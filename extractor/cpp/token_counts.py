"""Counts the operators and operands of each region, before macro expansion."""

from collections import Counter, defaultdict
from itertools import compress, filterfalse, groupby, repeat
from operator import eq

from extractor.cpp.syntax.keywords import is_operand
from extractor.cpp.syntax.lexer import Source
from extractor.cpp.syntax.regions import Region
from extractor.facts import Code

_CLOSERS = (")", "]", "}")


def count_tokens(source: Source, regions: list[Region], dead: list[range]) -> None:
    """Adds each token to the counts of the innermost region that contains it. The first region is the file.

    `dead` has the ranges of tokens under `#if 0`, which are not counted.
    """
    owners = [0] * len(source.tokens)
    for number, region in enumerate(regions):
        if region.span:
            at = region.stream.at
            start, end = source.token_at(at[region.span[0]]), source.token_at(at[region.span[-1]] + 1)
            owners[start:end] = [number] * (end - start)
    for span in dead:
        owners[span.start : span.stop] = [-1] * len(span)
    tokens, names = defaultdict[int, list[str]](list), defaultdict[int, set[str]](set)
    is_before_parenthesis, start = [*map(eq, source.tokens[1:], repeat("(")), False], 0
    for number, run in groupby(owners):
        end = start + len(list(run))
        tokens[number] += source.tokens[start:end]
        names[number].update(compress(source.tokens[start:end], is_before_parenthesis[start:end]))
        start = end
    tokens.pop(-1, None)
    for number, own in tokens.items():
        _record(regions[number].code, Counter(own))
        regions[number].code.names_before_parentheses += sum(map(is_operand, names[number]))


def _record(code: Code, counts: Counter[str]) -> None:
    operands = list(filter(is_operand, counts))
    operators = [token for token in filterfalse(is_operand, counts) if token not in _CLOSERS]
    code.operand_count = sum(map(counts.__getitem__, operands))
    code.operator_count = sum(map(counts.__getitem__, operators))
    code.operands = "\0".join([token.replace("\0", "\\0") for token in operands])
    code.operators = "\0".join(operators)
    code.semicolons = counts[";"]
