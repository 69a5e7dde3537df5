"""Counts how often faultrank's metrics of Java equal those from javac, or those from SciTools Understand."""

import io
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import faultrank

# The metrics that Understand's tables share with ours, by the start of their names.
_UNDERSTAND_METRICS = "^(?:Count|Sum|Avg|MaxCyclomatic|MaxInheritanceTree|Ratio|PercentLackOfCohesion)"


def beside_javac(tree: str, options: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns faultrank's class metrics and javac's, with the same rows. Only javac gets the options."""
    if not shutil.which("javac"):
        sys.exit("javac is not on the PATH. Install a JDK, 17 or later.")
    command = ["java", str(Path(__file__).with_name("JavacReference.java")), tree, *options]
    javac = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if javac.returncode:
        sys.exit(javac.returncode)
    reference = pd.read_csv(io.StringIO(javac.stdout), index_col="class")
    ours = faultrank.metrics(tree, all=True).drop_duplicates("class").set_index("class")
    # A class that faultrank did not find has empty values, and so differs in every metric.
    return ours.reindex(reference.index), reference


def agreement_with_javac(tree: Path, options: list[str]) -> pd.DataFrame:
    """Returns, for each metric, how many classes were compared with javac and how many agree exactly."""
    return _count_agreement(*beside_javac(str(tree), options), lambda _, difference: difference == 0)


def agreement_with_understand(clone: Path, commit: str, table: Path) -> pd.DataFrame:
    """Returns, for each metric, how many files were compared with Understand's table and how many agree."""
    ours = faultrank.metrics(clone, rev=commit, all=True, level="file").set_index("file")
    reference = pd.read_csv(table, index_col="File").filter(regex=_UNDERSTAND_METRICS)
    files = reference.index.intersection(ours.index)
    return _count_agreement(ours.loc[files], reference.loc[files], _is_within_rounding)


def _is_within_rounding(metric: str, difference: pd.Series) -> pd.Series:
    if metric.startswith("CountLine"):  # Understand drops a last line with no line end.
        return difference <= 1
    if metric.startswith(("Avg", "Percent")):  # It gives whole numbers.
        return difference < 1
    return difference < 0.0051  # It gives a ratio to two places.


def _count_agreement(
    ours: pd.DataFrame, reference: pd.DataFrame, agrees: Callable[[str, pd.Series], pd.Series]
) -> pd.DataFrame:
    rows = []
    for metric in reference.columns.intersection(ours.columns):
        both = pd.DataFrame({"ours": ours[metric], "reference": reference[metric]}).astype(float)
        both = both[(both != 0).any(axis=1)]  # Rows where both are 0 would flatter a rare metric.
        agreeing = agrees(metric, (both["ours"] - both["reference"]).abs()).sum()
        rows.append({"metric": metric, "rows": len(reference), "compared": len(both), "agree": agreeing})
    return pd.DataFrame(rows)
