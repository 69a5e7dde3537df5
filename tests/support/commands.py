"""Running commands, and the inputs that the tests of their output share."""

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from faultrank.cli import app
from tests.support import write_tree
from tests.support.repos import java

HUB = "net/Hub.java"
HUB_SOURCE = """class Hub {
    synchronized int plain() { return new Core0().core00(); }

    synchronized int tangled(int n) {
        for (int i = 0; i < n; i++) {
            if (i > 1) { n -= new Core1().core10() + new Core1().core11(); }
        }
        return n;
    }
}
"""

ODD_NAMES = [
    "<img src=x onerror=alert(1)>.java",
    "</script><!--.java",
    "=1+1.java",
    "@octocat #1 [a](b) :tada:.java",
    "a|b`c\\|*d*.java",
    "esc\x1b[31m\nline.java",
    "{0} 100% é?.java",
]


def run(*arguments, **variables):
    result = CliRunner().invoke(app, list(map(str, arguments)), env=variables, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def odd_tree(folder):
    return write_tree(folder, {name: java(f"C{at}", range(at + 1)) for at, name in enumerate(ODD_NAMES)})


def faulty_table(path, metric="coupling"):
    """Faults follow the metric far more than size."""
    random = np.random.default_rng(0)
    values, size = random.poisson(5, 400), random.integers(20, 400, 400)
    bugs = random.poisson(np.exp(0.5 * values - 3.5))
    names = [f"p{at % 4}.C{at}" for at in range(400)]
    pd.DataFrame({"class": names, "SLOC": size, metric: values, "bugs": bugs}).to_csv(path, index=False)
    return path
