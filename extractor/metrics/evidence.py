"""Lists the evidence behind a metric's value, for `faultrank explain`."""

from extractor.metrics.metric import Metric, at_class, at_function
from extractor.metrics.scope import Scope, of_function
from extractor.places import Place


def evidence_for(metric: Metric, scope: Scope) -> list[Place]:
    """Returns the places in the code that contribute to a metric's value for a class or a method."""
    if metric.evidence:
        return sorted(metric.evidence(scope))
    each_method = [
        at_function(method, f"{metric.compute(of_function(scope.system, method)):.10g}") for method in scope.functions
    ]
    if not scope.classes:
        return each_method
    return [at_class(scope.subject, f"the whole class: {metric.compute(scope):.10g}"), *sorted(each_method)]
