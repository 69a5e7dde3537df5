"""Metrics of one function, and their sums, means and maxima over a class or a file."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter

from extractor.facts import UseKind
from extractor.levels import Level
from extractor.linking.system import File, Function, System
from extractor.metrics import flow
from extractor.metrics.metric import ABOVE_METHODS, ALL_LEVELS, UNDERSTAND, Family, Needs, at_function
from extractor.metrics.scope import Scope, cached_per_scope
from extractor.places import Place

FAMILY = Family("Per function", UNDERSTAND)

Measure = Callable[[System, Function], int]
Combine = Callable[[Sequence[int]], float]

_CALL, _READ, _WRITE = UseKind.CALL, UseKind.READ, UseKind.WRITE  # looking one up in its enum is slow
_kind = attrgetter("kind")


def _mean(values: Sequence[int]) -> float:
    return sum(values) / len(values) if values else 0


def _maximum(values: Sequence[int]) -> int:
    return max(values) if values else 0


def _declare(
    name: str,
    label: str,
    definition: str,
    measure: Measure,
    combine: Combine | None = None,
    *,
    needs: Needs = Needs.SYNTAX,
    source: str = "",
    local: bool = False,
) -> None:
    """Declares a per-function metric. Classes and files `combine` its values, or else get Sum, Avg and Max columns."""
    is_syntactic = needs is not Needs.LINKS

    @cached_per_scope
    def values(scope: Scope) -> list[int]:
        system = scope.system
        return [measure(system, each) for each in scope.functions if is_syntactic or each.facts.is_linked]

    def evidence(scope: Scope) -> list[Place]:
        return [at_function(each, f"{name} {measure(scope.system, each)}") for each in scope.functions]

    def column(name: str, label: str, definition: str, how: Combine, levels: tuple[Level, ...]) -> None:
        declare = FAMILY.metric(
            name, label, definition, levels=levels, needs=needs, evidence=evidence, source=source, local=local
        )
        declare(lambda scope: how(values(scope)))

    if combine:
        column(name, label, definition, combine, ALL_LEVELS)
        return
    column(name, label, definition, sum, ("method",))
    column(f"Sum{name}", f"total {label}", f"The sum of `{name}` over the functions.", sum, ABOVE_METHODS)
    column(f"Avg{name}", f"{label} per method", f"The mean of `{name}`, not rounded.", _mean, ABOVE_METHODS)
    column(f"Max{name}", f"{label} in its worst method", f"The maximum of `{name}`.", _maximum, ABOVE_METHODS)


def _of_flow(measure: Callable[[str], int]) -> Measure:
    return lambda _, function: measure(function.facts.flow)


def _cognitive(system: System, function: Function) -> int:
    facts = function.facts
    calls_itself = facts.owner in [use.owner for use in function.code.uses if use.member == facts.member]
    return flow.nesting(facts.flow).cognitive + calls_itself


def _inputs(system: System, function: Function) -> int:
    facts = function.facts
    reads = [*map(_kind, function.code.uses)].count(_READ)
    callers = system.callers.get((function.file.source.language, facts.owner, facts.member), ())
    return len(callers) + facts.parameters_read + reads


def _outputs(system: System, function: Function) -> int:
    kinds = [*map(_kind, function.code.uses)]
    facts = function.facts
    yields = facts.returns_value or facts.is_constructor
    return kinds.count(_CALL) + kinds.count(_WRITE) + facts.out_parameters + yields


_declare(
    "Cyclomatic",
    "cyclomatic complexity",
    """McCabe's complexity: 1, plus one for each `if`, loop, `catch`, `?:`, case constant or pattern, and guard. A
    lambda belongs to the function around it. A function with no body has 1.""",
    _of_flow(flow.cyclomatic),
    local=True,
)
_declare(
    "CyclomaticModified",
    "modified complexity",
    "`Cyclomatic`, with all the cases of a `switch` counted as one branch.",
    _of_flow(flow.cyclomatic_modified),
    local=True,
)
_declare(
    "CyclomaticStrict",
    "strict complexity",
    "`Cyclomatic`, plus one for each logical AND or OR operator.",
    _of_flow(flow.cyclomatic_strict),
    local=True,
)
_declare(
    "Essential",
    "essential complexity",
    """1, plus the decisions that are left once every construct with a single way out is collapsed; a result of 2
    becomes 1. `throw` is no way out. One guard return gives 1, two give 3; a loop with a conditional `break` gives
    3.""",
    _of_flow(flow.essential),
    local=True,
)
_declare(
    "Cognitive",
    "cognitive complexity",
    """One for each `if`, `else`, `?:`, `switch`, loop, `catch`, labelled jump and run of like logical operators, and
    one if the function calls itself. All but `else`, jumps and operators cost one more for each level of nesting.""",
    _cognitive,
    needs=Needs.SYNTAX_AND_LINKS,
    source="Campbell, Cognitive Complexity (SonarSource, 2018)",
    local=True,
)
_declare(
    "MaxNesting",
    "levels of nesting",
    """The deepest nesting of `if`, `switch`, `try` and loops; an else-if chain is one level. Classes and files have
    the maximum over their functions.""",
    _of_flow(lambda steps: flow.nesting(steps).deepest),
    _maximum,
    local=True,
)
_declare(
    "CountPath",
    "paths per method",
    """Routes through the body: sequences multiply, branches add, a loop is its body plus 1, and a jump ends a route.
    A `?:` is no branch. It is capped at 999,999,999. Classes and files have the mean over their functions.""",
    _of_flow(flow.paths),
    _mean,
    local=True,
)
_declare(
    "CountInput",
    "inputs per method",
    """Distinct calling functions, parameters read, and fields or globals read. Classes and files have the mean over
    their functions.""",
    _inputs,
    _mean,
    needs=Needs.LINKS,
)
_declare(
    "CountOutput",
    "outputs per method",
    """Distinct functions called, fields or globals written and C++ out-parameters, plus 1 unless it returns void.
    Classes and files have the mean over their functions.""",
    _outputs,
    _mean,
    needs=Needs.LINKS,
    local=True,
)


def _shape(function: Function) -> tuple[str, int, int]:
    return function.facts.flow, function.code.operator_count, function.code.operand_count


def _alike(scope: Scope, within: File | None) -> int:
    key, files = (_alike, within), [within] if within else scope.system.files
    if key not in scope.system.memo:
        scope.system.memo[key] = Counter(_shape(each) for file in files for each in file.functions)
    return int(scope.system.memo[key][_shape(scope.functions[0])])


@FAMILY.metric("CountAlike", "methods of its shape", levels=("method",), source="faultrank")
def alike(scope: Scope) -> int:
    """The tree's methods, itself included, that have its control flow and its numbers of operators and operands.
    Boilerplate has many, and few faults.
    """
    return _alike(scope, None)


@FAMILY.metric(
    "CountAlikeInFile", "methods of its shape in its file", levels=("method",), source="faultrank", local=True
)
def alike_in_file(scope: Scope) -> int:
    """`CountAlike`, among the methods of its file."""
    return _alike(scope, scope.file)


@FAMILY.metric("CountCalledNames", "methods called", levels=("method",), source="faultrank", local=True)
def called_names(scope: Scope) -> int:
    """Distinct names that are followed by `(`, less one for its own. It estimates the calls without binding them."""
    return max(scope.functions[0].code.names_before_parentheses - 1, 0)
