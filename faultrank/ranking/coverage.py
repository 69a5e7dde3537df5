"""`rank --coverage`: how much of each row the tests run."""

from dataclasses import replace

import pandas as pd

from extractor.coverage.matching import Coverage
from extractor.entities import Entity
from faultrank.ranking.ranking import Ranking
from predictor.tables.table import Level


def with_coverage(ranking: Ranking, coverage: Coverage) -> Ranking:
    """Each table gets a column `coverage`. It moves no score."""

    def entities(level: Level | None, rows: pd.DataFrame) -> list[Entity]:
        if level == "module":
            return [Entity("module", "", name) for name in rows["module"]]
        if level == "file":
            return [Entity("file", path) for path in rows["file"]]
        return [ranking.grounds[level].rows[why.position][0] for why in rows["reasons"]]

    tables = {
        level: rows.assign(coverage=pd.Series(map(coverage.share, entities(level, rows)), rows.index, dtype=float))
        for level, rows in ranking.tables.items()
    }
    notes = ranking.notes._replace(measuring=[*ranking.notes.measuring, *coverage.notes])
    return replace(ranking, tables=tables, notes=notes)
