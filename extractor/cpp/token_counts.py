"""Counts the operators and operands of each region, before macro expansion."""

from collections import Counter, defaultdict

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
    counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for (number, token), count in Counter(zip(owners, source.tokens, strict=True)).items():
        counts[number][token] = count
    counts.pop(-1, None)
    triples = zip(owners, source.tokens, source.tokens[1:], strict=False)
    for number, name in {(number, name) for number, name, after in triples if after == "(" and number >= 0}:
        regions[number].code.names_before_parentheses += is_operand(name)
    for number, tokens in counts.items():
        _record(regions[number].code, tokens)


def _record(code: Code, counts: dict[str, int]) -> None:
    operands = [token for token in counts if is_operand(token)]
    operators = [token for token in counts if not is_operand(token) and token not in _CLOSERS]
    code.operand_count = sum(map(counts.__getitem__, operands))
    code.operator_count = sum(map(counts.__getitem__, operators))
    code.operands = "\0".join(token.replace("\0", "\\0") for token in operands)
    code.operators = "\0".join(operators)
    code.semicolons = counts.get(";", 0)
