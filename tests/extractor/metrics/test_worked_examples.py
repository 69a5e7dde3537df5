"""Small trees with values worked out from the definitions. A line of expect.txt is: level, name, METRIC=VALUE..."""

import pytest

import faultrank
from extractor.metrics import CATALOGUE
from tests.support import FIXTURES

CASES = [FIXTURES / "worked", *sorted((FIXTURES / "cases").iterdir())]


def expectations(case):
    for level, name, *pairs in map(str.split, (case / "expect.txt").read_text().splitlines()):
        for metric, value in (pair.split("=") for pair in pairs):
            yield (level, name, metric), float(value)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    expected = dict(expectations(case))
    levels = {level for level, _, _ in expected}
    tables = {level: faultrank.metrics(case, level=level, all=True).set_index(level) for level in levels}
    assert {key: tables[key[0]].loc[key[1], key[2]] for key in expected} == pytest.approx(expected)


def test_every_metric_has_a_worked_example_that_is_not_zero():
    shown = {metric for case in CASES for (_, _, metric), value in expectations(case) if value}
    assert {name for name, metric in CATALOGUE.items() if not metric.needs_history} - shown == set()
