"""Runs every example of every rule. They share one repository, so that it is measured only a few times."""

import re
from dataclasses import replace
from typing import NamedTuple

import pytest

import faultrank
from faultrank.planning import checks
from faultrank.review import reviewing
from faultrank.rules.catalogue import catalogue, rules_of_kind
from faultrank.rules.changes.base import ChangeRule
from faultrank.rules.encoding import decode_findings, encode_findings
from faultrank.rules.examples import MARKER, Example, source_of
from faultrank.rules.methods.base import MethodRule
from tests.support import write_tree
from tests.support.repos import Repo

TODAY = 1000  # the day of the last commit


class Case(NamedTuple):
    rule: type
    example: Example
    is_reported: bool
    folder: str

    def files(self, code, other, version):
        """The example in a package or namespace of its own, with its line numbers kept."""
        code = source_of(code)
        if self.example.language == "java":
            files = {f"{self.folder}/Pool.java": f"package {self.folder}; {code}"}
        else:
            opened = re.sub(r"(?m)^(?!#)", f"namespace {self.folder} {{ ", code, count=1)
            files = {f"{self.folder}/pool.cpp": opened + "}\n"}
        if other:
            name = other.rpartition("/")[2].removesuffix(".java")
            files[f"{self.folder}/{other}"] = f"package {self.folder}; class {name} {{ int version = {version}; }}\n"
        return files


CASES = [
    Case(rule, example, is_reported, f"{rule.name.replace('-', '_')}_{'yes' if is_reported else 'no'}{number}")
    for rule in catalogue().values()
    for is_reported, examples in ((True, rule.reported), (False, rule.safe))
    for number, example in enumerate(examples)
]


def example_repository(path):
    repo, first = Repo(path), {"test/FirstTest.java": "class FirstTest { }\n"}
    for case in CASES:
        if not case.example.history:
            first |= case.files(case.example.before or case.example.code, "", 0)
    repo.commit("Start", first, day=0)
    commits = [(case, commit) for case in CASES for commit in case.example.history]
    for version, (case, commit) in enumerate(sorted(commits, key=lambda each: -each[1].days_ago)):
        repo.commit(commit.subject, case.files(commit.code, commit.also_edits, version), day=TODAY - commit.days_ago)
    repo.commit("Today", {}, day=TODAY)
    for case in CASES:
        write_tree(path, case.files(case.example.code, case.example.also_edits, -1))
    return path


def part_in(change, folder):
    """The change to one example alone. Its methods count as risky, since that depends on the rest of the tree."""
    edits = [edit for edit in change.edits if edit.difference.entity.file.startswith(folder)]
    tests = frozenset(path for path in change.changed_tests if path.startswith(folder))
    return replace(change, edits=[edit._replace(is_risky=True) for edit in edits], changed_tests=tests)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """What each example's rule finds in it, from the methods and the change that the commands give to the rules."""
    path, methods, changes = example_repository(tmp_path_factory.mktemp("examples")), [], []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checks, "_first_findings", lambda method, _: methods.append(method) or [])
        patch.setattr(reviewing, "findings_in", lambda change: changes.append(change) or [])
        faultrank.plan(path, budget="100%", model="method", jobs=1)
        faultrank.diff(path, "HEAD", model="method", jobs=1)
    found = {}
    for case in CASES:
        folder = f"{case.folder}/"
        if issubclass(case.rule, MethodRule):
            subjects = [method for method in methods if method.entity.file.startswith(folder)]
        else:
            subjects = [each for each in [part_in(changes[0], folder)] if each.edits]
        assert subjects, f"{case.folder} was not measured"
        found[case.folder] = [finding for subject in subjects for finding in case.rule.match(subject)]
    return found


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.folder)
def test_an_example_is_reported_on_its_marked_line_or_not_at_all(findings, case):
    found = findings[case.folder]
    marked = [number for number, line in enumerate(source_of(case.example.code).splitlines(), 1) if MARKER in line]
    assert [finding.line for finding in found] == ((marked or [0]) if case.is_reported else [])
    for finding in found:
        # Messages are joined by semicolons in a table's cell, and each output adds its own full stop.
        assert finding.rule is case.rule and re.fullmatch(r"[^;\n]*[^;.\n]", finding.details.message())


@pytest.mark.parametrize("rule", [*rules_of_kind(MethodRule), *rules_of_kind(ChangeRule)], ids=lambda rule: rule.name)
def test_every_rule_with_a_matcher_has_both_kinds_of_example(rule):
    assert rule.reported and rule.safe


def test_findings_keep_their_typed_details_through_encoding(findings):
    everything = [finding for found in findings.values() for finding in found]
    assert any(finding.related for finding in everything)
    assert decode_findings(encode_findings(everything)) == everything
