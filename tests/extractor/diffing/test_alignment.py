import random
from itertools import pairwise

import pytest

from extractor.diffing.alignment import align


@pytest.mark.parametrize("values", [1, 2, 256])
def test_two_edits_far_apart_in_a_table_leave_the_rest_matched(values):
    chance = random.Random(values)
    old = [chance.randrange(values) for _ in range(20_000)]
    new = [*old[:50], -1, *old[50:19_000], -2, *old[19_001:]]
    assert len(align(old, new)) >= len(old) - 2


def test_a_value_that_moves_in_a_table_of_zeros_changes_two_places():
    assert len(align([1, *[0] * 999], [*[0] * 999, 1])) >= 998


def test_matches_are_equal_items_in_order():
    chance = random.Random(0)
    for _ in range(200):
        old, new = ([chance.randrange(4) for _ in range(chance.randrange(120))] for _ in range(2))
        matches = align(old, new)
        assert all(old[a] == new[b] for a, b in matches)
        assert all(a < c and b < d for (a, b), (c, d) in pairwise(matches))
