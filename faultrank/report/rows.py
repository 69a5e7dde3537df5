"""A ranking's rows at each of its levels, as the page's scripts read them."""

import re
from collections.abc import Hashable
from itertools import pairwise
from posixpath import basename, dirname

import pandas as pd
from msgspec import Struct

from faultrank.jobs.mandelbug_view import MandelbugView
from faultrank.jobs.rank_tree import TreeRanking
from faultrank.jobs.tables import LABELS
from faultrank.output.columns import shortened
from faultrank.output.listing import Listing, decimals_for
from faultrank.output.terminal import printable
from faultrank.report.details import Details
from predictor.models.scoring import score
from predictor.ranking.ranking import Ranking
from predictor.tables.table import LEVELS, PLURAL, Level

_MOST_REASONS = 8
_ROOM_FOR_A_PATH = 56
_PACKAGE = re.compile(r"^([a-z_]\w*(\.|::))+(?=[A-Z])")


class Mandelbug(Struct, gc=False):
    rank: int
    constructs: str
    checking: str


class Row(Struct, omit_defaults=True, gc=False):
    rank: int
    name: str
    short: str  # the end of the name
    where: str  # what tells it from others with that end
    score: float
    risk: float  # the score of the whole row, also where `score` is per line
    lines: int
    reasons: str
    listed: bool  # False for one that --changed-since leaves out
    parent: int | None = None  # its position in the next level up
    values: list[float] = []  # of the model's features, if the model scored this row itself
    raised_by: list[int] = []  # positions in `values`, the strongest first
    complexity: int | None = None  # of a tree's file: the highest cyclomatic complexity of its methods
    fixes: int | None = None  # of a file with a history
    mandelbug: Mandelbug | None = None


class Feature(Struct):
    name: str
    label: str


class Rows(Struct):
    kind: str
    plural: str
    decimals: int
    rows: list[Row]  # the riskiest first
    features: list[Feature] = []


def levels_of(ranking: Ranking) -> dict[Level | None, Rows]:
    """From the finest level up."""
    order: list[Level | None] = [level for level in (None, *LEVELS) if level in ranking.tables]
    levels = {level: _rows(Listing.of(ranking, level)) for level in order}
    for level, above in pairwise(order):
        if above in ranking.tables[level]:
            positions = {name: at for at, name in enumerate(ranking.tables[above][above])}
            for row, parent in zip(levels[level].rows, ranking.tables[level][above], strict=True):
                row.parent = positions.get(parent)
    if isinstance(ranking, TreeRanking):
        _add_values(levels[ranking.measured.level], ranking)
    return levels


def add_counts(files: Rows, details: list[Details]) -> None:
    """What the table sorts by. The page unpacks the other details only when a file is opened."""
    for row, own in zip(files.rows, details, strict=True):
        row.complexity, row.fixes = own.methods[0].cyclomatic if own.methods else 0, own.fix_count


def add_mandelbugs(levels: dict[Level | None, Rows], ranking: Ranking, view: MandelbugView) -> None:
    tables: dict[Level, pd.DataFrame] = {"file": view.files, "module": view.modules}
    for level, table in tables.items():
        if level in levels:
            ordered = table.set_index(level).loc[ranking.tables[level][level], ["rank", "constructs", "checking"]]
            for row, values in zip(levels[level].rows, ordered.itertuples(index=False), strict=True):
                row.mandelbug = Mandelbug(*values)


def _rows(listing: Listing) -> Rows:
    whole, table = listing.whole.fillna({"SLOC": 0}), listing.ranking.tables[listing.level]
    risks = whole["score"] * whole["SLOC"] if listing.ranking.order == "density" else whole["score"]
    files = table["file"].fillna("") if "file" in table else [""] * len(table)
    columns = zip(whole.itertuples(index=False), risks, files, whole.index.isin(listing.rows.index), strict=True)
    rows = []
    for (rank, own_score, lines, name, reasons), risk, file, listed in columns:
        short, where = _short_and_where(printable(name), listing.level, printable(str(file)))
        names = printable(name), short, shortened(where, _ROOM_FOR_A_PATH)
        rows.append(Row(rank, *names, own_score, float(risk), int(lines), printable(reasons), bool(listed)))
    return Rows(listing.kind, PLURAL[listing.level], decimals_for(whole["score"]), rows)


def _short_and_where(name: str, level: Level | None, file: str) -> tuple[str, str]:
    if level == "file" or (file and name.startswith(file)):
        return basename(name), dirname(name)
    if level == "module":
        short = "/".join(name.split("/")[-2:])
        return ("(top folder)" if name == "." else short), ("" if short == name else name)
    short = _PACKAGE.sub("", name)
    return short, file or ("" if short == name else name)


def _add_values(level: Rows, ranking: TreeRanking) -> None:
    scored = score(ranking.model, ranking.measured)
    names = ranking.model.feature_names
    level.features = [Feature(printable(name), printable(LABELS.get(name, name))) for name in names]
    values, reasons = scored.values.round(4).to_numpy(dtype=float).tolist(), scored.reasons(_MOST_REASONS)
    positions = {key: at for at, key in enumerate(_keys(ranking.measured.identity))}
    for row, key in zip(level.rows, _keys(ranking.tables[ranking.measured.level]), strict=True):
        row.values = values[positions[key]]
        row.raised_by = [names.index(reason.metric) for reason in reasons[positions[key]]]


def _keys(table: pd.DataFrame) -> list[Hashable]:
    identity = table[[name for name in (*LEVELS, "line") if name in table]]
    return [tuple(map(str, row)) for row in identity.itertuples(index=False)]
