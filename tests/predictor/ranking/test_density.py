import numpy as np
import pytest

from predictor.ranking.density import METHOD_OVERHEAD, risk_per_line


def test_a_method_costs_its_lines_and_a_fixed_overhead():
    assert risk_per_line([3, 1], [25, 15]) == pytest.approx([3 / (25 + METHOD_OVERHEAD), 1 / (15 + METHOD_OVERHEAD)])


def test_a_file_costs_its_lines_and_those_of_the_median_file():
    assert risk_per_line([1, 1, 1, 1], [50, 100, 300, 0], "file") == pytest.approx([1 / 150, 1 / 200, 1 / 400, 0])


@pytest.mark.parametrize("level", ["method", "class", "file", "module"])
@pytest.mark.parametrize("seed", range(5))
def test_a_tiny_row_never_leads_whatever_its_score(level, seed):
    chance = np.random.default_rng(seed)
    lines, scores = np.append(chance.integers(10, 900, 30), [1, 3]), np.append(chance.random(30), [50, 50])
    assert lines[risk_per_line(scores, lines, level).argmax()] >= 10
