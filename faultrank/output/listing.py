"""Presents one level of a ranking as a table for the API, or as a list with one name for each row."""

import math
from dataclasses import dataclass

import pandas as pd

from extractor.entities import FREE_FUNCTIONS
from extractor.levels import Level
from faultrank.output.reasons import describe_reasons
from faultrank.output.wording import summary
from faultrank.ranking.ranking import Ranking
from predictor.tables.datasets import row_names
from predictor.tables.table import PLURAL


def ranking_frame(ranking: Ranking) -> pd.DataFrame:
    """Returns a ranking as the table that the API returns and `-o` writes, with the summary in `attrs["notes"]`."""
    rows = ranking.public_columns(ranking.tables[ranking.level][ranking.is_listed(ranking.level)])
    result = rows.assign(reasons=_reason_texts(ranking, ranking.level)).reset_index(drop=True)
    result.attrs["notes"] = summary(ranking)
    return result


def _reason_texts(ranking: Ranking, level: Level | None) -> "pd.Series[str]":
    explained = ranking.explained[level]
    return pd.Series(describe_reasons(ranking, level, explained), explained.index, dtype=str)


@dataclass(frozen=True)
class Listing:
    """One level of a ranking as people read it, with one name and one line of reasons for each row."""

    ranking: Ranking
    level: Level | None
    whole: pd.DataFrame  # every row, with `rank`, `score`, `SLOC`, `name` and `reasons`
    rows: pd.DataFrame  # the rows to list: all of them, or the changed ones
    own_names: "pd.Series[str]"  # the names without the path that `name` gets when two classes share a name

    @staticmethod
    def of(ranking: Ranking, level: Level | None) -> "Listing":
        """Returns the listing of one level. The ranking must already have reasons for the rows that will be shown."""
        table = ranking.tables[level]
        names = own = row_names(ranking.as_table(level))
        if level == "class" and "file" in table:  # free functions, and a file that was not parsed, have no class
            is_shared = table["file"].groupby(names).transform("nunique") > 1  # two build modules may have it
            needs_file = names.isin(["", FREE_FUNCTIONS]) | is_shared
            names = names.mask(needs_file, (table["file"] + " " + names).str.rstrip())
            own = own.mask(own == "", names)
        elif level == "method" and "class" in table:
            names = own = (table["class"].fillna("").replace(FREE_FUNCTIONS, "") + "." + names).str.strip(".")
        whole = table[["rank", "score", "SLOC"]].assign(name=names, reasons=_reason_texts(ranking, level))
        return Listing(ranking, level, whole, whole[ranking.is_listed(level)], own)

    @property
    def kind(self) -> str:
        """The word for one row, such as "file"."""
        return self.level or "row"

    def title(self, shown: int) -> str:
        """Returns a title for the first `shown` rows, such as "The 20 riskiest of 94 files"."""
        plural, basis = PLURAL[self.level], " per line" if self.ranking.order == "density" else ""
        everything = f"{len(self.whole):,} {plural if len(self.whole) != 1 else self.kind}"
        if not self.ranking.changed:
            if shown == len(self.whole):
                return f"{everything}, the riskiest{basis} first"
            opening = f"The {shown:,}" if shown > 1 else "The"
            return f"{opening} riskiest{basis} of {everything}"
        if self.rows.empty:
            return f"None of the {everything} has changed since {self.ranking.changed.since}"
        count = len(self.rows)
        first = f"The first {shown:,} of " if shown < count else ""
        changed = f"{count:,} {plural if count > 1 else self.kind} changed since {self.ranking.changed.since}"
        return f"{first}{changed}, ranked{basis} among {len(self.whole):,}"


def decimals_for(scores: "pd.Series[float]") -> int:
    """Returns the number of decimals that shows three digits of the highest score."""
    highest = scores.max()
    return max(0, 2 - math.floor(math.log10(highest))) if highest > 0 else 0


def score_texts(scores: "pd.Series[float]", shown: "pd.Index[int] | None" = None) -> "pd.Series[str]":
    """Formats all the scores, or those `shown`, with the same number of decimals, so that they line up."""
    return (scores if shown is None else scores[shown]).map(f"{{:.{decimals_for(scores)}f}}".format)
