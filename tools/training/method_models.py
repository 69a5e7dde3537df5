"""Fit the bundled models of methods to the tables of tools.training.method_samples.

python -m tools.training.method_models TABLES
python -m tools.training.method_models TABLES --without PROJECT --to FOLDER
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

import predictor
from extractor.metrics import DEFINITIONS_VERSION
from predictor.models.adapting import relative_values
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, TrainingSet, to_json
from predictor.tables.cells import Floats
from predictor.tables.table import Table, measured_table
from predictor.targets import ANY, MANDELBUG, Target

CODE = ["SLOC", "CountOutput", "HalsteadDistinctOperands", "MaxNesting", "CountAlike", "CountAlikeInFile"]
HISTORY = ["CommitShare", "FixShare", "Newness", "FileCommitDensity", "FileFixDensity", "FolderFixDensity"]
# Carrozza's metrics that a method has, with those for the constructs that came after their paper.
CONSTRUCTS = [
    *("CountSynchronizedMethods", "CountSynchronizedBlocks", "CountCatchBlocks", "LibraryMethodCalls"),
    *("CountLockCalls", "CountWaitNotify", "CountAtomicUses", "CountAsyncCalls", "CountNioCalls", "CountSleepCalls"),
]

_RIDGE = 10  # on the log-likelihood
_MOST_FAULTS = 150  # that a project weighs, so that no one project sets the weights


@dataclass(frozen=True, eq=False)
class Sample:
    folder: Path

    @property
    def project(self) -> str:
        return self.folder.name.rpartition("-")[0]

    def read(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{name}.csv", low_memory=False)

    @cached_property
    def methods(self) -> Table:
        return measured_table(self.read("methods"), self.folder.name)

    @cached_property
    def lines(self) -> pd.DataFrame:
        """In the order of their files and numbers."""
        return self.read("lines").sort_values(["file", "line"], ignore_index=True)

    @cached_property
    def spans(self) -> list[range | None]:
        """Each method's rows of `lines`, or None if its file does not count."""
        files = {file: (own.index[0], own["line"].to_numpy()) for file, own in self.lines.groupby("file")}
        rows = self.methods.identity.fillna({"line": 1, "end_line": np.inf})
        return [
            range(*(files[file][0] + np.searchsorted(files[file][1], [first, last + 1]))) if file in files else None
            for file, first, last in zip(rows["file"], rows["line"], rows["end_line"], strict=True)
        ]

    @cached_property
    def counts(self) -> NDArray[np.bool_]:
        """Which methods count."""
        return np.array([span is not None for span in self.spans])

    @cached_property
    def faults(self) -> pd.DataFrame:
        """Of the methods that count, by target. A line belongs to the innermost method that holds it."""
        spans = [span for span in self.spans if span is not None]
        owners = np.full(len(self.lines), -1)
        for number, span in sorted(enumerate(spans), key=lambda pair: -len(pair[1])):
            owners[span.start : span.stop] = number
        return self.lines[[ANY.name, MANDELBUG.name]].groupby(owners).sum().reindex(range(len(spans)), fill_value=0)


def read_samples(folder: Path) -> list[Sample]:
    return [Sample(file.parent) for file in sorted(folder.glob("*/methods.csv"))]


def fit(samples: Sequence[Sample], features: list[str], target: Target = ANY, prior: Model | None = None) -> Model:
    """A Poisson regression in which each snapshot has its own rate of faults. Weights are drawn toward the prior's."""
    samples = [each for each in samples if each.faults[target.name].any()]
    values = [relative_values(each.methods, features)[each.counts] for each in samples]
    faults = [each.faults[target.name].to_numpy() for each in samples]
    totals: Counter[str] = Counter()
    for each, own in zip(samples, faults, strict=True):
        totals[each.project] += own.sum()
    parts = [min(1, _MOST_FAULTS / totals[each.project]) for each in samples]
    known = dict(zip(prior.feature_names, weights_of(prior), strict=True)) if prior else {}
    expected = np.array([known.get(name, 0.0) for name in features])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = _RIDGE * np.sum((weights - expected) ** 2) / 2, _RIDGE * (weights - expected)
        for x, y, part in zip(values, faults, parts, strict=True):
            logs = x @ weights
            logs -= logsumexp(logs)
            loss -= part * y @ logs
            gradient += part * (y.sum() * np.exp(logs) - y) @ x
        return float(loss), gradient

    weights = minimize(loss_and_gradient, expected, jac=True, method="BFGS", options={"gtol": 1e-2}).x
    rates = [np.log(y.sum()) - logsumexp(x @ weights) for x, y in zip(values, faults, strict=True)]
    source = "code and history" if {*features} & {*HISTORY} else "code alone"
    return Model(
        algorithm="poisson",
        description=f"the bundled one of methods' {target.faults}, from {source}",
        level="method",
        target=target.name,
        definitions_version=DEFINITIONS_VERSION,
        training=[_training_set([each for each in samples if each.project == name], target) for name in totals],
        scaling="relative",
        bounded=True,
        features=[Feature(name) for name in features],
        estimator=Linear(round(float(np.median(rates)), 4), weights.round(4).tolist(), "log"),
    )


def weights_of(model: Model) -> list[float]:
    assert isinstance(model.estimator, Linear)
    return model.estimator.weights


def bundled_models(samples: Sequence[Sample]) -> dict[str, Model]:
    """Mandelbugs are few, so their models start from those of all faults."""
    models = {}
    for has_history, features in ((False, CODE), (True, CODE + HISTORY)):
        general = models[ANY.model_for("method", has_history)] = fit(samples, features)
        models[MANDELBUG.model_for("method", has_history)] = fit(samples, features + CONSTRUCTS, MANDELBUG, general)
    return models


def _training_set(samples: list[Sample], target: Target) -> TrainingSet:
    faults = pd.concat([each.faults[target.name] for each in samples])
    name = ", ".join(each.folder.name for each in samples)
    return TrainingSet(name, len(faults), int((faults > 0).sum()), f"{target.fixes} in the next 12 months")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--without", metavar="PROJECT", help="a project to leave out, so that it can test the models")
    parser.add_argument("--to", type=Path, default=Path(predictor.__file__).parent / "bundled", metavar="FOLDER")
    arguments = parser.parse_args()
    samples = [each for each in read_samples(arguments.tables) if each.project != arguments.without]
    for name, model in bundled_models(samples).items():
        (arguments.to / f"{name}.json").write_text(to_json(model), encoding="utf-8")
        print(name, dict(zip(model.feature_names, weights_of(model), strict=True)))


if __name__ == "__main__":
    main()
