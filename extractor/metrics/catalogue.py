"""The one list of metrics. It drives the columns, `explain`, the reference page and the worked examples."""

from extractor.metrics import briand, ck, concurrency, declarations, design, functions, halstead, lines, statements

# Model files record it. Raise it when a change gives some metric other values for the same code.
DEFINITIONS_VERSION = 1

_FAMILIES = (ck, briand, concurrency, lines, statements, functions, halstead, declarations, design)

CATALOGUE = {metric.name: metric for family in _FAMILIES for metric in family.FAMILY.metrics}
