"""Halstead's measures of tokens."""

import math
from typing import NamedTuple

from extractor.metrics.metric import Family
from extractor.metrics.scope import Scope, cached_per_scope

FAMILY = Family("Halstead", "Halstead (1977), as listed by Carrozza et al. (2013), Table I")


class Tokens(NamedTuple):
    """The total and distinct numbers of operators and operands in some code."""

    operators: int
    operands: int
    distinct_operators: int
    distinct_operands: int


@cached_per_scope
def _tokens(scope: Scope) -> Tokens:
    codes = [region.code for region in scope.regions]
    return Tokens(
        sum([code.operator_count for code in codes]),
        sum([code.operand_count for code in codes]),
        _distinct([code.operators for code in codes]),
        _distinct([code.operands for code in codes]),
    )


def _distinct(joined: list[str]) -> int:
    return len(set("\0".join(["", *joined]).split("\0"))) - 1


@FAMILY.metric("HalsteadOperators", "operators", local=True)
def operators(scope: Scope) -> int:
    """N1: all tokens but identifiers, literals and the closing brackets `)`, `]` and `}`."""
    return _tokens(scope).operators


@FAMILY.metric("HalsteadOperands", "operands", local=True)
def operands(scope: Scope) -> int:
    """N2: identifiers and literals."""
    return _tokens(scope).operands


@FAMILY.metric("HalsteadDistinctOperators", "distinct operators", local=True)
def distinct_operators(scope: Scope) -> int:
    """n1: the distinct operators."""
    return _tokens(scope).distinct_operators


@FAMILY.metric("HalsteadDistinctOperands", "distinct operands", local=True)
def distinct_operands(scope: Scope) -> int:
    """n2: the distinct operands, by spelling."""
    return _tokens(scope).distinct_operands


@FAMILY.metric("HalsteadLength", "tokens", local=True)
def length(scope: Scope) -> int:
    """Total operators plus total operands, N1 + N2."""
    return operators(scope) + operands(scope)


@FAMILY.metric("HalsteadVocabulary", "distinct names and operators", local=True)
def vocabulary(scope: Scope) -> int:
    """Distinct operators plus distinct operands, n1 + n2."""
    return distinct_operators(scope) + distinct_operands(scope)


@FAMILY.metric("HalsteadVolume", "Halstead volume", local=True)
def volume(scope: Scope) -> float:
    """Length times log2 of vocabulary, (N1 + N2) log2 (n1 + n2)."""
    return length(scope) * math.log2(vocabulary(scope) or 1)


@FAMILY.metric("HalsteadDifficulty", "Halstead difficulty", local=True)
def difficulty(scope: Scope) -> float:
    """(n1 / 2) (N2 / n2); 0 with no operand."""
    tokens = _tokens(scope)
    return tokens.distinct_operators / 2 * tokens.operands / (tokens.distinct_operands or 1)


@FAMILY.metric("HalsteadEffort", "Halstead effort", local=True)
def effort(scope: Scope) -> float:
    """Difficulty times volume."""
    return difficulty(scope) * volume(scope)
