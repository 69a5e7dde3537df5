"""Each ranked row of a tree has its entity, and only the rows that are shown get reasons."""

import pytest

import faultrank
from faultrank.api.rank import open_ranking, ranking
from faultrank.ranking.explaining import with_reasons


@pytest.mark.parametrize("level", ["class", "method"])
def test_every_row_has_its_own_entity(unversioned, level):
    tables = ranking(unversioned, level=level, jobs=1).tables
    assert tables.keys() == {level, "file", "module"}
    for name, rows in tables.items():
        assert [each.name or each.file for each in rows["entity"]] == rows[name].tolist()
        assert {each.level for each in rows["entity"]} == {name}


def test_the_entity_is_not_written_but_a_users_column_of_that_name_is(unversioned):
    assert "entity" not in faultrank.rank(unversioned, jobs=1)
    table = faultrank.metrics(unversioned, level="file", jobs=1).assign(entity="mine")
    assert set(faultrank.rank(table)["entity"]) == {"mine"}


def test_reasons_are_built_only_for_the_rows_to_show(unversioned):
    with open_ranking(unversioned, level="method", jobs=1) as opened:
        assert not opened.result.explained
        explained = with_reasons(opened.result, top=2).explained
    assert {level: len(rows) for level, rows in explained.items()} == {"method": 2}
