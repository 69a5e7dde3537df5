"""Scores the suggested fault types against people's labels, beside a text model.

    python -m tools.scoring.fault_types CLONES

Half of each labelled set, chosen by a hash of the id, is held out for docs/evidence/accuracy.md. The command lists the
mistakes on the other half: change grammars/fault_types.toml only by what it shows.
"""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline

from predictor.fault_types import MANDELBUGS
from predictor.models.ridge import ridge_logistic
from predictor.tables.sheets import read_sheet
from predictor.trackers.cues import extract_prose
from predictor.trackers.report import Report
from predictor.trackers.suggest import classify_fix, classify_report
from tools.workspace import DataFile, Workspace, open_workspace, workspace_parser

_BUGS = {"BOH", *MANDELBUGS}


class Example(NamedTuple):
    """A bug, with people's label and faultrank's suggestion of whether it is a Mandelbug."""

    id: str
    text: str
    is_mandelbug: bool
    suggested: bool

    @property
    def is_held_out(self) -> bool:
        """Returns whether this bug is in the half that is kept for testing."""
        return hashlib.sha256(self.id.encode()).digest()[0] % 2 == 1


def root_causes(file: Path) -> Iterator[Example]:
    """Yields Java reports. One counts as a Mandelbug if its root cause is concurrency or memory."""
    for name, summary, description, cause in _rows(file, "id summary description root_cause"):
        suggested = classify_report(Report(name, summary, description)).type
        yield Example(name, f"{summary} {description}", cause in ("concurrency", "memory"), suggested in MANDELBUGS)


def tensorflow_titles(file: Path) -> Iterator[Example]:
    """Yields the titles of TensorFlow's bugs, labelled by fault trigger."""
    for name, title, kind in _rows(file, "bug_id title type"):
        if kind in _BUGS:
            yield Example(name, title, kind in MANDELBUGS, classify_report(Report(name, title)).type in MANDELBUGS)


def commit_messages(file: Path) -> Iterator[Example]:
    """Yields bugs of httpd and Axis. One is suggested as a Mandelbug if any commit that mentions it is."""
    rows = [row for row in _rows(file, "id message class") if row[2] in _BUGS]
    for name, kind in {name: kind for name, _, kind in rows}.items():
        messages = [message for other, message, _ in rows if other == name]
        suggested = any(classify_fix(message).type in MANDELBUGS for message in messages)
        yield Example(name, " ".join(messages), kind in MANDELBUGS, suggested)


def _rows(path: Path, names: str) -> list[tuple[str, ...]]:
    sheet = read_sheet(path, known=names.split())
    return list(zip(*(sheet.column(at) for at in sheet.positions(*names.split())), strict=True))


_SETS = {
    "Java reports": (
        root_causes,
        DataFile(
            "reports/root-causes.csv",
            "Hirsch and Hofer's 240 reports, from the GitHub repository AmadeusBugProject/fault_type_prediction, "
            "with the columns id, summary, description and root_cause",
        ),
    ),
    "TensorFlow titles": (
        tensorflow_titles,
        DataFile(
            "reports/fault-triggers-tensorflow.csv",
            "Du, Xiao and Sui's labels, from the GitHub repository xiaotingdu/TensorFlowFaultTriggers, "
            "with the columns bug_id, Title and type",
        ),
    ),
    "httpd and Axis commit messages": (
        commit_messages,
        DataFile(
            "reports/fault-triggers-commits.csv",
            "Cotroneo et al.'s labels, from the GitHub repository xiaotingdu/DeepSIM, joined to the commits "
            "that mention each id, with the columns id, message and class",
        ),
    ),
}
INPUTS = [file for _, file in _SETS.values()]


def held_out_scores(workspace: Workspace) -> pd.DataFrame:
    """Returns the scores on the held-out half of each set. The text model is fitted to the other halves."""
    sets = _read_sets(workspace)
    tuning = [example for examples in sets.values() for example in examples if not example.is_held_out]
    text_model = make_pipeline(
        TfidfVectorizer(preprocessor=extract_prose, sublinear_tf=True), ridge_logistic(0.1, class_weight="balanced")
    ).fit([example.text for example in tuning], [example.is_mandelbug for example in tuning])
    rows = []
    for name, examples in sets.items():
        held_out = [example for example in examples if example.is_held_out]
        truth = [example.is_mandelbug for example in held_out]
        scores = precision_recall_fscore_support(truth, [each.suggested for each in held_out], average="binary")
        of_text_model = f1_score(truth, text_model.predict([example.text for example in held_out]))
        rows.append([name, len(truth), sum(truth), *(f"{each:.2f}" for each in (*scores[:3], of_text_model))])
    columns = ["Held-out half of", "Bugs", "Mandelbugs", "Precision", "Recall", "F", "F of a text model"]
    return pd.DataFrame(rows, columns=columns)


def _read_sets(workspace: Workspace) -> dict[str, list[Example]]:
    return {name: list(read(workspace.path(file))) for name, (read, file) in _SETS.items()}


def main() -> None:
    """Prints the mistakes on the half of each set that may be tuned on."""
    workspace = open_workspace(workspace_parser(__doc__).parse_args(), INPUTS)
    if missing := workspace.missing(INPUTS):
        sys.exit("\n".join(missing))
    for name, examples in _read_sets(workspace).items():
        for example in examples:
            if not example.is_held_out and example.suggested != example.is_mandelbug:
                print(
                    name,
                    "missed" if example.is_mandelbug else "false alarm",
                    extract_prose(example.text)[:100],
                    sep=": ",
                )


if __name__ == "__main__":
    main()
