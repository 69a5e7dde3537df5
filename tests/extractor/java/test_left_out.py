"""Java files that are left out are still read, so the classes that use them get the right values."""

import pytest

import faultrank
from tests.support import write_tree

SOURCES = {
    "Base.java": "class Base extends Thread { java.io.File file() { return null; } }",
    "Middle.java": "class Middle extends Base {}",
    "Leaf.java": "class Leaf extends Middle { void f() { file().delete(); } }",
}


@pytest.mark.parametrize(("below", "exclude"), [("Leaf.java", []), ("", ["Base.java", "Middle.java"])])
def test_a_base_that_is_left_out_has_its_true_depth_and_methods(tmp_path, below, exclude):
    write_tree(tmp_path, SOURCES)
    rows = faultrank.metrics(tmp_path / below, exclude=exclude, jobs=1)
    assert rows[["class", "DIT", "ClassThread", "LibraryMethodCalls"]].to_numpy().tolist() == [["Leaf", 4, 1, 1]]
