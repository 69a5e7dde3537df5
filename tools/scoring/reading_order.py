"""Score plans on the tables of tools.training.method_samples, each project by models that were fitted without it.

    python -m tools.scoring.reading_order TRAINING_TABLES TABLES

It prints the share of the faults in the first 5% and 20% of the code, and the ROC area of files by their methods' sums.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from predictor.models.adapting import adapt_poisson, can_adapt
from predictor.models.model import Model, load_model
from predictor.models.scoring import score
from predictor.ranking.density import risk_per_line
from predictor.tables.table import measured_table
from predictor.targets import ANY, MANDELBUG, Target
from tools.training.method_models import CODE, CONSTRUCTS, HISTORY, Sample, fit, read_samples

BUDGETS = (0.05, 0.2)


def found(sample: Sample, spans: Iterable[Iterable[int]], target: Target) -> dict[str, float]:
    """A line is paid for once, though a method inside another is listed twice."""
    read = sample.lines.loc[pd.unique(np.fromiter(chain.from_iterable(spans), int))].query("is_code == 1")
    total, faults = sample.lines["is_code"].sum(), sample.lines[target.name].sum()
    shares = {f"{budget:.0%}": read[target.name].head(int(budget * total)).sum() / faults for budget in BUDGETS}
    return {"faults": faults, **shares}


def plan(sample: Sample, model: Model) -> Iterator[range]:
    values = risk_per_line(score(model, sample.methods).scores, sample.methods.numbers["SLOC"].fillna(0))
    return filter(None, (sample.spans[row] for row in np.argsort(-values, kind="stable")))


def hotspots(sample: Sample) -> Iterator[Iterable[int]]:
    files, rows = sample.read("files").set_index("file"), sample.lines.groupby("file").indices
    order = (files["Commits"] * files["SLOC"]).sort_values(ascending=False).index
    return (rows[file] for file in order if file in rows)


def as_adapted(sample: Sample, model: Model) -> Model:
    if not (sample.folder / "earlier.csv").exists():
        return model
    earlier = sample.read("earlier")
    faults = earlier.pop("faults").to_numpy()
    return adapt_poisson(model, measured_table(earlier, "earlier"), faults) if can_adapt(faults > 0) else model


def file_areas(sample: Sample, model: Model) -> dict[str, float]:
    files, faulty = sample.read("files"), sample.lines.groupby("file")[ANY.name].any()
    scores = {
        "size": files["SLOC"].set_axis(files["file"]),
        "file model": score(load_model(ANY.with_history), measured_table(files, "")).scores.set_axis(files["file"]),
        "sums of methods": score(model, sample.methods).scores.groupby(sample.methods.identity["file"]).sum(),
    }
    return {name: roc_auc_score(faulty, own.reindex(faulty.index).fillna(0)) for name, own in scores.items()}


def results(training: Sequence[Sample], samples: Sequence[Sample], project: str) -> Iterator[dict[str, object]]:
    others = [each for each in training if each.project != project]
    general = fit(others, CODE + HISTORY)
    models = {
        ANY: {"code": fit(others, CODE), "code and history": general},
        MANDELBUG: {
            "model of all faults": general,
            "without constructs": fit(others, CODE + HISTORY, MANDELBUG, general),
            "with constructs": fit(others, CODE + HISTORY + CONSTRUCTS, MANDELBUG, general),
        },
    }
    for sample in (each for each in samples if each.project == project):
        for target, named in models.items():
            orders = {"hotspots": hotspots(sample), **{name: plan(sample, model) for name, model in named.items()}}
            if target is ANY:
                orders["adapted"] = plan(sample, as_adapted(sample, general))
            for order, spans in orders.items() if sample.lines[target.name].any() else ():
                yield {"of": target.faults, "order": order, "project": project, **found(sample, spans, target)}
        for order, area in file_areas(sample, general).items():
            yield {
                "of": "files",
                "order": order,
                "project": project,
                "faults": sample.lines[ANY.name].sum(),
                "ROC": area,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("training", type=Path)
    parser.add_argument("tables", type=Path)
    arguments = parser.parse_args()
    training, samples = read_samples(arguments.training), read_samples(arguments.tables)
    projects = sorted({each.project for each in samples})
    rows = pd.DataFrame(row for project in projects for row in results(training, samples, project))
    rows = rows.melt(["of", "order", "project", "faults"], var_name="measure").dropna()
    # A project's snapshots weigh as their faults do, and then each project weighs the same.
    keys = ["of", "measure", "order", "project"]
    sums = rows.assign(value=rows["value"] * rows["faults"]).groupby(keys, sort=False).sum()
    table = (sums["value"] / sums["faults"]).unstack("project", sort=False)
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main()
