import json

import pytest

from extractor.entities import Entity
from faultrank.rules.fingerprints import fingerprints
from faultrank.rules.methods.empty_catch import EmptyCatch
from faultrank.rules.rule import Finding
from tests.support import write_tree
from tests.support.commands import faulty_table, run

POOL = """class Pool {
    %s
    void put(int n) {
        %s
    }
    void put(long n) {
        %s
    }
}
"""
LOCK = "synchronized (this) { n++; }"
CATCH = "try { n--; } catch (RuntimeException e) { n = 0; }"


def results(folder, *command):
    """Each result's line and message, by its fingerprint."""
    run(*command, "-o", folder / "a.sarif")
    listed = json.loads((folder / "a.sarif").read_text())["runs"][0]["results"]
    found = {each["partialFingerprints"]["ruleAndEntity/v1"]: each for each in listed}
    assert len(found) == len(listed)
    return found


def test_a_finding_of_diff_keeps_its_fingerprint_when_other_code_changes(repo, tmp_path):
    other, third = LOCK.replace("this", "Pool.class"), LOCK.replace("this", "String.class")
    repo.commit("Start", {"Pool.java": POOL % ("void add(int n) { n++; }", "n = 1;", "n = 2;")})
    write_tree(repo.path, {"Pool.java": POOL % ("void add(int n) { n++; }", LOCK, other)})
    first = results(tmp_path, "diff", repo.path, "--since", "HEAD", "--jobs", 1)
    write_tree(repo.path, {"Pool.java": POOL % (f"void add(int n) {{ {third} }}\n\n\n", LOCK, other)})
    second = results(tmp_path, "diff", repo.path, "--since", "HEAD", "--jobs", 1)
    assert (len(first), len(second)) == (2, 3)
    for fingerprint, result in first.items():
        assert second[fingerprint]["message"] == result["message"]
        assert second[fingerprint]["locations"] != result["locations"]


@pytest.mark.parametrize("level", ["method", "class", "file", "module"])
def test_a_row_of_rank_keeps_its_fingerprint_when_its_rank_and_line_change(tmp_path, level):
    def lines(code):
        tree = write_tree(tmp_path / "tree", {"a/Pool.java": code, "b/B.java": "class B { int b() { return 1; } }"})
        found = results(tmp_path, "rank", tree, "--level", level, "--jobs", 1)
        places = {key: each["locations"][0]["physicalLocation"] for key, each in found.items()}
        return {key: (each["artifactLocation"]["uri"], each["region"]["startLine"]) for key, each in places.items()}

    first, second = lines(POOL % ("", CATCH, "")), lines("\n" * 10 + POOL % ("", "", CATCH))
    moved = 10 if level in ("method", "class") else 0
    assert second == {key: (file, line + moved * ("Pool" in file)) for key, (file, line) in first.items()}


def test_the_rows_of_a_table_get_different_fingerprints(tmp_path):
    assert len(results(tmp_path, "rank", faulty_table(tmp_path / "table.csv"), "--top", 30)) == 30


def test_equal_findings_in_one_method_are_told_apart_by_their_order_and_not_their_lines():
    def at(*lines):
        return fingerprints([Finding(EmptyCatch(), Entity("method", "A.java", "run"), line) for line in lines])

    assert len(set(at(3, 8))) == 2
    assert at(3, 8) == at(20, 31) == at(9, 5)[::-1]
