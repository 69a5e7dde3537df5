"""What a model may use the known faults for, and that only `faultrank.labels` knows their source."""

import re

import pandas as pd
import pytest

import faultrank
from extractor.snapshot.opening import with_history
from faultrank.api.options import snapshot_of
from faultrank.labels.model_labels import labels_for_model
from faultrank.labels.sources import fault_log, open_source
from tests.support import ROOT
from tests.support.repos import Repo, java


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("labels") / "repo")
    repo.commit("Start", {"A.java": java("A", [0])})
    repo.commit("Fix a crash", {"A.java": java("A", [1])})
    lists = {
        "messages": None,
        "reviewed": faultrank.faults(repo.path, jobs=1),
        "names": pd.DataFrame({"file": ["A.java"], "faults": [3]}),
    }
    with snapshot_of(repo.path, {"jobs": 1}) as snapshot:
        snapshot = with_history(snapshot)
        yield snapshot, {name: fault_log(snapshot, open_source(None, each)) for name, each in lists.items()}


@pytest.mark.parametrize(
    ("source", "level", "is_model_given", "uses", "counts_confirmed_fixes"),
    [
        ("messages", "file", False, {"fit_on_past"}, False),
        ("messages", "file", True, set(), False),
        ("reviewed", "file", False, {"fit_on_past", "fit_on_today"}, True),
        ("reviewed", "method", False, {"fit_on_past"}, True),
        ("reviewed", "file", True, {"held_out"}, False),
        ("names", "file", False, {"fit_on_today"}, True),
        ("names", "method", False, {"fit_on_past", "notes"}, False),
        ("names", "file", True, {"held_out"}, False),
    ],
)
def test_faults_fit_a_model_or_test_it_but_never_both(
    logs, source, level, is_model_given, uses, counts_confirmed_fixes
):
    snapshot, by_source = logs
    labels = labels_for_model(snapshot, by_source[source], level, is_model_given=is_model_given)
    assert {name for name in ("fit_on_past", "fit_on_today", "held_out", "notes") if getattr(labels, name)} == uses
    assert labels.log.is_confirmed == counts_confirmed_fixes


def test_no_other_package_reads_the_source_of_a_fault_log():
    source_field = re.compile(r"log\.(export|component_reports|fault_list|replaces_list)\b")
    files = [path for path in (ROOT / "faultrank").rglob("*.py") if path.parent.name != "labels"]
    assert files
    assert [path.name for path in files if source_field.search(path.read_text(encoding="utf-8"))] == []
