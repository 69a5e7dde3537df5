"""Every metric, declared once, and the tables made from them."""

from extractor.metrics.catalogue import CATALOGUE, DEFINITIONS_VERSION, history_metrics
from extractor.metrics.metric import Aggregate, Metric, Needs
from extractor.metrics.tables import free_function_table, table

__all__ = [
    "CATALOGUE",
    "DEFINITIONS_VERSION",
    "Aggregate",
    "Metric",
    "Needs",
    "free_function_table",
    "history_metrics",
    "table",
]
