"""The Mandelbug ranking that a report shows beside any other, from what was already measured."""

from typing import NamedTuple

import pandas as pd

from faultrank.jobs.default_model import BUNDLED, is_telling, model_line
from faultrank.jobs.mandelbugs import constructs_of
from faultrank.jobs.rank_tree import TreeRanking, all_levels, measured_for
from faultrank.jobs.tables import LABELS
from predictor.models.model import load_model
from predictor.ranking.ranking import in_order, scored_rows
from predictor.tables.table import Level

_TRUST = (
    "Mandelbug labels are machine-suggested, so take this as a guide to where to look. "
    "`faultrank backtest --target mandelbug` tests the ranking on this repository."
)


class MandelbugView(NamedTuple):
    """Each table has `rank`, its identity, `score`, `SLOC`, `constructs` and `checking`, the riskiest row first."""

    files: pd.DataFrame
    modules: pd.DataFrame
    notes: list[str]


def mandelbug_view(ranking: TreeRanking) -> MandelbugView:
    """A Mandelbug ranking keeps its own scores. Any other gets a bundled model's, which needs no labels."""
    model, tables = ranking.model, ranking.tables
    if model.target != "mandelbug" or "file" not in tables:
        record, paths = ranking.record, [file.path for file in ranking.tree.files]
        with_history, without_history = BUNDLED["mandelbug"]
        model = load_model(with_history if record and is_telling(record.history, paths) else without_history)
        rows = scored_rows(model, measured_for(model, ranking.tree, ranking.system, record), LABELS)
        tables = {level: in_order(each, "risk") for level, each in all_levels(ranking.system, rows, "file").items()}

    def shown(level: Level) -> pd.DataFrame:
        rows = tables[level].filter(["rank", "module", "file", "score", "SLOC"])
        return rows.join(constructs_of(rows, ranking.system, level))

    return MandelbugView(shown("file"), shown("module"), [model_line(model), _TRUST])
