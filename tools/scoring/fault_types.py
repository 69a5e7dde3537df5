"""Measure the suggested fault types against people's labels, beside a text model fitted to the same tuning rows.

    python -m tools.scoring.fault_types FOLDER [--tuning]

FOLDER holds the three labelled sets that docs/evidence/accuracy.md describes. Half of each, chosen by a hash of the
id, is held out: change grammars/fault_types.toml only by what --tuning shows.
"""

import argparse
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from predictor.fault_types import MANDELBUGS
from predictor.models.ridge import ridge_logistic
from predictor.tables.sheets import read_sheet
from predictor.trackers.cues import extract_prose
from predictor.trackers.report import Report
from predictor.trackers.suggest import classify_fix, classify_report

_BUGS = {"BOH", *MANDELBUGS}


class Example(NamedTuple):
    id: str
    text: str
    is_mandelbug: bool
    suggested: bool

    @property
    def is_held_out(self) -> bool:
        return hashlib.sha256(self.id.encode()).digest()[0] % 2 == 1


def root_causes(folder: Path) -> Iterator[Example]:
    for name, summary, description, cause in _rows(folder / "root-causes.csv", "id summary description root_cause"):
        suggested = classify_report(Report(name, summary, description)).type
        yield Example(name, f"{summary} {description}", cause in ("concurrency", "memory"), suggested in MANDELBUGS)


def tensorflow_titles(folder: Path) -> Iterator[Example]:
    for name, title, kind in _rows(folder / "fault-triggers-tensorflow.csv", "bug_id title type"):
        if kind in _BUGS:
            yield Example(name, title, kind in MANDELBUGS, classify_report(Report(name, title)).type in MANDELBUGS)


def commit_messages(folder: Path) -> Iterator[Example]:
    """An example for each bug. It is suggested as a Mandelbug if any of the commits that mention it is."""
    rows = [row for row in _rows(folder / "fault-triggers-commits.csv", "id message class") if row[2] in _BUGS]
    for name, kind in {name: kind for name, _, kind in rows}.items():
        messages = [message for other, message, _ in rows if other == name]
        suggested = any(classify_fix(message).type in MANDELBUGS for message in messages)
        yield Example(name, " ".join(messages), kind in MANDELBUGS, suggested)


def _rows(path: Path, names: str) -> list[tuple[str, ...]]:
    sheet = read_sheet(path, known=names.split())
    return list(zip(*(sheet.column(at) for at in sheet.positions(*names.split())), strict=True))


def scores(examples: Sequence[Example], guesses: Sequence[bool]) -> str:
    right = sum(example.is_mandelbug and guess for example, guess in zip(examples, guesses, strict=True))
    real, guessed = sum(example.is_mandelbug for example in examples), sum(guesses)
    return f"precision {_share(right, guessed)}  recall {_share(right, real)}  F {2 * right / (real + guessed):.2f}"


def _share(part: int, whole: int) -> str:
    if not whole:
        return "none"
    low, high = binomtest(part, whole).proportion_ci(method="wilson")
    return f"{part / whole:.2f} ({part}/{whole}, 95%: {low:.2f}-{high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--tuning", action="store_true", help="score the rows that may be tuned on, and list the misses"
    )
    arguments = parser.parse_args()
    sets = {read.__name__: list(read(arguments.folder)) for read in (root_causes, tensorflow_titles, commit_messages)}
    tuning = [example for examples in sets.values() for example in examples if not example.is_held_out]
    model = make_pipeline(
        TfidfVectorizer(preprocessor=extract_prose, sublinear_tf=True), ridge_logistic(0.1, class_weight="balanced")
    ).fit([example.text for example in tuning], [example.is_mandelbug for example in tuning])
    for name, examples in sets.items():
        chosen = [example for example in examples if example.is_held_out != arguments.tuning]
        print(f"{name}: {len(chosen)} bugs")
        print("  rules      ", scores(chosen, [example.suggested for example in chosen]))
        if not arguments.tuning:
            print("  text model ", scores(chosen, model.predict([example.text for example in chosen]).tolist()))
        for example in chosen if arguments.tuning else ():
            if example.suggested != example.is_mandelbug:
                print("   ", "missed" if example.is_mandelbug else "false ", extract_prose(example.text)[:100])


if __name__ == "__main__":
    main()
