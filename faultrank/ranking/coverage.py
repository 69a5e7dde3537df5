"""Adds test coverage to a ranking, for `rank --coverage`."""

from dataclasses import replace

import pandas as pd

from extractor.coverage.matching import Coverage
from faultrank.ranking.tree_ranking import TreeRanking


def with_coverage(ranking: TreeRanking, coverage: Coverage) -> TreeRanking:
    """Returns the ranking with a column `coverage` in each table. The scores do not change."""
    tables = {level: rows.assign(coverage=coverage_of(rows, coverage)) for level, rows in ranking.tables.items()}
    notes = ranking.notes._replace(measuring=[*ranking.notes.measuring, *coverage.notes])
    return replace(ranking, tables=tables, notes=notes)


def coverage_of(rows: pd.DataFrame, coverage: Coverage) -> "pd.Series[float]":
    """Returns the share of each ranked row's lines that tests run, or NaN if no report has the row."""
    return pd.Series(map(coverage.share, rows["entity"]), rows.index, dtype=float)
