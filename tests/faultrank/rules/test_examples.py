"""Runs every example of every rule. They share one repository, so that it is measured only a few times."""

import re
from dataclasses import replace
from typing import NamedTuple

import pytest

import faultrank
from extractor.bodies.building import unit_sources
from extractor.discovery.tree import Settings
from extractor.running.run import Run
from extractor.snapshot import open_snapshot
from faultrank.planning import checks
from faultrank.review import reviewing
from faultrank.rules.catalogue import catalogue, rules_of_kind
from faultrank.rules.changes.base import ChangeRule
from faultrank.rules.encoding import decode_findings, encode_findings
from faultrank.rules.examples import MARKER, Example, source_of
from faultrank.rules.hazards.base import HazardRule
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


ALL_CASES = [
    Case(rule, example, is_reported, f"{rule.name.replace('-', '_')}_{'yes' if is_reported else 'no'}{number}")
    for rule in catalogue().values()
    for is_reported, examples in ((True, rule.reported), (False, rule.safe))
    for number, example in enumerate(examples)
]
HAZARD_CASES = [case for case in ALL_CASES if issubclass(case.rule, HazardRule)]
CASES = [case for case in ALL_CASES if not issubclass(case.rule, HazardRule)]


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


@pytest.fixture(scope="module")
def units(request, tmp_path_factory):
    """The units of the hazard rules' examples. Only those that `-k` selects are built, to save time."""
    path, selected = tmp_path_factory.mktemp("hazards"), {item.name.partition("[")[2] for item in request.session.items}
    for case in HAZARD_CASES:
        if f"{case.folder}]" in selected:
            write_tree(path, case.files(case.example.code, "", 0))
    with open_snapshot(path, None, Settings(all=True), Run(jobs=1)) as snapshot:
        assert [file.source.path for file in snapshot.system.files if file.facts.parse != "ok"] == []
        return [source.build() for source in unit_sources(snapshot.tree, snapshot.system, snapshot.run)]


@pytest.mark.parametrize("case", HAZARD_CASES, ids=lambda case: case.folder)
def test_a_hazard_is_reported_on_its_marked_line_or_not_at_all(units, case):
    own = [unit for unit in units if unit.files[0].startswith(f"{case.folder}/")]
    found = sorted((finding for unit in own for finding in case.rule.match(unit)), key=lambda finding: finding.line)
    check_example(case, found)
    assert decode_findings(encode_findings(found)) == found


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.folder)
def test_an_example_is_reported_on_its_marked_line_or_not_at_all(findings, case):
    check_example(case, findings[case.folder])


def check_example(case, found):
    marked = [number for number, line in enumerate(source_of(case.example.code).splitlines(), 1) if MARKER in line]
    assert [finding.line for finding in found] == ((marked or [0]) if case.is_reported else [])
    for finding in found:
        # Messages are joined by semicolons in a table's cell, and each output adds its own full stop.
        assert finding.rule is case.rule and re.fullmatch(r"[^;\n]*[^;.\n]", finding.details.message())


@pytest.mark.parametrize(
    "rule",
    [rule for kind in (HazardRule, MethodRule, ChangeRule) for rule in rules_of_kind(kind)],
    ids=lambda rule: rule.name,
)
def test_every_rule_with_a_matcher_has_both_kinds_of_example(rule):
    assert rule.reported and rule.safe


def test_findings_keep_their_typed_details_through_encoding(findings):
    everything = [finding for found in findings.values() for finding in found]
    assert any(finding.related for finding in everything)
    assert decode_findings(encode_findings(everything)) == everything
