"""A fault in a free function is never lost in silence, although tables of classes have no row for it."""

import pandas as pd
import pytest

import faultrank
from faultrank.labels.log import UNCONFIRMED
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.joining import join
from predictor.tables.table import measured_table

FREE = "(free functions)"


@pytest.fixture
def start(repo):
    first = repo.commit(
        "Start", {"k.cpp": "struct K { int get() { return 1; } };\n", "a.cpp": "int f() { return 1; }\n"}
    )
    repo.commit("Fix the total", {"a.cpp": "int f() { return 2; }\n"})
    return first


def test_a_dataset_counts_the_faults_that_it_has_no_row_for(repo, start):
    table = faultrank.dataset(repo.path, rev=start, level="class", jobs=1)
    assert (list(table["class"]), list(table["faults"])) == (["K"], [0])
    assert any("only in free functions: 1, in a.cpp" in note for note in table.attrs["notes"])
    assert table.attrs["notes"].count(UNCONFIRMED) == 1


@pytest.mark.parametrize(("metric", "name"), [("SLOC", FREE), ("Fixes", f"a.cpp:{FREE}")])
def test_explain_knows_free_functions_as_a_class(repo, start, metric, name):
    assert faultrank.explain(metric, repo.path, class_name=name, jobs=1).attrs["value"] == 1


@pytest.mark.parametrize(("file", "counts"), [("a.cpp", [1, 1]), ("other.cpp", [1, 0])])
def test_a_listed_fault_joins_only_the_free_functions_of_its_own_file(file, counts):
    faults = read_fault_list(pd.DataFrame({"id": [1, 2], "file": ["k.cpp", "a.cpp"], "class": ["K", FREE]}))
    rows = pd.DataFrame({"file": ["k.cpp", file], "class": ["K", FREE], "SLOC": [1, 2]})
    joined = join(faults, measured_table(rows, "the tree"))
    assert list(joined.counts) == counts
    assert any("in free functions" in note for note in joined.notes) == (0 in counts)
