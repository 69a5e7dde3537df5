"""`rank --model M --faults F` gives a ROC area only if it is a fair test of the model."""

import numpy as np
import pandas as pd
import pytest

import faultrank

FILES = [f"F{number}.java" for number in range(40)]
TABLE = pd.DataFrame({"file": FILES, "SLOC": range(10, 50), "RecentFixes": [1, 0] * 20, "Fixes": [1, 0] * 20})


def notes(source, model, faults, **options):
    return " ".join(faultrank.rank(source, model=model, faults=faults, **options).attrs["notes"])


def listing(files):
    return pd.DataFrame({"file": files, "faults": 1})


@pytest.fixture
def model(tmp_path):
    """Fitted to a table in which the first 15 files are faulty."""
    path = tmp_path / "model.json"
    faultrank.train(TABLE.drop(columns="Fixes"), faults=listing(FILES[:15]), output=path)
    return path


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (FILES[::2], "may already count the known faults"),
        (FILES[:15], "was fitted to these faults"),
        (FILES[:3], "Too few faults to tell"),
        (FILES[:37], "Too few clean files to tell"),
        (FILES[:12], "1.000 for size alone, smallest first."),
        (FILES[-12:], "1.000 for size alone."),
    ],
)
def test_a_table(model, files, expected):
    assert expected in notes(TABLE, model, listing(files))


def test_a_missing_size_does_not_weaken_the_baseline(model):
    table = TABLE.assign(SLOC=[*range(10, 49), np.nan])
    assert "1.000 for size alone." in notes(table, model, listing(FILES[-12:]))


def test_a_tree_whose_history_has_the_listed_fixes(troubled):
    faults = faultrank.faults(troubled.path)
    for columns in (list(faults.columns), ["id", "file", "date"], ["file"]):
        assert "may already count" in notes(troubled.path, "history", faults[columns])
    assert "may already count" not in notes(troubled.path, "code", faults)
    assert "may already count" not in notes(troubled.path, "history", faults[["id", "file"]].assign(date="2099-01-01"))
    assert "may already count" not in notes(troubled.path, "history", faults[["file"]], rev="HEAD~1")
