"""Adds up scores from methods or classes to files, and from files to modules."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

import pandas as pd

from predictor.ranking.explanations import Explanation, Leader, Members
from predictor.tables.table import Level, Table

Tables = dict[Level | None, pd.DataFrame]

_LEADERS = 3


def roll_up(rows: pd.DataFrame, table: Table, measured: Mapping[Level, pd.DataFrame] | None = None) -> Tables:
    """Sums the scores of `rows` by file and by module, and returns a table for each level, including `rows` itself.

    A level is left out if `table` has no column for it. `measured` has a source tree's own tables of files and modules.
    If it is given, `SLOC` is taken from there, because that also counts the lines outside classes.
    """
    level, tables = table.level, {table.level: rows}
    if level is None or level == "module":
        return tables
    names, files, modules = table.names(level), table.names("file"), _modules(table)
    assert names is not None

    def added(level: Level, names: "pd.Series[str]", to: Level, groups: "pd.Series[str]") -> pd.DataFrame:
        totals = _added_up(rows, level, groups, names)
        return _onto(measured[to], to, totals, level) if measured else totals.rename_axis(to).reset_index()

    if modules is not None and files is not None and level != "file":
        rows = tables["file"] = added(level, names, "file", files)
        if "module" not in rows:
            rows.insert(0, "module", rows["file"].map(modules.groupby(files).first()))
        level, names, modules = "file", rows["file"], rows["module"]
    if modules is not None:
        tables["module"] = added(level, names, "module", modules)
    return tables


def _modules(table: Table) -> "pd.Series[str] | None":
    """Returns each row's module: the one that the table gives, or else its file's folder, or its class's package."""
    modules, files, classes = table.names("module"), table.names("file"), table.names("class")
    if modules is None and files is not None:
        return files.map(lambda file: str(PurePosixPath(file.replace("\\", "/")).parent))
    if modules is None and classes is not None and table.level == "class":
        return classes.str.replace(r"(^|\.|::)[A-Z].*$", "", regex=True).replace("", ".")
    return modules


def _added_up(rows: pd.DataFrame, level: Level, groups: "pd.Series[str]", names: "pd.Series[str]") -> pd.DataFrame:
    """Returns the total `score` and `SLOC` of each group, and its riskiest members in `reasons`."""
    members = rows[["score", "SLOC", "reasons"]].assign(group=groups, name=names)
    grouped = members.sort_values(["score", "name"], ascending=[False, True]).groupby("group", sort=False)
    totals = grouped[["score", "SLOC"]].sum(min_count=1)
    sums, leaders = totals["score"].to_dict(), defaultdict(list)
    for group, name, score, reasons in grouped.head(_LEADERS)[["group", "name", "score", "reasons"]].to_numpy():
        leaders[group].append(Leader(name, score / (sums[group] or 1), reasons))
    reasons = [Explanation(members=Members(level, count, leaders[group])) for group, count in grouped.size().items()]
    return totals.assign(reasons=pd.Series(reasons, totals.index, dtype=object))


def _onto(rows: pd.DataFrame, level: Level, totals: pd.DataFrame, members: Level) -> pd.DataFrame:
    """Puts the totals on a tree's own rows. A row with no scored members gets a score of 0."""
    reasons, nothing = totals["reasons"].to_dict(), Explanation(members=Members(members, 0))
    return rows.drop(columns=["SLOC", "Files", "Classes", "problem"], errors="ignore").assign(
        score=rows[level].map(totals["score"]).fillna(0.0),
        SLOC=rows["SLOC"],
        reasons=pd.Series([reasons.get(name, nothing) for name in rows[level]], rows.index, dtype=object),
    )
