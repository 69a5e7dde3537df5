"""The catalogue as text."""

import pandas as pd

from extractor.metrics.catalogue import CATALOGUE
from extractor.metrics.history import HISTORY_CATALOGUE


def reference_table() -> pd.DataFrame:
    of_code = [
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
    ]
    of_history = [
        {
            "metric": metric.name,
            "label": metric.label,
            "definition": metric.definition,
            "levels": "class, file, module",
            "roll-up": "A class counts the commits that changed its lines. A module takes the mean over its files.",
            "family": "History",
            "source": "faultrank, from the git log with --history",
        }
        for metric in HISTORY_CATALOGUE.values()
    ]
    return pd.DataFrame(of_code + of_history)
