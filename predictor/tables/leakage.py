"""Detects label leakage: a table whose history metrics already count the faults that would be its labels."""

from collections import defaultdict

import pandas as pd

from predictor.errors import DataError
from predictor.tables.joining import JoinedFaults
from predictor.tables.table import Table

_FAULTY_ROWS_TO_COMPARE = 10
_EQUAL_SHARE = 0.9
_FIXES_ON_THE_LAST_DAY = 3
_FIXES_ON_ANY_DAY = 5
_LEAD_OVER_OTHER_DAYS = 3


def refuse_leaked_faults(table: Table, joined: JoinedFaults, source: str) -> None:
    """Raises DataError if the table's history metrics already count the fixes of the faults to predict.

    A model of such a table would predict the fixes from themselves, and look almost perfect.
    """
    if has_leaked_faults(table, joined):
        raise DataError(
            f"{table.source} was measured after faults of {source} were fixed, so its history metrics leak the labels: "
            "use `faultrank dataset`, or measure with a --rev from before the faults, or without --history"
        )


def has_leaked_faults(table: Table, joined: JoinedFaults) -> bool:
    """Returns whether the table's history metrics seem to have been measured after these faults were fixed."""
    return _counts_the_same_fixes(table, joined) or _last_changes_are_the_fixes(table, joined)


def _counts_the_same_fixes(table: Table, joined: JoinedFaults) -> bool:
    faulty = joined.counts > 0
    if "Fixes" not in table.numbers or faulty.sum() < _FAULTY_ROWS_TO_COMPARE:
        return False
    return bool((table.numbers["Fixes"] == joined.counts)[faulty].mean() >= _EQUAL_SHARE)


def _last_changes_are_the_fixes(table: Table, joined: JoinedFaults) -> bool:
    """Returns whether the fixes seem to be the last changes that the table's `IdleDays` counts from.

    If a fix was a row's last change, its date plus `IdleDays` is the day of the measurement, so fixes of different
    dates all point to one day. For fixes that came after the measurement, the sums are scattered.
    """
    if "IdleDays" not in table.numbers:
        return False
    written = pd.Series([date for _, date in joined.dates], dtype=str)
    dates = pd.to_datetime(written, format="mixed", errors="coerce", utc=True)
    agreeing: dict[int, set[int]] = defaultdict(set)  # the days of the fixes, by the day that they point to
    for (row, _), date in zip(joined.dates, dates, strict=True):
        if pd.notna(date) and pd.notna(idle := table.numbers["IdleDays"][row]):
            for rounding in (0, 1):  # a list has no time of day
                agreeing[date.toordinal() + int(idle) + rounding].add(date.toordinal())
    if not agreeing:
        return False
    best = max(agreeing, key=lambda day: (len(agreeing[day]), day))
    if best >= max(agreeing) - 1:
        return len(agreeing[best]) >= _FIXES_ON_THE_LAST_DAY
    others = max(len(fixes) for day, fixes in agreeing.items() if abs(day - best) > 1)
    return len(agreeing[best]) >= max(_FIXES_ON_ANY_DAY, _LEAD_OVER_OTHER_DAYS * others)
