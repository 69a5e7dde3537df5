import shutil

import pytest

from tests.support import FIXTURES
from tools.scoring.java_agreement import beside_javac


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK, 17 or later")
def test_the_demos_class_metrics_equal_those_from_javac():
    ours, reference = beside_javac(str(FIXTURES / "demo"), [])
    assert reference.shape == (16, 29)
    assert ours[reference.columns].to_dict("index") == reference.to_dict("index")
