import numpy as np
import pandas as pd
import pytest

import faultrank
from faultrank.api.rank import ranking
from faultrank.output.listing import ranking_frame
from faultrank.report_data.gathering import file_details
from predictor.models.adapting import adapt_logistic, relative_values
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, load_model
from predictor.tables.table import measured_table
from tests.support.repos import java


def model_line(table):
    (line,) = [note for note in table.attrs["notes"] if note.startswith("Model:")]
    return line


def test_with_enough_history_it_learns_that_small_files_are_the_faulty_ones(troubled):
    result = ranking(troubled.path, jobs=1)
    files = ranking_frame(result)
    assert files["file"].head(12).str.startswith("core/").all()
    assert "fitted to this repository, where 12 of 40 files had fixes" in model_line(files)
    assert "probability of fixes within 12 months" in model_line(files)
    odds = 1.5 * files["score"] / (1 - files["score"])  # over the 18 months in which 12 files were fixed
    assert (odds / (1 + odds)).sum() == pytest.approx(12, abs=1.5)
    modules = result.tables["module"].set_index("module")["score"]
    assert modules.to_dict() == pytest.approx(files.groupby("module")["score"].sum().to_dict())
    assert len(file_details(result.snapshot, result.choice.log)["core/Core0.java"].fixes) == 9


def test_classes_are_ranked_too(troubled):
    classes = faultrank.rank(troubled.path, level="class", jobs=1)
    assert classes["class"].head(12).str.startswith("Core").all()
    assert "12 of 40 classes" in model_line(classes)


def test_a_short_history_gets_the_bundled_model_and_no_probabilities(repo):
    repo.commit("Start", {f"{name}.java": java(name, [0, 0]) for name in "ABC"})
    for number in range(1, 4):
        repo.commit("Fix it", {"B.java": java("B", [number, 0])})
    table = faultrank.rank(repo.path, jobs=1)
    assert table["file"][0] == "B.java"
    assert load_model("history").description in model_line(table)
    assert "not probabilities" in model_line(table)


def test_a_single_import_is_ranked_from_its_code(repo):
    repo.commit("Start", {"Small.java": java("Small", [0]), "Large.java": java("Large", range(30))})
    table = faultrank.rank(repo.path, jobs=1)
    assert list(table["file"]) == ["Large.java", "Small.java"]
    assert load_model("code").description in model_line(table)


@pytest.mark.parametrize("level", ["file", "class"])
def test_no_later_commit_changes_the_ranking_at_a_revision(troubled_copy, level):
    repo = troubled_copy
    rev, last_fix = repo.git("rev-parse", "HEAD", "HEAD~").split()
    before = faultrank.rank(repo.path, rev=rev, level=level, jobs=1)
    assert "fitted to this repository" in model_line(before)

    repo.git("switch", "-qc", "old", "HEAD~20")
    repo.commit("Fix on an old branch", {"ui/Ui2.java": java("Ui2", [99])}, day=repo.day - 300)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-Xtheirs", "-m", "Merge", "old")
    repo.commit("Fix with an early date", {"ui/Ui1.java": java("Ui1", [99])}, day=repo.day + 100)
    repo.git("mv", "core", "engine")
    later_settings = {
        ".git-blame-ignore-revs": f"{last_fix}\n",
        ".mailmap": "two <two@example.com> <one@example.com>\n",
        ".gitattributes": "ui/* linguist-generated -diff\n",
        "faultrank.toml": 'exclude = ["ui/Ui3.java"]\n',
    }
    repo.commit("Fix everything", later_settings | {"ui/Ui0.java": None}, day=repo.day + 900)

    after = faultrank.rank(repo.path, rev=rev, level=level, jobs=1, cache=False)
    pd.testing.assert_frame_equal(after, before, check_exact=True)
    assert after.attrs == before.attrs


def test_a_reviewed_list_replaces_the_fixes_found(troubled, tmp_path):
    listed = faultrank.faults(troubled.path)
    listed.loc[listed["file"] == "core/Core0.java", "type"] = "not a bug"
    listed = listed[listed["file"] != "core/Core1.java"].assign(commit=lambda rows: rows["commit"].str[:9])
    listed.loc[listed["file"] == "core/Core2.java", "file"] = "ui\\Ui0.java"
    listed.to_csv(tmp_path / "faults.csv", sep=";", index=False)
    result = ranking(troubled.path, faults=tmp_path / "faults.csv", jobs=1)
    assert "10 of 40 files had listed faults" in model_line(ranking_frame(result))
    assert {path for path, file in file_details(result.snapshot, result.choice.log).items() if file.fixes} == {
        "ui/Ui0.java",
        *(f"core/Core{i}.java" for i in range(3, 12)),
    }


def test_a_list_too_short_to_go_back_in_time_is_still_learned_from(troubled):
    listed = faultrank.faults(troubled.path, since="HEAD~4")
    assert ranking(troubled.path, faults=listed, jobs=1).model.training[0].faulty == listed["file"].nunique()


def test_adapting_moves_from_the_prior_to_plain_logistic_regression():
    from predictor.models.ridge import ridge_logistic

    chance = np.random.default_rng(0)
    table = measured_table(pd.DataFrame(chance.lognormal(3, size=(400, 2)), columns=["SLOC", "Commits"]), "made up")
    x = relative_values(table, ["SLOC", "Commits"])
    faulty = chance.random(400) < 1 / (1 + np.exp(1 - 2 * x[:, 1]))
    features = [Feature("SLOC"), Feature("Commits")]
    prior = Model(
        algorithm="logistic",
        level=None,
        training=[],
        scaling="relative",
        features=features,
        estimator=Linear(0, [1, 0]),
    )

    free, plain = (
        adapt_logistic(prior, table, faulty, spread=1e4).estimator,
        ridge_logistic(1e-9, tol=1e-9).fit(x, faulty),
    )
    assert [free.intercept, *free.weights] == pytest.approx([*plain.intercept_, *plain.coef_[0]], abs=1e-3)
    bound = adapt_logistic(prior, table, faulty, spread=1e-4).estimator
    assert bound.weights == pytest.approx([1, 0], abs=1e-3)
    assert bound.scores(x).sum() == pytest.approx(faulty.sum())
