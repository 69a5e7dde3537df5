"""Carrozza et al.'s experiment on an open project: do their 17 metrics improve on the traditional ones and on size?

    python -m tools.scoring.carrozza FOLDER REPOSITORY EXPORT --rev COMMIT --until YYYY-MM-DD

It measures the tree at COMMIT and labels it with the export's Mandelbugs that were fixed from then until that day.
The tables and each comparison's rows are kept in FOLDER, and a summary for docs/evidence/mandelbugs.md is printed.
"""

import argparse
from pathlib import Path

import pandas as pd

import faultrank
from extractor.levels import Level
from extractor.metrics import concurrency
from faultrank.api.compare import comparison
from faultrank.output.markdown import as_markdown
from predictor.comparison.folds import FOLDS, SIZE_ALONE, Task
from predictor.comparison.study import REPEATS, Comparison
from predictor.evaluation.significance import corrected_p

ADDITIONS = [metric.name for metric in concurrency.FAMILY.metrics if metric.source.startswith("faultrank")]
MEASURES: dict[Task, list[str]] = {"binary": ["F", "AUC"], "regression": ["pearson", "top20"]}
LEVELS: list[Level] = ["module", "file"]


def prepare(folder: Path, repository: str, export: str, rev: str, until: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (file := folder / "faults.csv").exists():
        faultrank.faults(repository, issues=export, since=rev, until=until).to_csv(file, index=False)
    for level in LEVELS:
        if not (file := folder / f"{level}.csv").exists():
            faultrank.metrics(repository, level=level, rev=rev).drop(columns=ADDITIONS).to_csv(file, index=False)


def summary(result: Comparison, measure: str) -> dict[str, str]:
    """Each metric set's best candidate, as in the paper. Taking the best of many flatters both sets beside size."""
    folds = result.folds[measure]
    traditional, extended = (
        max((values for each, values in folds.items() if each.metric_set == name), key=lambda values: values.mean())
        for name in ("traditional", "extended")
    )
    size = folds[SIZE_ALONE]
    return {
        "rows": f"{result.data.unit}: {result.data.faulty.sum()} of {len(result.data.faults):,}",
        "measure": measure,
        "size": f"{size.mean():.3f}",
        "traditional": f"{traditional.mean():.3f}",
        "with the 17": f"{extended.mean():.3f}",
        "p over traditional": f"{corrected_p(extended - traditional, FOLDS):.2f}",
        "p over size": f"{corrected_p(extended - size, FOLDS):.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repository")
    parser.add_argument("export")
    parser.add_argument("--rev", required=True, metavar="COMMIT")
    parser.add_argument("--until", required=True, metavar="YYYY-MM-DD")
    parser.add_argument("--repeats", type=int, default=REPEATS)
    arguments = parser.parse_args()
    folder, rows = arguments.folder, []
    prepare(folder, arguments.repository, arguments.export, arguments.rev, arguments.until)
    for level in LEVELS:
        for task, measures in MEASURES.items():
            table, faults = folder / f"{level}.csv", folder / "faults.csv"
            result = comparison(table, task=task, faults=faults, target="mandelbug", repeats=arguments.repeats)
            result.frame().to_csv(folder / f"{level}-{task}.csv", index=False)
            print(f"{level}, {task}:", *result.frame().attrs["notes"], sep="\n  ", flush=True)
            rows += [summary(result, measure) for measure in measures]
    print(as_markdown(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
