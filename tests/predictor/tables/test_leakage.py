"""A table is refused if its history metrics count the faults that would label it, and only then."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

from predictor.errors import DataError
from predictor.tables.datasets import label_table
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.table import read_table


def labelled_at(day, seed, *, has_dates=True, listed_from=1000):
    """Files are changed for 2,000 days. The table is measured on `day`, and the list has the later fixes."""
    chance, rows, listed = random.Random(seed), [], []
    for file in (f"F{number}.java" for number in range(120)):
        changes = [(chance.uniform(0, 2000), chance.random() < 0.3) for _ in range(chance.randrange(6))]
        before = [(0, False), *(change for change in changes if change[0] <= day)]
        rows.append((file, chance.randrange(500), sum(is_fix for _, is_fix in before), day - max(before)[0]))
        fixed = [time for time, is_fix in changes if is_fix and time > listed_from]
        listed += [(f"{time}", file, str(date(2020, 1, 1) + timedelta(time))) for time in fixed]
    faults = pd.DataFrame(listed, columns=["id", "file", "date"]).drop(columns=[] if has_dates else "date")
    table = pd.DataFrame(rows, columns=["file", "SLOC", "Fixes", "IdleDays"])
    return label_table(read_table(table), read_fault_list(faults))


@pytest.mark.parametrize("seed", range(10))
def test_a_table_from_before_the_faults_is_labelled(seed):
    assert "Fixes" in labelled_at(1000, seed).metrics


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("day", "options"), [(2000, {}), (1600, {}), (2000, {"has_dates": False, "listed_from": 0})])
def test_a_table_from_after_all_or_some_of_the_faults_is_refused(day, options, seed):
    with pytest.raises(DataError, match="history metrics leak the labels"):
        labelled_at(day, seed, **options)
