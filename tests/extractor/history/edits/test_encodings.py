"""A file has the same history in every encoding and with any line ends."""

import pytest

import faultrank

FORMS = {
    "UTF-8": lambda text: text.encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "a stray CR": lambda text: text.replace("\n", "\r", 2).encode(),
    "a stray zero byte": lambda text: text.replace("note", "\0").encode(),
}


def source(limit):
    first = 'class A { // note\n  String name() {\n    return "café";\n  }\n}\n'
    return first + f"class B {{\n  int limit() {{\n    return {limit};\n  }}\n}}\n"


def values(repo, level):
    rows = faultrank.metrics(repo.path, level=level, history=True, jobs=1).set_index(level)
    return {name: row.tolist() for name, row in rows[["Commits", "Fixes"]].iterrows()}


@pytest.mark.parametrize("form", list(FORMS)[1:])
def test_every_form_has_the_history_of_its_text(repo, form):
    repo.commit("Start", {"A.java": FORMS[form](source(0)), ".gitattributes": "*.java binary\n"})
    repo.commit("Fix a crash", {"A.java": FORMS[form](source(1))})
    assert values(repo, "method") == {"name": [1, 0], "limit": [2, 1]}
    assert values(repo, "class") == {"A": [1, 0], "B": [2, 1]}


def test_converting_a_file_changes_no_code(repo):
    for number, form in enumerate(FORMS.values()):
        repo.commit(f"Fix crash {number}", {"A.java": form(source(min(number, 1)))})
    lines = [(change.added, change.deleted) for commit in repo.history().commits[1:] for change in commit.changes]
    assert lines == [(1, 1)] + [(0, 0)] * (len(FORMS) - 2)
    assert values(repo, "method") == {"name": [1, 0], "limit": [2, 1]}
