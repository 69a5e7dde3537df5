"""Remembers what a path has learned about the conditions of a method, so that impossible paths can be left out.

In `if (copy) p = new T; ... if (copy) delete p;` no path takes the first branch and skips the second.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from extractor.bodies import syntax as ast
from extractor.bodies.control_flow import Action, Step
from extractor.bodies.resources import is_listed

Term = Hashable  # a Variable, a number, or a tuple of an operator or a name and its terms
Facts = frozenset[tuple[Term, bool]]  # the terms that are known to be true or false

_MOST_FACTS = 24  # on one path, so that a step's cost does not grow with the method
_NUMBERS = {"null": 0, "false": 0, "true": 1, "FALSE": 0, "TRUE": 1}


def term_of(node: ast.Node | None) -> Term:
    """Returns a hashable key for an expression, which is equal for expressions that are written alike."""
    match node:
        case ast.Local():
            return node.variable
        case ast.Constant():
            return int(node.text) if node.text.removeprefix("-").isdecimal() else _NUMBERS.get(node.text, (node.text,))
        case ast.Operation(operator="-", operands=[ast.Constant() as number]) if number.text.isdecimal():
            return -int(number.text)
        case ast.Assign(operator="="):
            return term_of(node.target)
        case ast.Field():
            return (node.name, term_of(node.receiver))
        case ast.Call():
            return (f"{node.name}()", term_of(node.receiver), *map(term_of, node.arguments))
        case ast.Operation():
            return (node.operator, *map(term_of, node.operands))
    return None if isinstance(node, ast.This) else node


def assumption(step: Step) -> tuple[Term, bool]:
    """Returns the condition that an ASSUME_TRUE or ASSUME_FALSE step tests, and whether it is true after that step.

    Comparisons are normalised to `==` or `<`, and one with 0 or null becomes a test of the value itself.
    """
    node, holds = step.node, step.action is Action.ASSUME_TRUE
    while True:
        if isinstance(node, ast.Call) and node.arguments and is_listed("names.branch_hint_words", node.name):
            node = node.arguments[0]
        elif isinstance(node, ast.Operation) and node.operator == "!":
            node, holds = node.operands[0], not holds
        else:
            break
    match term := term_of(node):
        case ("==" | "!=" as operator, left, right):
            holds = holds == (operator == "==")
            if 0 in (left, right):
                return (right if left == 0 else left), not holds
            return (("==", right, left) if isinstance(left, int) else ("==", left, right)), holds
        case (">=", left, right):
            return ("<", left, right), not holds
        case (">", left, right):
            return ("<", right, left), holds
        case ("<=", left, right):
            return ("<", right, left), not holds
    return term, holds


class Conditions:
    """The conditions of one method that are worth remembering: those tested twice, or decided by an assignment."""

    def __init__(self, steps: Iterable[Step]) -> None:
        branches = [step for step in steps if step.action in (Action.ASSUME_TRUE, Action.ASSUME_FALSE)]
        self.assumptions = {step: assumption(step) for step in branches}
        tests = Counter(term for term, _ in {(term, step.node) for step, (term, _) in self.assumptions.items()})
        self._repeated = {term for term, count in tests.items() if count > 1}
        self._depending: dict[Term, set[Term]] = defaultdict(set)
        for term in tests:
            for part in parts_of(term):
                self._depending[part].add(term)

    def after(self, step: Step, facts: Facts) -> Facts | None:
        """Returns the conditions known to be true or false after a step, or None if the step contradicts `facts`."""
        if fact := self.assumptions.get(step):
            if (fact[0], not fact[1]) in facts:
                return None
            return facts | {fact} if fact[0] in self._repeated and len(facts) < _MOST_FACTS else facts
        match step.node if step.action is Action.EVALUATE else None:
            case ast.Declare(variable=variable, value=value):
                return self._assigned(variable, value, facts)
            case ast.Assign(target=target, value=value, operator=operator):
                return self._assigned(term_of(target), value if operator == "=" else None, facts)
            case ast.Operation(operator="&", operands=[operand]):
                return self._assigned(term_of(operand), None, facts)
        return facts

    def _assigned(self, target: Term, value: ast.Expression | None, facts: Facts) -> Facts:
        changed = self._depending.get(target)
        if not changed:
            return facts
        kept = frozenset(fact for fact in facts if fact[0] not in changed)
        if len(kept) + len(changed) > _MOST_FACTS:
            return kept
        if isinstance(value, ast.New):
            return kept | {(target, True)}
        if isinstance(number := term_of(value), int):
            return kept | {(term, truth) for term in changed if (truth := _decide(term, target, number)) is not None}
        return kept


def parts_of(term: Term) -> Iterable[Term]:
    """Yields an expression's key (see `term_of`), and the keys of all expressions inside it."""
    yield term
    if isinstance(term, tuple):
        for part in term[1:]:
            yield from parts_of(part)


def _decide(term: Term, target: Term, number: int) -> bool | None:
    """Returns the truth of a term when `target` is a number, if that is enough to tell."""
    if term == target:
        return number != 0
    match term:
        case ("==" | "<" as operator, *operands):
            left, right = (number if each == target else each for each in operands)
            if isinstance(left, int) and isinstance(right, int):
                return left == right if operator == "==" else left < right
    return None
