"""A commit counts for the innermost class around each line that it changed."""

import pytest

import faultrank


def history(repo, column="Commits"):
    return faultrank.metrics(repo.path, history=True, jobs=1).set_index("class")[column].to_dict()


def nested(name, word="count", value=0, head="class"):
    fields = "".join(f"int {word}Of{name}{number} = {value};\n" for number in range(4))
    return f"{head} {name} {{\n{fields}}}\n"


def outer(*classes):
    return {"A.java": f"class A {{\nint first;\n{''.join(classes)}int last;\n}}\n"}


def test_a_class_that_moves_within_its_file_keeps_its_commits(repo):
    repo.commit("Start", outer(nested("B"), nested("C")))
    repo.commit("Tune", outer(nested("B", value=1), nested("C")))
    repo.commit("Sort", outer(nested("C"), nested("B", value=1)))
    assert history(repo) == {"A": 1, "A.B": 2, "A.C": 1}


@pytest.mark.parametrize(("name", "commits"), [("B", 3), ("C", 1)])
def test_a_rewritten_class_keeps_its_commits_only_if_it_keeps_its_name(repo, name, commits):
    repo.commit("Start", outer(nested("B")))
    repo.commit("Tune", outer(nested("B", value=1)))
    repo.commit("Rewrite", outer(nested(name, "size", head="static class")))
    assert history(repo)[f"A.{name}"] == commits


def test_a_deleted_class_counts_for_the_class_around_the_gap(repo):
    repo.commit("Start", outer(nested("B"), nested("C")))
    repo.commit("Tune", outer(nested("B"), nested("C", value=1)))
    repo.commit("Delete", outer(nested("B")))
    assert history(repo) == {"A": 3, "A.B": 1}


def test_classes_count_lines_as_their_file_does(repo):
    repo.commit("Start", outer("// A comment.\n\n", nested("B")))
    assert history(repo, "LinesAdded") == {"A": 6, "A.B": 6}


def test_commits_whose_text_is_missing_count_for_the_outermost_class(repo, tmp_path):
    for value in range(3):
        repo.commit("Tune", outer(nested("B", value=value)))
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), str(tmp_path / "partial"))
    rows = faultrank.metrics(tmp_path / "partial", history=True, jobs=1)
    assert dict(zip(rows["class"], rows["Commits"], strict=True)) == {"A": 3, "A.B": 0}
