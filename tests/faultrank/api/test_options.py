"""The Python API's options for reading a tree are never silently misread."""

import pytest

import faultrank
from tests.support import write_tree


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path, {"a/Order.java": "class Order { }", "old/Cart.java": "class Cart { }"})


@pytest.mark.parametrize(("exclude", "left"), [("*Cart.java", 1), (["old/"], 1), (None, 2)])
def test_a_list_may_be_one_item_or_none(tree, exclude, left):
    assert list(faultrank.metrics(tree, exclude=exclude)["class"]) == ["Order", "Cart"][:left]


@pytest.mark.parametrize(
    ("options", "message"), [({"excludes": ["old/"]}, "no option excludes"), ({"modules": 0}, "1 or more")]
)
def test_a_mistake_is_refused(tree, options, message):
    with pytest.raises(faultrank.InputError, match=message):
        faultrank.metrics(tree, **options)
