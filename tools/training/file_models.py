"""Fit the two bundled models to the tables of tools.training.file_samples.

python -m tools.training.file_models TABLES
python -m tools.training.file_models TABLES --without NAME --to FOLDER
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import predictor
from extractor.metrics import DEFINITIONS_VERSION
from predictor.models.adapting import relative_values
from predictor.models.estimators import Linear
from predictor.models.model import Feature, Model, TrainingSet, to_json
from predictor.models.ridge import ridge_logistic
from predictor.tables.cells import Floats
from predictor.tables.table import Table, measured_table
from predictor.targets import ANY

# Chosen with tools.scoring.file_ranking.
_SIZE = ["SLOC", "HalsteadVocabulary"]
_OWN_CHANGES = ["RecentWeeks", "RecentChurn", "RecentFixes"]
FEATURES = {
    ANY.with_history: [*_SIZE, "SumCognitive", *_OWN_CHANGES, "UsedWeeks", "FolderFixes"],
    ANY.without_history: [*_SIZE, "OCAIC"],
}
DESCRIPTIONS = {
    ANY.with_history: "the bundled one of code and history",
    ANY.without_history: "the bundled one of code alone",
}
_RIDGE = 0.01  # on a mean log-likelihood
_FREE = 100  # scales a table's indicator up, so that the ridge does not hold its intercept back


@dataclass(frozen=True)
class Sample:
    project: str
    name: str
    table: Table
    faults: Floats  # NaN for a file that a release's labels do not cover
    earlier: "Sample | None"

    @property
    def is_release(self) -> bool:
        return self.name.startswith("release-")

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.faults))

    @property
    def faulty(self) -> NDArray[np.bool_]:
        """Of the labelled rows."""
        return np.asarray(self.faults[self.labelled] > 0)


def read_samples(folder: Path) -> list[Sample]:
    def read(file: Path) -> Sample:
        rows, earlier = pd.read_csv(file, low_memory=False), file.with_suffix(".earlier.csv")
        table = measured_table(rows.drop(columns="faults"), str(file))
        faults = rows["faults"].to_numpy(dtype=float)
        return Sample(file.parent.name, file.stem, table, faults, read(earlier) if earlier.exists() else None)

    return [read(file) for file in sorted(folder.glob("*/*.csv")) if not file.stem.endswith(".earlier")]


def fit(
    samples: Sequence[Sample],
    features: list[str],
    description: str = "",
    tied: Sequence[str] = (),
    ridge: float = _RIDGE,
) -> Model:
    """A project weighs as much as one of its tables. Each table has its own intercept, as their fault rates differ.

    The features in `tied` share one weight.
    """
    groups = pd.get_dummies(pd.Index(["" if name in tied else name for name in features])).to_numpy(dtype=float)
    groups = groups / np.sqrt(groups.sum(axis=0))  # so that the ridge is the same on each feature's weight
    tables = Counter(sample.project for sample in samples)
    sizes = [len(sample.faulty) for sample in samples]
    x = np.vstack([relative_values(sample.table, features)[sample.labelled] for sample in samples])
    indicators = np.repeat(np.eye(len(samples)), sizes, axis=0)
    shares = np.array([size / tables[sample.project] for size, sample in zip(sizes, samples, strict=True)])
    shares /= shares.sum()
    learner = ridge_logistic(ridge, fit_intercept=False, solver="newton-cholesky", tol=1e-7)
    faulty = np.concatenate([sample.faulty for sample in samples])
    learner.fit(np.hstack([x @ groups, _FREE * indicators]), faulty, sample_weight=np.repeat(shares / sizes, sizes))
    weights, intercepts = np.split(learner.coef_[0], [groups.shape[1]])
    return Model(
        algorithm="logistic",
        description=description,
        level="file",
        definitions_version=DEFINITIONS_VERSION,
        training=[_training_set([each for each in samples if each.project == project]) for project in tables],
        scaling="relative",
        bounded=True,
        features=[Feature(name) for name in features],
        estimator=Linear(round(float(_FREE * intercepts @ shares), 4), (groups @ weights).round(4).tolist()),
    )


def _training_set(samples: list[Sample]) -> TrainingSet:
    faulty = np.concatenate([sample.faulty for sample in samples])
    label = "fixes in the next 6 to 24 months"
    if any(sample.is_release for sample in samples):
        label += ", and the faults of releases by Yatish et al. (2019)"
    return TrainingSet(f"{samples[0].project}, {len(samples)} revisions", len(faulty), int(faulty.sum()), label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--without", metavar="NAME", help="a project to leave out, so that it can test the models")
    parser.add_argument("--to", type=Path, default=Path(predictor.__file__).parent / "bundled", metavar="FOLDER")
    arguments = parser.parse_args()
    samples = [sample for sample in read_samples(arguments.tables) if sample.project != arguments.without]
    for name, features in FEATURES.items():
        model = fit(samples, features, DESCRIPTIONS[name])
        (arguments.to / f"{name}.json").write_text(to_json(model), encoding="utf-8")
        print(name, features, model.estimator)


if __name__ == "__main__":
    main()
