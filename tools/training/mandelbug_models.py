"""Fit the two bundled Mandelbug models to the tables of tools.sample_mandelbugs.

    python -m tools.training.mandelbug_models TABLES
    python -m tools.training.mandelbug_models TABLES --without NAME --to FOLDER

It also prints each project's ROC area under models that were fitted to the other projects.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

import predictor
from faultrank.output.markdown import as_markdown
from predictor.evaluation.accuracy import roc_area
from predictor.models.model import Model, to_json
from predictor.models.scoring import score
from predictor.targets import MANDELBUG
from tools.training.file_models import Sample, fit, read_samples

# They share one weight: a few hundred Mandelbugs are too few to tell them apart, and free weights did worse.
CONSTRUCTS = [
    *("CountSynchronizedBlocks", "CountSynchronizedMethods", "CountLockCalls", "CountWaitNotify", "CountAtomicUses"),
    *("ClassThread", "ImportConcurrent", "ImportNet", "LibraryMethodCalls", "CountCatchBlocks"),
    *("CountAsyncCalls", "CountRemoteCalls", "CountWrappedCalls", "ClassTask"),
]
HISTORY = ["Commits", "RecentWeeks", "FolderWeeks"]
MODELS = {
    MANDELBUG.without_history: (["SLOC", *CONSTRUCTS], "the bundled one for Mandelbugs, of code alone"),
    MANDELBUG.with_history: (["SLOC", *HISTORY, *CONSTRUCTS], "the bundled one for Mandelbugs, of code and history"),
}
_RIDGE = 0.03  # more than for all faults, as Mandelbugs are fewer
_LABEL = "machine-suggested Mandelbug fixes in the next 6 to 24 months"


def fit_mandelbugs(samples: Sequence[Sample], features: list[str], description: str = "") -> Model:
    model = fit(samples, features, description, tied=CONSTRUCTS, ridge=_RIDGE)
    return replace(model, target="mandelbug", training=[replace(each, label=_LABEL) for each in model.training])


def left_out(samples: Sequence[Sample]) -> pd.DataFrame:
    candidates = {
        "size": ["SLOC"],
        MANDELBUG.without_history: MODELS[MANDELBUG.without_history][0],
        "size and history": ["SLOC", *HISTORY],
        MANDELBUG.with_history: MODELS[MANDELBUG.with_history][0],
    }
    rows = []
    for project in sorted({sample.project for sample in samples}):
        own = [sample for sample in samples if sample.project == project]
        others = [sample for sample in samples if sample.project != project]
        row = {"project": project, "dates": len(own), "faulty files": sum(int(each.faulty.sum()) for each in own)}
        for name, features in candidates.items():
            model = fit_mandelbugs(others, features)
            row[name] = f"{np.mean([roc_area(each.faulty, score(model, each.table).scores) for each in own]):.3f}"
        rows.append(row)
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--without", metavar="NAME", help="a project to leave out, so that it can test the models")
    parser.add_argument("--to", type=Path, default=Path(predictor.__file__).parent / "bundled", metavar="FOLDER")
    arguments = parser.parse_args()
    samples = [sample for sample in read_samples(arguments.tables) if sample.project != arguments.without]
    for name, (features, description) in MODELS.items():
        model = fit_mandelbugs(samples, features, description)
        (arguments.to / f"{name}.json").write_text(to_json(model), encoding="utf-8")
    print(as_markdown(left_out(samples)))


if __name__ == "__main__":
    main()
