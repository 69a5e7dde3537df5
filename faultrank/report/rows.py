"""Builds the data on a ranking's rows at each level, for the report's scripts."""

import re
from itertools import pairwise
from posixpath import basename, dirname

from msgspec import Struct

from extractor.levels import Level
from faultrank.output.listing import Listing, decimals_for
from faultrank.output.terminal import printable
from faultrank.output.terminal_table import shorten_path
from faultrank.output.wording import describe_constructs, describe_scores, metric_labels
from faultrank.ranking.ranking import Ranking
from faultrank.report.file_panels import FilePanel
from predictor.tables.table import LEVELS, PLURAL

_ROOM_FOR_A_PATH = 56
_PACKAGE = re.compile(r"^([a-z_]\w*(\.|::))+(?=[A-Z])")


class Mandelbug(Struct, gc=False):
    """A row's rank for Mandelbugs, its constructs, and how to check them."""

    rank: int
    constructs: str
    checking: str


class Row(Struct, omit_defaults=True, gc=False):
    """One ranked row, as the page's scripts read it."""

    rank: int
    name: str
    short: str  # the end of the name
    where: str  # the folder or file that tells it from others with the same short name
    score: float
    risk: float  # the score of the whole row, also where `score` is per line
    lines: int
    reasons: str
    listed: bool  # False for one that --changed-since leaves out
    parent: int | None = None  # its position in the next level up
    values: list[float] = []  # the model's features, if the model scored this row itself
    raised_by: list[int] = []  # positions in `values`, the strongest first
    coverage: float | None = None
    fixes: int | None = None  # only for a file with a history
    mandelbug: Mandelbug | None = None


class Feature(Struct):
    """One metric that the model reads, with its plain name."""

    name: str
    label: str


class Rows(Struct):
    """All the ranked rows of one level, and the words that describe them."""

    kind: str
    plural: str
    meaning: str  # what a score means
    decimals: int
    rows: list[Row]  # the riskiest first
    features: list[Feature] = []


def rows_by_level(ranking: Ranking) -> dict[Level | None, Rows]:
    """Returns the HTML report's rows for each level of the ranking that has reasons, the finest level first."""
    order: list[Level | None] = [level for level in (None, *LEVELS) if level in ranking.explained]
    levels = {level: _rows(Listing.of(ranking, level)) for level in order}
    for level, above in pairwise(order):
        if above in ranking.tables[level]:
            positions = {name: at for at, name in enumerate(ranking.tables[above][above])}
            for row, parent in zip(levels[level].rows, ranking.tables[level][above], strict=True):
                row.parent = positions.get(parent)
    if ranking.tree and ranking.choice.measured.level in levels:
        _add_values(levels[ranking.choice.measured.level], ranking)
    return levels


def add_fixes(files: Rows, details: list[FilePanel]) -> None:
    """Adds each file's count of fixes to its row, so that the table can sort by it without unpacking the panels."""
    for row, own in zip(files.rows, details, strict=True):
        row.fixes = None if own.fixes is None else len(own.fixes)


def add_mandelbugs(levels: dict[Level | None, Rows], ranking: Ranking, mandelbugs: Ranking) -> None:
    """Adds to each file and module its rank and constructs in the ranking for Mandelbugs."""
    shown: tuple[Level, ...] = ("file", "module")
    for level in filter(levels.__contains__, shown):
        ordered = mandelbugs.tables[level].set_index(level).loc[ranking.tables[level][level]]
        for row, rank, why in zip(levels[level].rows, ordered["rank"], ordered["reasons"], strict=True):
            row.mandelbug = Mandelbug(rank, *describe_constructs(why.constructs))


def _rows(listing: Listing) -> Rows:
    whole, table = listing.whole.fillna({"SLOC": 0}), listing.ranking.tables[listing.level]
    files = table["file"].fillna("") if "file" in table else [""] * len(table)
    columns = zip(
        whole.itertuples(index=False), table["risk"], files, whole.index.isin(listing.rows.index), strict=True
    )
    rows = []
    for (rank, own_score, lines, name, reasons), risk, file, listed in columns:
        short, where = _short_and_where(printable(name), listing.level, printable(str(file)))
        names = printable(name), short, shorten_path(where, _ROOM_FOR_A_PATH)
        rows.append(Row(rank, *names, own_score, float(risk), int(lines), printable(reasons), bool(listed)))
    if "coverage" in table:
        for row, share in zip(rows, table["coverage"], strict=True):
            row.coverage = share
    meaning = describe_scores(listing.ranking, listing.level)
    return Rows(listing.kind, PLURAL[listing.level], meaning, decimals_for(whole["score"]), rows)


def _short_and_where(name: str, level: Level | None, file: str) -> tuple[str, str]:
    if level == "file" or (file and name.startswith(file)):
        return basename(name), dirname(name)
    if level == "module":
        short = "/".join(name.split("/")[-2:])
        return ("(top folder)" if name == "." else short), ("" if short == name else name)
    short = _PACKAGE.sub("", name)
    return short, file or ("" if short == name else name)


def _add_values(level: Rows, ranking: Ranking) -> None:
    scored, names, labels = ranking.scored, ranking.model.feature_names, metric_labels(ranking)
    level.features = [Feature(printable(name), printable(labels.get(name, name))) for name in names]
    values = scored.values.round(4).to_numpy(dtype=float).tolist()
    for row, why in zip(level.rows, ranking.tables[ranking.choice.measured.level]["reasons"], strict=True):
        row.values = values[why.position]
        row.raised_by = [names.index(each.metric) for each in why.contributions]
