"""How much there is time to read, and what fits."""

import math
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from faultrank.errors import InputError

LINES_PER_DAY = 2000  # five hours at 400 lines an hour, past which a review finds less and less
DEFAULT_BUDGET = "2d"

_WRITTEN = re.compile(r"(\d{1,3}(?:[,_]\d{3})+|\d*\.?\d+) *(%|d|days?|lines?|)")


class Budget(NamedTuple):
    amount: float
    unit: Literal["days", "lines", "percent"]

    @staticmethod
    def read(written: str | int) -> "Budget":
        found = _WRITTEN.fullmatch(str(written).strip().lower())
        amount = float(re.sub("[,_]", "", found[1])) if found else 0.0
        if found and found[2] == "%" and 0 < amount <= 100:
            return Budget(amount, "percent")
        if found and found[2].startswith("d") and amount:
            return Budget(amount, "days")
        if found and found[2][:1] in ("", "l") and amount and amount.is_integer():
            return Budget(amount, "lines")
        raise InputError(f"{written!r} is no budget: give days (2d), lines of code (6000) or a share of the code (20%)")

    def lines(self, whole: int) -> float:
        """`whole` is the tree's lines of code. All of it has no limit, as a method inside another is listed twice."""
        if self == (100, "percent"):
            return math.inf
        return math.floor(self.amount * {"days": LINES_PER_DAY, "lines": 1, "percent": whole / 100}[self.unit])


def fit_in_budget(sizes: Iterable[float], room: float) -> list[int]:
    """The positions to take, from the top. A row that does not fit is passed over."""
    taken = []
    for position, size in enumerate(sizes):
        if size <= room:
            room -= size
            taken.append(position)
    return taken
