from datetime import date

import numpy as np
import pytest

from predictor.evaluation.effort_aware import HOTSPOTS, LARGEST, PLAN, EffortSample, PlanBacktest

DAY = date(2020, 1, 1)
FIRST_ON_TOP, LAST_ON_TOP = -np.arange(100.0), np.arange(100.0)


def reading(lines, faults, plan, hotspots):
    orders = {PLAN: np.array(plan), HOTSPOTS: np.array(hotspots), LARGEST: np.array(lines, float)}
    return EffortSample(
        DAY, DAY, list(map(str, range(len(lines)))), np.array(lines, float), np.array(faults, float), orders
    )


def test_a_method_that_is_read_in_part_gives_that_part_of_its_faults():
    test = PlanBacktest([reading([10, 20, 70], [1, 2, 1], plan=[3, 2, 1], hotspots=[1, 1, 1])])
    assert test.share(PLAN) == pytest.approx((1 + 2 * 10 / 20) / 4)
    assert test.share(HOTSPOTS) == pytest.approx(0.2)  # all tied, so as good as chance
    assert test.share(LARGEST) == pytest.approx(20 / 70 / 4)


def test_a_date_weighs_as_much_as_its_faults():
    hit, missed = (reading([20, 80], faults, plan=[2, 1], hotspots=[2, 1]) for faults in ([9, 0], [0, 1]))
    assert PlanBacktest([hit, missed]).share(PLAN) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("faulty", "plan", "hotspots", "outcome"),
    [
        (20, FIRST_ON_TOP, LAST_ON_TOP, "beat size"),  # equal sizes find 20%, and hotspots nothing
        (20, FIRST_ON_TOP, FIRST_ON_TOP, "no better than hotspots"),
        (20, LAST_ON_TOP, FIRST_ON_TOP, "worse than hotspots"),
        (9, FIRST_ON_TOP, LAST_ON_TOP, "too few faults"),
    ],
)
def test_the_plan_is_judged_against_the_best_baseline(faulty, plan, hotspots, outcome):
    assert PlanBacktest([reading([10] * 100, np.arange(100) < faulty, plan, hotspots)]).outcome == outcome


def test_beating_hotspots_is_no_win_where_size_does_as_well():
    lines = [11] * 18 + [10] * 82  # the 18 largest are within a fifth of the lines
    test = PlanBacktest([reading(lines, np.arange(100) < 18, FIRST_ON_TOP, LAST_ON_TOP)])
    assert (test.share(PLAN), test.share(LARGEST), test.share(HOTSPOTS)) == (1, 1, 0)
    assert test.headline == "The plan was not shown to beat the best baseline (size) here"


def test_chance_is_the_baseline_where_every_order_does_worse():
    test = PlanBacktest([reading([9] * 20 + [10] * 80, np.arange(100) < 20, LAST_ON_TOP, LAST_ON_TOP)])
    assert test.outcome == "worse than chance"


@pytest.mark.parametrize(("copies", "outcome"), [(1, "too few faults"), (50, "no better than hotspots")])
def test_the_same_shares_are_too_few_faults_or_a_tie(copies, outcome):
    """Each order finds another half of the faults, so the lead's standard error is 1 / sqrt(faults)."""
    place = np.tile(np.arange(100), copies)
    faults = (place < 6) | (place >= 94)
    test = PlanBacktest([reading([10] * len(place), faults, -place, place)])
    assert test.outcome == outcome
    assert test.leads[HOTSPOTS].high == pytest.approx(1.96 / faults.sum() ** 0.5, rel=0.15)


def test_many_faults_in_one_file_are_too_few():
    assert PlanBacktest([reading([10] * 100, [30] + [0] * 99, FIRST_ON_TOP, LAST_ON_TOP)]).outcome == "too few faults"
