from collections import Counter
from datetime import date

import pandas as pd
import pytest
from typer.testing import CliRunner

import faultrank
from extractor.history.commits import Fault
from faultrank.api.rank import ranking
from faultrank.cli import app
from faultrank.labels.components import ModuleReports
from faultrank.output.wording import describe_constructs
from faultrank.report_data.gathering import file_details, mandelbug_ranking_for
from tests.support.repos import java


def notes(table):
    return "\n".join(table.attrs["notes"])


@pytest.fixture
def plain_tree(tmp_path):
    """No history, and two modules of the same code."""
    for module in ("billing", "catalog"):
        (tmp_path / "tree" / module).mkdir(parents=True)
        for name, methods in ((f"{module.title()}Big", 9), (f"{module.title()}Small", 2)):
            (tmp_path / "tree" / module / f"{name}.java").write_text(java(name, [0] * methods))
    return tmp_path / "tree"


@pytest.mark.parametrize("labels", ["issues", "faults", "history"])
def test_each_source_of_labels_teaches_where_the_mandelbugs_are(project, tmp_path, labels):
    export, given = project.export(tmp_path / "jira.csv"), {}
    if labels == "issues":
        given = {"issues": export}
    elif labels == "faults":
        given = {"faults": faultrank.faults(project.repo.path, issues=export)}
    table = faultrank.rank(project.repo.path, target="mandelbug", jobs=1, **given)
    bundled = faultrank.rank(project.repo.path, model="mandelbug", jobs=1)
    assert table.query("module == 'net'")["rank"].mean() < bundled.query("module == 'net'")["rank"].mean()
    assert table["module"][0] == "net"
    assert "12 of 36 files had" in notes(table)
    assert ("diffs" in notes(table)) == (labels == "history")


def test_with_an_export_only_its_reports_are_faults(project, tmp_path):
    export = tmp_path / "jira.csv"
    pd.read_csv(project.export(export)).query("`Component/s` == 'ui'").to_csv(export, index=False)
    assert "12 of 36 files had fixes" in notes(faultrank.rank(project.repo.path, issues=export, jobs=1))


def test_an_old_export_ends_the_labels_but_not_a_files_record_of_fixes(project, tmp_path):
    export = project.export(tmp_path / "jira.csv", until=date(2021, 6, 30))
    result = ranking(project.repo.path, issues=export, jobs=1)
    assert "the tracker's export up to 2021-05-31" in "\n".join(result.notes.labels)
    files = file_details(result.snapshot, result.choice.log)
    assert sum(len(file.fixes) for file in files.values()) == 3 * len(project.bugs)


def test_components_weigh_modules_with_no_history(plain_tree, tmp_path):
    export = tmp_path / "mantis.csv"
    rows = ["1,catalog,Deadlock on import", "2,catalog,Memory leak in search", "3,billing,Totals are rounded down"]
    export.write_text("\n".join(["Id,Category,Summary", *rows, "4,billing,Tax is doubled", "5,billing,Date is wrong"]))
    every, mandelbugs = (faultrank.rank(plain_tree, issues=export, target=t, jobs=1) for t in ("any", "mandelbug"))
    assert every["file"][0] == "billing/BillingBig.java"
    assert mandelbugs["file"][0] == "catalog/CatalogBig.java"
    assert mandelbugs["reasons"][0].startswith("2 Mandelbugs reported in its module")
    assert faultrank.rank(plain_tree, issues=export, level="module", jobs=1)["reasons"][0].startswith(
        "3 bugs reported;"
    )


@pytest.mark.parametrize(("share", "factors"), [(1, [9 / 3, 1 / 7]), (0.5, [11 / 5, 7 / 13])])
def test_the_weight_of_a_module_is_its_gamma_poisson_posterior(share, factors):
    placed = ModuleReports([Fault(str(n), (), "", "", "BOH", module="a") for n in range(8)], share)
    assert placed.counts() == Counter(a=8)
    weighed = placed.reweighted(pd.Series([1.0, 3.0]), pd.Series(["a", "b"]), until=None)
    assert (weighed / [1, 3]).tolist() == pytest.approx(factors)


def test_reports_after_the_revision_are_not_heard(project, tmp_path):
    export, rev = project.export(tmp_path / "jira.csv", prefix="OTHER"), project.repo.git("rev-parse", "HEAD~40")
    table = faultrank.rank(project.repo.path, issues=export, target="mandelbug", level="module", rev=rev, jobs=1)
    assert table["reasons"][0].startswith("10 Mandelbugs reported")


def test_scores_that_components_weighed_are_not_called_probabilities(project, tmp_path):
    told = notes(faultrank.rank(project.repo.path, issues=project.export(tmp_path / "j.csv", prefix="OTHER"), jobs=1))
    assert "fitted to this repository" in told and "is the probability" not in told


def test_an_export_that_joins_nothing_is_refused(project, tmp_path):
    export = project.export(tmp_path / "jira.csv", prefix="OTHER", component="Payments")
    with pytest.raises(faultrank.InputError, match=r"can be placed.*no module is called Payments"):
        faultrank.rank(project.repo.path, issues=export, jobs=1)


def test_options_that_cannot_go_together(project, tmp_path):
    export = project.export(tmp_path / "jira.csv")
    with pytest.raises(faultrank.InputError, match="not both"):
        faultrank.rank(project.repo.path, issues=export, faults=export)
    with pytest.raises(faultrank.InputError, match="needs a source tree"):
        faultrank.rank(export, issues=export)


def test_a_table_with_no_labels_is_ranked_as_its_tree(project):
    table = faultrank.rank(faultrank.metrics(project.repo.path, level="file", jobs=1), target="mandelbug")
    tree = faultrank.rank(project.repo.path, model="mandelbug-code", jobs=1)
    assert table["score"].tolist() == pytest.approx(tree["score"].tolist())


@pytest.mark.parametrize("level", ["class", "file", "module"])
def test_the_view_of_any_ranking_is_the_bundled_models(project, level):
    view = mandelbug_ranking_for(ranking(project.repo.path, level=level, jobs=1)).tables
    expected = faultrank.rank(project.repo.path, model="mandelbug", jobs=1)
    assert view["file"]["score"].tolist() == pytest.approx(expected["score"].tolist())
    assert (
        describe_constructs(view["module"].set_index("module").loc["net", "reasons"].constructs)[0]
        == "72 synchronized methods"
    )  # 12 * (5 + 1)


def test_the_command_takes_an_export(project, tmp_path):
    export = project.export(tmp_path / "jira.csv")
    arguments = ["rank", str(project.repo.path), "--issues", str(export), "--target", "mandelbug", "-o", "-"]
    done = CliRunner().invoke(app, [*arguments, "--jobs", "1"])
    assert "7 synchronized methods" in done.stdout.splitlines()[1]


def test_a_model_trained_on_mandelbugs_ranks_with_constructs(project, tmp_path):
    faults = faultrank.faults(project.repo.path, issues=project.export(tmp_path / "jira.csv"))
    table = faultrank.metrics(project.repo.path, level="file", jobs=1)
    faultrank.train(table, faults=faults, target="mandelbug", output=tmp_path / "model.json")
    first = faultrank.rank(project.repo.path, model=tmp_path / "model.json", jobs=1).iloc[0]
    assert first["module"] == "net"
    assert "synchronized methods" in first["reasons"]
