"""A reading budget, and the choice of the rows that fit in it."""

import math
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from faultrank.errors import InputError

LINES_PER_DAY = 2000  # five hours at 400 lines an hour, since a faster or longer review finds fewer faults
DEFAULT_BUDGET = "2d"

_WRITTEN = re.compile(r"(\d{1,3}(?:[,_]\d{3})+|\d*\.?\d+) *(%|d|days?|lines?|)")


class Budget(NamedTuple):
    """How much code there is time to read, in days, in lines, or as a percentage of the code."""

    amount: float
    unit: Literal["days", "lines", "percent"]

    @staticmethod
    def read(written: str | int) -> "Budget":
        """Parses a budget such as "2d", "6000" or "20%", or raises an InputError."""
        found = _WRITTEN.fullmatch(str(written).strip().lower())
        amount = float(re.sub("[,_]", "", found[1])) if found else 0.0
        if found and found[2] == "%" and 0 < amount <= 100:
            return Budget(amount, "percent")
        if found and found[2].startswith("d") and amount:
            return Budget(amount, "days")
        if found and found[2][:1] in ("", "l") and amount and amount.is_integer():
            return Budget(amount, "lines")
        raise InputError(f"{written!r} is not a budget: give days (2d), lines of code (6000) or a percentage (20%)")

    def lines(self, whole: int) -> float:
        """Returns the budget in lines, for a tree with `whole` lines of code.

        100% has no limit, because the lines of a method inside another method are counted twice.
        """
        if self == (100, "percent"):
            return math.inf
        return math.floor(self.amount * {"days": LINES_PER_DAY, "lines": 1, "percent": whole / 100}[self.unit])


def fit_in_budget(sizes: Iterable[float], room: float) -> list[int]:
    """Fills `room` with rows from the top, and returns the positions of those taken.

    A row that does not fit in what is left is skipped, and later, smaller rows may still be taken.
    """
    taken = []
    for position, size in enumerate(sizes):
        if size <= room:
            room -= size
            taken.append(position)
    return taken
