"""Parses the dates that trackers and spreadsheets write. Times and zones are dropped, as labels span months."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from predictor.errors import DataError
from predictor.trackers.vocabulary import month_starts

_NUMBERED_MONTH = re.compile(r"(\d{1,2}) ?[月월]")
_TIME = re.compile(r"T?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|[+-]\d\d:?\d\d))?", re.IGNORECASE)
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")  # a spreadsheet's count of days
_SERIAL_ZERO = date(1899, 12, 30)


def read_days(cells: Iterable[str]) -> dict[str, date]:
    """Parses a column of dates, and returns the date of each cell that is not empty.

    The other cells decide whether 01/02/2026 is in January. Raises DataError if a date is unreadable or ambiguous.
    """
    possible = {cell: possible_days(cell) for cell in cells if cell}
    if unreadable := [cell for cell, days in possible.items() if not days]:
        raise DataError(f"{unreadable[0]!r} is not a known form of date")
    orders = set.intersection({"dmy", "mdy"}, *(set(days) for days in possible.values()))
    for cell, days in possible.items():
        if len({days[order] for order in orders or days}) > 1:
            raise DataError(f"{cell!r} is ambiguous: it may have its day or its month first")
    return {cell: days[min(orders or days)] for cell, days in possible.items()}


def possible_days(cell: str) -> dict[str, date]:
    """Returns the dates that `cell` can mean, under "dmy" if days come first and "mdy" if months do.

    A reading that gives no valid date is left out, so text that is no date gives {}.
    """
    if serial := _SERIAL.fullmatch(cell):
        return dict.fromkeys(("dmy", "mdy"), _SERIAL_ZERO + timedelta(int(serial[1])))
    text = _TIME.sub(" ", cell).lower()
    words = re.findall(r"[^\W\d_]+", text)
    # From the last, as a weekday comes first, and "mar" is Tuesday in several languages.
    named = [month for word in words[::-1] for size in (4, 3, 2) if (month := month_starts().get(word[:size]))]
    named += map(int, _NUMBERED_MONTH.findall(text))
    numbers = [int(digits) for digits in re.findall(r"\d{1,4}", _NUMBERED_MONTH.sub(" ", text))]
    if named and len(numbers) == 2:
        day, year = numbers if numbers[0] <= 31 and not re.search("[年년]", text) else reversed(numbers)
        candidates = dict.fromkeys(("dmy", "mdy"), (year, named[0], day))
    elif len(numbers) != 3:
        return {}
    elif numbers[0] > 31:
        candidates = dict.fromkeys(("dmy", "mdy"), (numbers[0], numbers[1], numbers[2]))
    else:
        first, second, year = numbers
        candidates = {"dmy": (year, second, first)}
        if "." not in text:  # no country writes dots with the month first
            candidates["mdy"] = (year, first, second)
    days = {}
    for order, (year, month, day) in candidates.items():
        with suppress(ValueError):
            days[order] = date(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)
    return days
