import importlib
import json
import re
import subprocess
import sys

import pytest

import faultrank
from extractor.metrics.reference import reference_table
from faultrank.rules import changes, methods
from faultrank.rules.catalogue import catalogue, rules_of_kind
from faultrank.rules.changes.base import ChangeRule
from tests.support import ROOT, write_tree
from tests.support.commands import run
from tests.support.repos import java
from tools.generate.rule_reference import PAGE, reference_page

NEW_RULE = """
from extractor.places import Place
from faultrank.rules.changes.base import ChangeRule
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import MethodRule
from faultrank.rules.rule import Finding


class Odd%(kind)s(%(kind)s, frozen=True):
    "Odd code is hard to follow."

    name = "%(name)s"
    title = "The code is odd"
    severity = "warning"
    oddness: int

    @classmethod
    def match(cls, subject):
        yield Finding(cls(7), %(entity)s, 2, (Place("B.java", 2, "its twin"),))

    def message(self):
        return f"its oddness is {self.oddness}"

    reported = (Example("java", "class VeryOdd { }"),)
"""
WORDS = "its oddness is 7 (its twin at B.java:2)"


@pytest.fixture
def add_rule(tmp_path, monkeypatch):
    """Adds one file to a folder of rules, and edits nothing else."""
    modules = []

    def add(package, **fields):
        folder = write_tree(tmp_path / package.__name__, {"odd.py": NEW_RULE % fields})
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
        modules.append(f"{package.__name__}.odd")
        importlib.invalidate_caches()
        catalogue.cache_clear()

    yield add
    for name in modules:
        sys.modules.pop(name, None)
    catalogue.cache_clear()


def written(folder, name, *command):
    run(*command, "-o", folder / name)
    return (folder / name).read_text(encoding="utf-8")


def page_text(folder, *command):
    """The data of a report, which is gzipped inside the page."""
    import base64
    import gzip

    run(*command, "--report", folder / "page.html")
    packed = re.findall(r"H4sI[\w+/=]+", (folder / "page.html").read_text(encoding="utf-8"))
    return "".join(gzip.decompress(base64.b64decode(each)).decode() for each in packed)


def test_a_new_rule_on_changes_is_one_file_and_shows_in_every_output(add_rule, repo, tmp_path):
    add_rule(changes, kind="ChangeRule", name="odd-edit", entity="subject.edits[0].difference.entity")
    repo.commit("Start", {"A.java": java("A", [1, 2]), "B.java": java("B", [1])})
    write_tree(repo.path, {"A.java": java("A", [3, 2])})
    command = "diff", repo.path, "--since", "HEAD", "--jobs", 1
    assert WORDS in run(*command).stdout
    assert WORDS in page_text(tmp_path, *command)
    for name in ("a.csv", "a.json", "a.md"):
        assert WORDS in written(tmp_path, name, *command).replace("`", "")
    (sarif,) = json.loads(written(tmp_path, "a.sarif", *command))["runs"]
    (result,) = sarif["results"]
    assert (result["ruleId"], result["level"], result["message"]["text"]) == ("odd-edit", "warning", f"A.a0: {WORDS}.")
    assert result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "B.java"
    assert sarif["tool"]["driver"]["rules"][result["ruleIndex"]]["help"]["text"] == "Odd code is hard to follow."
    for page in (reference_page(), run("explain", "odd-edit").stdout):
        assert "Odd code is hard to follow." in page and "class VeryOdd { }" in page


def test_a_new_rule_on_methods_is_one_file_and_shows_in_every_output(add_rule, tmp_path):
    add_rule(methods, kind="MethodRule", name="odd-method", entity="subject.entity")
    command = "plan", write_tree(tmp_path / "tree", {"A.java": java("A", [1, 2])}), "--jobs", 1
    assert f"line 2: {WORDS}" in run(*command).stdout
    assert WORDS in page_text(tmp_path, *command)
    for name in ("a.csv", "a.json", "a.md"):
        assert WORDS in written(tmp_path, name, *command).replace("`", "")
    assert "### odd-method" in reference_page() and "odd-method" in run("explain").stdout


def test_two_rules_cannot_share_a_name(add_rule):
    add_rule(methods, kind="MethodRule", name="fixed-before", entity="subject.entity")
    with pytest.raises(TypeError, match="two rules have the name fixed-before"):
        catalogue()


def test_the_released_sarif_ids_of_diff_stay():
    released = "file-left-out construct-removed construct-added fixed-before complexity-rose no-test-changed"
    assert {rule.name for rule in rules_of_kind(ChangeRule)} >= set(released.split())


def test_the_manual_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference_page(), "run: python -m tools.generate.rule_reference"


def test_no_rule_hides_a_metric_from_explain():
    metrics = reference_table()
    assert not {*metrics["metric"].str.lower(), *metrics["label"].str.lower()} & catalogue().keys()


def test_explain_suggests_a_rule_and_refuses_a_tree_for_one():
    with pytest.raises(faultrank.InputError, match="did you mean fixed-before"):
        faultrank.explain("fixed-befor")
    with pytest.raises(faultrank.InputError, match="is a rule, not a metric"):
        faultrank.explain("fixed-before", ".", class_name="A")


def test_loading_every_rule_does_not_load_pandas():
    program = "import sys, faultrank.rules.catalogue as c; c.catalogue(); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=False).returncode == 0
