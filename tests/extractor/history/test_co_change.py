"""Which files change together does not depend on how far back the changed lines were counted."""

import math

import pytest

from extractor.history.co_change import co_change_graph, companions_of
from extractor.history.entity_history import HORIZON_YEARS
from extractor.history.log.reading import read_history
from extractor.running.run import Run
from tests.support.repos import Repo, java


@pytest.mark.parametrize("years", [HORIZON_YEARS, math.inf])
def test_only_the_commits_of_the_last_five_years_link_two_files(tmp_path, years):
    repo = Repo(tmp_path)
    for names, day in (("AB", -2400), ("CD", 0)):
        for value in range(9):
            repo.commit("Edit", {f"{name}.java": java(name, [value]) for name in names}, day=day + value)
    history, paths = read_history(tmp_path, None, Run(jobs=1), years), [f"{name}.java" for name in "ABCD"]
    assert list(co_change_graph(history, paths).edges.data("weight")) == [("C.java", "D.java", 8)]
    assert {each.path for each in companions_of(history, paths)} == {"C.java", "D.java"}
