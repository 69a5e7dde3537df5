"""Every metric, declared once, and the tables made from them."""

from extractor.metrics.catalogue import CATALOGUE, DEFINITIONS_VERSION
from extractor.metrics.metric import Aggregate, Level, Metric
from extractor.metrics.tables import free_function_table, table

__all__ = ["CATALOGUE", "DEFINITIONS_VERSION", "Aggregate", "Level", "Metric", "free_function_table", "table"]
