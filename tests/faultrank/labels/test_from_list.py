"""A list from `faults` that is passed back, as it was written or as a person has corrected it."""

import pytest

import faultrank
from extractor.snapshot.histories import locate_fixes
from extractor.snapshot.opening import with_history
from faultrank.api.options import snapshot_of
from faultrank.labels.from_list import from_list
from faultrank.labels.sources import fault_log, open_source
from predictor.targets import MANDELBUG
from tests.support import FIXTURES
from tests.support.repos import java


def faulty_classes(repo, faults):
    with snapshot_of(repo.path, {"jobs": 1}) as snapshot:
        snapshot = with_history(snapshot)
        log = fault_log(snapshot, open_source(None, faults))
        return sorted(entity.name or entity.file for entity in locate_fixes(snapshot, "class", log.real_faults))


def test_a_class_in_a_header_keeps_its_fault_to_itself(repo):
    def source(value):
        bodies = {"A::f": value, "B::g": 0, "h": value}
        return '#include "two.h"\n' + "".join(f"int {name}() {{ return {n}; }}\n" for name, n in bodies.items())

    repo.commit("Start", {"two.h": "struct A { int f(); };\nstruct B { int g(); };\n", "two.cc": source(0)})
    repo.commit("Fix f and h", {"two.cc": source(1)})
    faults = faultrank.faults(repo.path, level="class", jobs=1)
    assert faulty_classes(repo, faults) == ["A", "two.cc"]
    assert faulty_classes(repo, faults.replace({"class": {"A": "AddedLater"}})) == ["two.cc"]


def test_corrections_to_one_class_of_a_file_count(repo):
    for message, value in (("Start", 0), ("Fix two", 1)):
        repo.commit(message, {"A.java": java("A", [value]) + java("B", [value]) + java("C", [0])})
    faults = faultrank.faults(repo.path, level="class", jobs=1)
    assert faulty_classes(repo, faults) == ["A", "B"]
    assert faulty_classes(repo, faults.assign(type=["BOH", "NOC"])) == ["A"]
    assert faulty_classes(repo, faults.assign(**{"class": ["A", "old.name.C"]})) == ["A", "C"]


@pytest.mark.parametrize("rows", [6, 108], ids=["too few to go back", "enough"])
def test_an_empty_file_stands_for_all_that_the_commit_edited(troubled, rows):
    faults = faultrank.faults(troubled.path).head(rows)
    by_commit = faults.assign(file="").drop_duplicates("commit")
    rankings = [faultrank.rank(troubled.path, faults=each, jobs=1) for each in (faults, by_commit)]
    assert list(rankings[0]["score"]) == list(rankings[1]["score"])


def test_a_stored_list_of_version_1_joins_its_commits(repo, tmp_path):
    files = {"pool/Pool.java": "Pool", "billing/Bill.java": "Bill"}
    repo.commit("Start", {file: java(name, [0]) for file, name in files.items()})
    text = (FIXTURES / "stored/faults-v1.csv").read_text()
    for line, (file, name) in zip(text.splitlines()[1:], files.items(), strict=True):
        text = text.replace(line.split(",")[1], repo.commit("Change", {file: java(name, [1])}))
    (tmp_path / "faults.csv").write_text(text)
    faults = from_list(repo.history(), open_source(None, tmp_path / "faults.csv", MANDELBUG)).faults
    assert [(each.id, each.type, each.commits[0].changes[0].path) for each in faults] == [
        ("SHOP-12", "NAM", "pool/Pool.java"),
        ("SHOP-13", "ARB", "billing/Bill.java"),
    ]
