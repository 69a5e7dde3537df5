"""Describes the metric catalogue as a table."""

import pandas as pd

from extractor.metrics.catalogue import CATALOGUE


def reference_table() -> pd.DataFrame:
    """Returns a table with each metric's name, label, definition, levels, roll-up, family and source."""
    return pd.DataFrame(
        {
            "metric": metric.name,
            "label": metric.label,
            "definition": metric.definition,
            "levels": ", ".join(metric.levels),
            "roll-up": metric.roll_up.value
            if "file" in metric.levels
            else "A metric of methods alone has Sum, Avg and Max columns at the other levels.",
            "family": metric.family,
            "source": metric.source,
        }
        for metric in CATALOGUE.values()
    )
