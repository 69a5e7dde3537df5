import subprocess
from collections import Counter

import pandas as pd
import pytest

from tools.labels.fixed_lines import Hunk, earlier_line
from tools.scoring.caught_hazards import Outcome, check_fix
from tools.scoring.reading_order import Span, faults_found
from tools.training.method_samples import faults_per_method
from tools.workspace import Clone, Workspace

FIXED = pd.DataFrame({"fault": ["a", "a", "b"], "file": "A", "line": [2, 9, 5], "is_mandelbug": [True, True, False]})


def test_a_line_is_traced_back_through_edits():
    hunks = [Hunk(2, 0, 3, 2), Hunk(5, 1, 6, 0)]  # two lines added after line 2, and line 5 removed
    assert [earlier_line(hunks, line) for line in range(1, 8)] == [1, 2, None, None, 3, 4, 6]


@pytest.mark.parametrize(("budget", "found"), [(0.2, 0.5), (0.5, 1.5), (1, 2)])
def test_a_fault_is_split_among_its_lines_and_a_line_is_paid_for_once(budget, found):
    order = [Span("A", 1, 3), Span("A", 2, 3), Span("A")]
    assert faults_found(order, {"A": list(range(1, 11))}, FIXED, budget) == found


def test_a_fixed_line_belongs_to_the_innermost_method():
    methods = pd.DataFrame({"file": "A", "line": [1, 4], "end_line": [8, 6]})
    assert faults_per_method(methods, FIXED).to_dict("list") == {"any": [0.5, 1], "mandelbug": [0.5, 0]}


def test_a_missing_clone_is_named_with_its_source(tmp_path):
    workspace = Workspace(tmp_path, tmp_path, tmp_path, frozenset({"x"}))
    (message,) = workspace.missing([Clone("o/x", "1"), Clone("o/x", "2"), Clone("o/y")])
    assert "git clone https://github.com/o/x" in message


def test_a_finding_that_a_fix_removes_is_caught(tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for text in ("bad();\n// a comment\n", "good();\n"):
        (tmp_path / "A.java").write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "Edit"], check=True)

    def find(tree):
        return Counter({("A.java", "rule"): (tree / "A.java").read_text().count("bad")})

    assert check_fix(tmp_path, "HEAD", find) == Outcome(caught=True, rose=False, findings=1, lines=1)
