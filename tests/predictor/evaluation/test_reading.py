from datetime import date

import numpy as np
import pytest

from predictor.evaluation.reading import HOTSPOTS, LARGEST, PLAN, PlanTest, Reading

DAY = date(2020, 1, 1)
FIRST_ON_TOP, LAST_ON_TOP = -np.arange(100.0), np.arange(100.0)


def reading(lines, faults, plan, hotspots):
    orders = {PLAN: np.array(plan), HOTSPOTS: np.array(hotspots), LARGEST: np.array(lines, float)}
    return Reading(DAY, DAY, list(map(str, range(len(lines)))), np.array(lines, float), np.array(faults, float), orders)


def test_a_method_that_is_read_in_part_gives_that_part_of_its_faults():
    test = PlanTest([reading([10, 20, 70], [1, 2, 1], plan=[3, 2, 1], hotspots=[1, 1, 1])])
    assert test.share(PLAN) == pytest.approx((1 + 2 * 10 / 20) / 4)
    assert test.share(HOTSPOTS) == pytest.approx(0.2)  # all tied, so as good as chance
    assert test.share(LARGEST) == pytest.approx(20 / 70 / 4)


def test_a_date_weighs_as_much_as_its_faults():
    hit, missed = (reading([20, 80], faults, plan=[2, 1], hotspots=[2, 1]) for faults in ([9, 0], [0, 1]))
    assert PlanTest([hit, missed]).share(PLAN) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("faulty", "plan", "hotspots", "outcome"),
    [
        (20, FIRST_ON_TOP, LAST_ON_TOP, "beat hotspots"),
        (20, FIRST_ON_TOP, FIRST_ON_TOP, "no better than hotspots"),
        (20, LAST_ON_TOP, LAST_ON_TOP, "no better than chance"),
        (4, FIRST_ON_TOP, LAST_ON_TOP, "too few faults"),
    ],
)
def test_the_outcome_says_when_the_plan_did_no_better(faulty, plan, hotspots, outcome):
    assert PlanTest([reading([10] * 100, np.arange(100) < faulty, plan, hotspots)]).outcome == outcome
