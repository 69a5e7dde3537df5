"""Training, model files, and ranking a table with one."""

import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from typer.testing import CliRunner

import faultrank
from faultrank.cli import app
from faultrank.output.reasons import describe_reason
from faultrank.reasons.reason import Reason
from faultrank.reasons.selection import one_per_theme
from predictor.evaluation.accuracy import roc_area
from predictor.models.algorithms import ALGORITHMS, REGRESSORS, preprocessing_pipeline
from predictor.models.model import load_model
from predictor.models.scoring import Contribution, score
from predictor.tables.datasets import label_table
from predictor.tables.table import read_table
from predictor.training import NAMES, fit
from tests.support import FIXTURES, write_tree

STORED = FIXTURES / "stored"
CLASSES = pd.DataFrame(
    {
        "module": ["core", "core", "core", "net", "net"],
        "file": ["core/Pool.java", "core/Pool.java", "core/Id.java", "net/Server.java", "net/Broken.java"],
        "class": ["Pool", "Pool.Entry", "Id", "Server", None],
        "parse": ["ok", "ok", "ok", "ok", "failed"],
        "SLOC": [900, 40, 10, 300, 2000],
        "CBO": [30, 4, 1, 12, None],
        "ACMIC": [0, 0, 0, 2, None],
    }
)


def release(seed, rows=320):
    random = np.random.default_rng(seed)
    size, coupling = np.ceil(random.lognormal(4, 1, rows)), random.poisson(4, rows)
    faults = random.poisson(size**0.5 * 1.5**coupling / 120)
    names = [f"src/Secret{number}.java" for number in range(rows)]
    return pd.DataFrame(
        {"file": names, "SLOC": size, "CBO": coupling, "Noise": random.normal(size=rows), "bugs": faults}
    )


@pytest.mark.parametrize("algorithm", NAMES)
def test_every_algorithm_ranks_the_next_release_from_its_file(tmp_path, algorithm):
    path, later = tmp_path / "model.json", release(2)
    faultrank.train(release(1), output=path, algorithm=algorithm)
    ranking = faultrank.rank(later.drop(columns="bugs"), model=path)
    assert roc_area(later.set_index("file")["bugs"][ranking["file"]], ranking["score"]) > 0.6
    assert ranking["score"].is_monotonic_decreasing and ranking["score"].min() >= 0
    assert ranking["reasons"].str.len().min() > 0
    assert "lines of code" in ranking["reasons"][0] or "classes coupled to it" in ranking["reasons"][0]
    assert "Secret" not in path.read_text()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_stored_parameters_predict_what_the_learner_does(algorithm):
    data, later = label_table(read_table(release(1))), read_table(release(2))
    prepared = preprocessing_pipeline().fit(data.metrics.to_numpy())
    seen, unseen = (prepared.transform(each[data.varying].to_numpy()) for each in (data.metrics, later.numbers))
    learner = ALGORITHMS[algorithm].make(*seen.shape).fit(seen, data.faults if algorithm in REGRESSORS else data.faulty)
    if algorithm in ("linear-regression", "svr"):
        expected = np.log1p(np.exp(10 * learner.predict(unseen))) / 10
    elif algorithm in REGRESSORS:
        expected = learner.predict(unseen)
    elif algorithm == "svm":
        expected = expit(learner.decision_function(unseen))
    else:
        expected = learner.predict_proba(unseen)[:, 1]
        expected = expit(logit(expected) / 3) if "bayes" in algorithm else expected
    assert list(score(fit([data], algorithm), later).scores) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("linear", expit(-1 + 0.5 * (math.log(100) - 4) / 2 + 0.25 * math.log(4))),
        ("counts", math.exp(-1 + 0.5 * (math.log(100) - 4) / 2 + 0.25 * math.log(4))),
        ("raw-counts", math.log1p(math.exp(10 * (-1 + 0.002 * 99 + 0.25 * 3))) / 10),
        ("forest", (0.75 + 0.125) / 2),
        ("naive-bayes", expit((-1 + (99**2 - 1) / 2e4 + (3**2 - 1) / 2) / 2)),
        ("bayes-network", expit((-1 + 0.5 + 2) / 2)),
    ],
)
def test_model_files_of_format_1_keep_their_scores(kind, expected):
    table = read_table(pd.DataFrame({"SLOC": [99], "CBO": [3]}))
    assert score(load_model(STORED / f"model-1-{kind}.json"), table).scores[0] == pytest.approx(expected)


def test_an_older_file_is_not_bounded_and_the_summary_says_so():
    path, table = STORED / "model-1-counts.json", pd.DataFrame({"SLOC": [99], "CBO": [9999]})
    expected = math.exp(-1 + 0.5 * (math.log(100) - 4) / 2 + 0.25 * math.log(10000))
    ranking = faultrank.rank(table, model=path)
    assert ranking["score"][0] == pytest.approx(expected)
    assert any("no limit on extreme values" in note for note in ranking.attrs["notes"])


def test_scoring_imports_no_learning_library(tmp_path):
    CLASSES.to_csv(tmp_path / "table.csv", index=False)
    code = "import sys, faultrank; faultrank.rank(sys.argv[1]); print({'sklearn', 'statsmodels'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "table.csv"], text=True) == "set()\n"


def test_the_command_pools_tables_and_records_them(tmp_path):
    first, second, path = tmp_path / "v1.csv", tmp_path / "v2.csv", tmp_path / "model.json"
    release(1).assign(role="production", parse="ok").to_csv(first, index=False)
    release(2, 100).drop(columns="Noise").assign(role="test", parse="ok").rename(columns={"CBO": "cbo"}).to_csv(second)
    result = CliRunner().invoke(app, ["train", str(first), str(second), "-o", str(path)], catch_exceptions=False)
    model = json.loads(path.read_text())
    assert [feature["name"] for feature in model["features"]] == ["SLOC", "CBO"]
    assert [(each["name"], each["rows"]) for each in model["training"]] == [("v1.csv", 320), ("v2.csv", 100)]
    assert (model["version"], model["level"], model["probability"]) == (1, "file", False)
    assert model["definitions_version"] >= 1
    assert "some tables lack: Noise" in result.stderr


def test_a_relative_model_goes_by_standing_within_the_table():
    model = fit([label_table(read_table(release(1)))], features=["SLOC", "CBO"], relative=True)
    later = release(2)
    larger = later.assign(SLOC=(later["SLOC"] + 1) * 50 - 1)
    assert list(score(model, read_table(larger)).scores) == pytest.approx(list(score(model, read_table(later)).scores))
    assert not model.probability


def test_more_metrics_than_rows_and_separation_still_rank():
    table = pd.DataFrame(np.random.default_rng(0).poisson(5, (8, 30))).add_prefix("M")
    ranking = faultrank.rank(table.assign(name=list("abcdefgh"), loc=range(1, 9), bugs=[0] * 6 + [1] * 2))
    assert set(ranking["name"][:2]) == {"g", "h"}


def test_scores_add_up_from_classes_to_files_to_modules():
    classes, files, modules = (faultrank.rank(CLASSES, level=level) for level in ("class", "file", "module"))
    assert list(classes.columns) == ["rank", "module", "file", "class", "parse", "score", "SLOC", "reasons"]
    assert files.set_index("file")["score"].to_dict() == pytest.approx(classes.groupby("file")["score"].sum().to_dict())
    by_module = files.groupby("module")["score"].sum().to_dict()
    assert modules.set_index("module")["score"].to_dict() == pytest.approx(by_module)
    assert files["reasons"][0].startswith(
        "2 classes, of which the riskiest is Pool: 30 classes coupled to it (top 25%)"
    )


def test_a_failed_file_is_scored_from_its_size_and_marked():
    sizes = np.arange(10, 1010, 10)
    parsed = pd.DataFrame({"class": [f"C{size}" for size in sizes], "SLOC": sizes, "CBO": sizes // 50, "ACMIC": 0})
    failed = pd.DataFrame({"class": ["Large", "Small"], "SLOC": [900, 50], "parse": "failed"})
    ranking = faultrank.rank(pd.concat([parsed.assign(parse="ok"), failed])).set_index("class")
    assert ranking.loc["Large", "rank"] < 20 and ranking.loc["Small", "rank"] > 80
    assert ranking.loc["Large", "reasons"].startswith("could not be parsed")


def test_a_table_with_only_size_is_ranked_by_size():
    ranking = faultrank.rank(pd.DataFrame({"module": ["a", "b", "c"], "LOC": [20, 900, 50]}))
    assert list(ranking["module"]) == ["b", "c", "a"]
    assert any(note.startswith("Model: size alone") for note in ranking.attrs["notes"])
    with pytest.raises(faultrank.InputError, match="no bundled model fits"):
        faultrank.rank(pd.DataFrame({"module": ["a", "b"], "Age": [1, 2]}))


def test_density_is_risk_per_line():
    risk, density = (faultrank.rank(CLASSES[:4], order=order).set_index("class") for order in ("risk", "density"))
    assert density["score"].to_dict() == pytest.approx(
        (risk["score"] / (risk["SLOC"] + risk["SLOC"].median())).to_dict()
    )
    assert risk.index[0] == "Pool" != density.index[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "not a valid model"),
        (lambda text: "{}", "not a faultrank model"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade faultrank"),
        (lambda text: text.replace('"left": [1,', '"left": [0,'), "damaged"),
        (lambda text: text.replace('"CBO"', '"Churn"'), "needs Churn, which .* lacks"),
        (lambda text: text.replace('"class"', '"file"'), "scores files, but .* has classes"),
    ],
)
def test_messages_name_the_cause(tmp_path, change, message):
    (tmp_path / "model.json").write_text(change((STORED / "model-1-forest.json").read_text()))
    with pytest.raises(faultrank.InputError, match=message):
        faultrank.rank(CLASSES, model=tmp_path / "model.json")


@pytest.mark.parametrize(
    ("label", "value", "words"),
    [
        ("lines of code", 1323, "1,323 lines of code"),
        ("direct subclasses", 1, "direct subclasses: 1"),
        ("recent fixes", 1.92, "recent fixes: 1.9"),
        ("complexity in its methods", 40, "complexity in its methods: 40"),
    ],
)
def test_only_a_count_of_several_things_stands_before_its_label(label, value, words):
    assert describe_reason(Reason("M", value, True, 0.05), {"M": label}) == f"{words} (top 5%)"


def test_two_names_for_one_measure_give_one_reason():
    raised = [Contribution(name, 7, True, 0.25) for name in ("NOC", "CountClassDerived")]
    assert one_per_theme(raised) == raised[:1]


def test_an_empty_file_scores_nothing_and_an_unread_one_says_why(tmp_path):
    files = {"Empty.java": "", "Binary.java": bytes(range(32)) * 9, "A.java": "class A {\n}", "B.java": "class B {}"}
    ranking = faultrank.rank(write_tree(tmp_path, files))
    rows = ranking.set_index("file")
    assert tuple(rows.loc["Empty.java", ["rank", "score", "reasons"]]) == (4, 0, "has no code")
    assert rows.loc["Binary.java", "reasons"].startswith("could not be parsed (not a text file)")
    assert ranking.attrs["notes"][0].startswith("Measured 2 of 4 files")
