"""The one list of metrics. It drives the columns, `explain`, the reference page and the worked examples."""

from collections.abc import Collection

from extractor.metrics import (
    briand,
    ck,
    concurrency,
    declarations,
    design,
    functions,
    halstead,
    history,
    lines,
    statements,
)
from extractor.metrics.metric import Metric

# Model files record it. Raise it when a change gives some metric other values for the same code.
DEFINITIONS_VERSION = 2

_FAMILIES = (ck, briand, concurrency, lines, statements, functions, halstead, declarations, design, history)

CATALOGUE: dict[str, Metric] = {metric.name: metric for family in _FAMILIES for metric in family.FAMILY.metrics}


def history_metrics(among: Collection[str] = CATALOGUE) -> list[Metric]:
    """Returns the named metrics that need the git log, in column order."""
    return [metric for metric in CATALOGUE.values() if metric.needs_history and metric.name in among]


def needs_binding(names: Collection[str] | None) -> bool:
    """Returns whether any of these metrics needs the code's names resolved to their declarations.

    None stands for every code metric.
    """
    return names is None or any(CATALOGUE[name].needs_binding for name in names if name in CATALOGUE)
