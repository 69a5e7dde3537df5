"""What each group of metrics adds to a ranking of files, with each project left out of its own model's training.

    python -m tools.scoring.file_ranking TABLES

It prints the default ranking's tables in docs/evidence/accuracy.md, from those of tools.training.file_samples.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from extractor.metrics import briand, ck, concurrency
from faultrank.output.markdown import as_markdown
from predictor.evaluation.accuracy import roc_area, share_found
from predictor.evaluation.backtest import FIRST
from predictor.models.adapting import adapt_logistic, can_adapt
from predictor.models.scoring import score
from predictor.targets import ANY
from tools.training.file_models import FEATURES, Sample, fit, read_samples
from tools.training.file_samples import GRAPH_METRICS

SIZE_AND_HISTORY = ["SLOC", "RecentWeeks", "RecentChurn", "RecentFixes"]
GROUPS = {
    "Chidamber and Kemerer": [metric.name for metric in ck.FAMILY.metrics],
    "Briand's couplings": [metric.name for metric in briand.FAMILY.metrics],
    "Concurrency, I/O and exceptions": [metric.name for metric in concurrency.FAMILY.metrics],
    "Complexity": ["SumCyclomatic", "MaxCyclomatic", "SumCognitive", "SumEssential", "MaxNesting"],
    "Halstead's vocabulary": ["HalsteadVocabulary"],
    "Dependency graph": GRAPH_METRICS[:4],
}
HISTORY_GROUPS = {
    "Activity in its folder": ["FolderWeeks", "FolderFixes"],
    "Activity of the files that it uses": ["UsedWeeks"],
    "Activity of the files that use it": GRAPH_METRICS[4:],
    "Authors and ownership": ["Authors", "Ownership", "MinorAuthors"],
    "Co-change": ["CoChangedFiles", "RecentCoChanges"],
    "Age, and totals with no decay": ["Age", "Commits", "LinesAdded", "LinesDeleted", "Fixes"],
}


def left_out(samples: Sequence[Sample], features: list[str], adapt: bool = False) -> pd.DataFrame:
    """The ROC area and the share of faulty files among the first, for each project's releases and for its fixes."""
    rows = []
    for project in sorted({sample.project for sample in samples}):
        bundled = fit([sample for sample in samples if sample.project != project], features)
        for sample in (sample for sample in samples if sample.project == project):
            model, earlier = bundled, sample.earlier
            if adapt and earlier and can_adapt(earlier.faulty):
                model = adapt_logistic(bundled, earlier.table, earlier.faulty)
            scores = np.asarray(score(model, sample.table).scores, dtype=np.float64)[sample.labelled]
            faulty = sample.faulty.astype(float)
            first = faulty.sum() * share_found(faulty, scores, np.ones(len(scores)), FIRST) / FIRST
            rows.append(["releases" if sample.is_release else "fixes", project, roc_area(faulty, scores), first])
    return pd.DataFrame(rows, columns=["labels", "project", "ROC area", "first"]).groupby(["labels", "project"]).mean()


def additions(samples: Sequence[Sample], base: list[str], groups: dict[str, list[str]]) -> pd.DataFrame:
    """Each group's change to the mean ROC area, and in how many projects it rose."""
    before = left_out(samples, base)["ROC area"]
    rows = []
    for name, group in groups.items():
        change = left_out(samples, list(dict.fromkeys([*base, *group])))["ROC area"] - before
        by_labels = {labels: f"{c.mean():+.3f} ({(c > 0).sum()} of {len(c)})" for labels, c in change.groupby("labels")}
        rows.append({"added": name, **by_labels})
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path)
    samples = read_samples(parser.parse_args().tables)
    models = {
        "size": left_out(samples, ["SLOC"]),
        ANY.without_history: left_out(samples, FEATURES[ANY.without_history]),
        ANY.with_history: left_out(samples, FEATURES[ANY.with_history]),
        "adapted": left_out(samples, FEATURES[ANY.with_history], adapt=True),
    }
    for measure in ("ROC area", "first"):
        table = pd.DataFrame({name: results[measure] for name, results in models.items()})
        for labels, rows in table.groupby("labels"):
            rows = rows.droplevel("labels")
            rows.loc["mean"] = rows.mean()
            print(f"{measure}, against {labels}\n{as_markdown(rows.map('{:.3f}'.format).reset_index())}")
    if not all(GRAPH_METRICS[0] in sample.table.numbers for sample in samples):
        print("The groups of metrics need tables that were sampled without --quick.")
        return
    print(f"Added to size\n{as_markdown(additions(samples, ['SLOC'], GROUPS))}")
    print(f"Added to size and history\n{as_markdown(additions(samples, SIZE_AND_HISTORY, GROUPS | HISTORY_GROUPS))}")


if __name__ == "__main__":
    main()
