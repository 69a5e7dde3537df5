"""Complexity measures of a control flow string (see `Step`). They are cached, as many functions share a flow."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from extractor.facts import Step

MAX_PATHS = 999_999_999

_cached = lru_cache(maxsize=2**16)
_LOOPS = frozenset([Step.LOOP, Step.DO_LOOP])
_CONTROL = _LOOPS | {Step.IF, Step.SWITCH, Step.TRY}
_OPENERS = _CONTROL | {Step.TERNARY, Step.LAMBDA, Step.BLOCK}
_JUMPS = frozenset([Step.RETURN, Step.THROW, Step.BREAK, Step.CONTINUE, Step.GOTO, Step.LABELLED])
_CASES = frozenset([Step.CASE, Step.ALSO_CASE])
_DECISIONS = _LOOPS | _CASES | {Step.IF, Step.ELSE_IF, Step.CATCH, Step.TERNARY, Step.GUARD}
_LABELS = frozenset([Step.CASE, Step.DEFAULT])
_ALTERNATIVES = frozenset([Step.ELSE_IF, Step.ELSE, Step.CATCH])
_ALWAYS_ENTERED = frozenset([Step.TRY, Step.TERNARY, Step.LAMBDA, Step.BLOCK])
_BODIES = frozenset([Step.LAMBDA])
_LEFT_BY: dict[str, frozenset[Step]] = {Step.CONTINUE: _BODIES | _LOOPS, Step.BREAK: _BODIES | _LOOPS | {Step.SWITCH}}
# The loops below test for these at every step, and looking one up in its enum is slow.
_END, _LAMBDA, _OUTWARD = Step.END, Step.LAMBDA, Step.OUTWARD
_SWITCH, _CATCH, _FINALLY = Step.SWITCH, Step.CATCH, Step.FINALLY


@_cached
def cyclomatic(flow: str) -> int:
    """Returns McCabe's cyclomatic complexity: 1 plus the number of decisions."""
    return 1 + sum(map(flow.count, _DECISIONS))


@_cached
def cyclomatic_modified(flow: str) -> int:
    """Returns the cyclomatic complexity with each whole `switch` counted as one decision."""
    return cyclomatic(flow) - sum(map(flow.count, _CASES)) + flow.count(Step.SWITCH)


@_cached
def cyclomatic_strict(flow: str) -> int:
    """Returns the cyclomatic complexity plus the number of `&&` and `||` operators."""
    return cyclomatic(flow) + flow.count(Step.AND) + flow.count(Step.OR)


class Nesting(NamedTuple):
    """The maximum nesting depth and the cognitive complexity of a function."""

    deepest: int
    cognitive: int


_COSTS_ITS_DEPTH = _LOOPS | {Step.IF, Step.SWITCH, Step.TERNARY}
_COSTS_ONE = frozenset([Step.ELSE_IF, Step.ELSE, Step.RUN, Step.GOTO, Step.LABELLED, Step.GUARD])


@_cached
def nesting(flow: str) -> Nesting:
    """Returns the maximum nesting depth and the cognitive complexity of a function's string of `Step` codes."""
    deepest = cognitive = depth = cognitive_depth = 0
    outside: list[tuple[int, int]] = []
    for step in flow:
        if step in _OPENERS:
            outside.append((depth, cognitive_depth))
            depth += step in _CONTROL
            deepest = max(deepest, depth)
            if step in _COSTS_ITS_DEPTH:
                cognitive_depth += 1
                cognitive += cognitive_depth
            elif step == _LAMBDA:
                cognitive_depth += 1
        elif step in _COSTS_ONE:
            cognitive += 1
        elif step == _END:
            depth, cognitive_depth = outside.pop()
        elif step == _CATCH:  # a `try` does not nest, but its handlers do
            cognitive_depth = outside[-1][1] + 1
            cognitive += cognitive_depth
        elif step == _FINALLY:
            cognitive_depth = outside[-1][1]
    return Nesting(deepest, cognitive)


@dataclass(slots=True)
class _Construct:
    """A construct that is still open. The function's body is the outermost, as a LAMBDA."""

    kind: str
    # For `paths`: the routes that entered it, and those that have reached its end.
    entered: int = 1
    finished: int = 0
    is_exhaustive: bool = False
    # For `essential`: its own decisions, those that cannot be collapsed inside it, and where its jumps go.
    decisions: int = 0
    kept: int = 0
    targets: set[int] = field(default_factory=set)


def _target(step: str, outward: int, stack: list[_Construct]) -> int:
    """Returns the stack position of the construct that a jump leaves or repeats."""
    if step == Step.LABELLED:
        return max(0, len(stack) - 1 - outward)
    kinds = _LEFT_BY.get(step, _BODIES)
    position = len(stack) - 1
    while stack[position].kind not in kinds:
        position -= 1
    return position


@_cached
def paths(flow: str) -> int:
    """Returns the number of execution paths through a function's string of `Step` codes, up to `MAX_PATHS`."""
    stack = [_Construct(_LAMBDA)]
    live, outward = 1, 0
    for step in flow:
        top = stack[-1]
        if step in _OPENERS:
            stack.append(_Construct(step, live))
            live = 0 if step == _SWITCH else live
        elif step == _OUTWARD:
            outward += 1
        elif step in _JUMPS:
            stack[_target(step, outward, stack)].finished += live
            live = outward = 0
        elif step in _LABELS:  # the arm before may fall through
            live += top.entered
            top.is_exhaustive |= step == Step.DEFAULT
        elif step in _ALTERNATIVES:
            top.finished += live
            live = top.entered
            top.is_exhaustive |= step == Step.ELSE
        elif step == _END:
            stack.pop()
            can_be_skipped = top.kind not in _ALWAYS_ENTERED and not top.is_exhaustive
            live = min(live + top.finished + top.entered * can_be_skipped, MAX_PATHS)
    return min(live + stack[0].finished, MAX_PATHS)


@_cached
def essential(flow: str) -> int:
    """Returns the essential complexity: 1 plus the decisions left after collapsing single-exit constructs."""
    stack = [_Construct(_LAMBDA)]
    outward = 0
    for step in flow:
        if step in _OPENERS:
            stack.append(_Construct(step))
        top = stack[-1]
        if step in _DECISIONS:
            top.decisions += 1
        elif step == _OUTWARD:
            outward += 1
        elif step in _JUMPS and step != Step.THROW:
            top.targets.add(_target(step, outward, stack))
            outward = 0
        elif step == _END:
            stack.pop()
            leaving = {target for target in top.targets if target < len(stack)}
            stack[-1].targets |= leaving
            stack[-1].kept += top.kept + top.decisions if leaving or top.kept else 0
    return 1 if stack[0].kept < 2 else 1 + stack[0].kept
