"""A fault list in Markdown is read by people, so it says where its faults come from."""

from faultrank.labels.log import UNCONFIRMED
from tests.support.commands import run
from tests.support.repos import java


def test_a_markdown_list_says_once_that_its_fixes_are_not_confirmed(repo, tmp_path):
    repo.commit("Start", {"A.java": java("A", [0])})
    for number in 1, 2:
        repo.commit(f"Fix crash {number}", {"A.java": java("A", [number])})
        run("faults", repo.path, "-o", tmp_path / "faults.md")
        text = (tmp_path / "faults.md").read_text()
        assert (text.count("Fix crash"), text.count(UNCONFIRMED)) == (number, 1)
        assert text.endswith(f"|\n\n{UNCONFIRMED}\n")
