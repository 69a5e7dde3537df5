"""Keeps an updated fault list free of gaps in time, which would look like periods without faults."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from extractor.history.commits import Commit, History
from faultrank.errors import input_errors
from faultrank.fault_lists.saved import read_saved


@input_errors()
def listed_days(path: Path, columns: list[str]) -> list[date]:
    """Returns the dates of the rows in the list at `path`, if there is one.

    It raises InputError if the list cannot be updated, so call it before the work starts.
    """
    saved = read_saved(path, columns)
    return [day for day in saved.days if day] if saved else []


def commits_in_gap(history: History, commits: Sequence[Commit], list_days: Sequence[date]) -> set[str]:
    """Returns the ids of the commits dated between a saved fault list's days and `commits`.

    The set is empty if the two ranges overlap.
    """
    if not (commits and list_days):
        return set()
    days = [commit.date for commit in commits]
    first, last = min(max(days), max(list_days)), max(min(days), min(list_days))
    in_gap = {commit.id for commit in history.commits if first < last and first <= commit.date <= last}
    return in_gap - {commit.id for commit in commits}
