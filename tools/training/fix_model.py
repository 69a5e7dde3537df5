"""Fit the model that recognises fixes, and write grammars/fix_model.json.

    python -m tools.training.fix_model MESSAGES.csv [--tracked REPO BUGS.csv]... [--conventional REPO]...

MESSAGES.csv is that of tools.scoring.fix_recognition, whose unseen half is left out. BUGS.csv has the `key` of each of a
project's bugs: a commit that names a key is a fix if the key is among them. In a --conventional repository, the type
that starts a subject is the label, and is hidden from the model. docs/evidence/accuracy.md names the projects.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import pandas as pd
from sklearn.feature_extraction import DictVectorizer

from extractor.discovery.roles import role_of
from extractor.history.commits import Change, Commit
from extractor.history.fixes.keywords import SETTLED, TRACKER_KEY, read_message
from extractor.history.fixes.model import MODEL_FILE, FixModel, features, words_of
from extractor.history.log.reading import read_history
from extractor.running.run import Run
from predictor.models.ridge import ridge_logistic

_RIDGE = 1 / 0.15
_FEWEST_PROJECTS = 5  # that write a word in lower case, so that no name and no project's own term gets a weight
_NAMES = {"apache", "commons", "github", "google", "maven", "com", "org", "noreply"}  # as in addresses and packages
_SMALLEST_WEIGHT = 0.03
_TYPE = re.compile(r"(fix|feat|refactor|perf|chore)(?:\([^)]*\))?!?: *")


class Example(NamedTuple):
    message: str
    changes: Sequence[Change]
    is_fix: bool


def is_unseen(commit: str) -> bool:
    return int(commit[-1], 16) % 2 == 1


def listed(table: pd.DataFrame) -> list[Example]:
    return [Example(row["message"], (), row["is_fix"] > 0) for _, row in table.iterrows()]


def commits_of(repository: str) -> list[Commit]:
    """Those that could be a fault's: they edit production code."""
    history = read_history(Path(repository), None, Run(), years=0)
    return [each for each in history.counted if any(role_of(change.path) == "production" for change in each.edits)]


def tracked(commits: Sequence[Commit], bugs: set[str]) -> Iterator[Example]:
    last: Counter[str] = Counter()
    for project, number in (key.split("-") for key in bugs):
        last[project] = max(last[project], int(number))
    for commit in commits:
        # A key that is later than the list says nothing by its absence.
        if keys := {
            key for key in TRACKER_KEY.findall(commit.subject) if int(key.split("-")[1]) <= last[key.split("-")[0]]
        }:
            yield Example(commit.message, commit.changes, bool(keys & bugs))


def conventional(commits: Sequence[Commit]) -> Iterator[Example]:
    for commit in commits:
        if found := _TYPE.match(commit.message):
            yield Example(commit.message[found.end() :], commit.changes, found[1] == "fix")


def fit(projects: Sequence[Sequence[Example]]) -> FixModel:
    uses = Counter(word for each in projects for word in {w for one in each for w in words_of(one.message)})
    known = {word for word, count in uses.items() if count >= _FEWEST_PROJECTS and word.islower()} - _NAMES
    rows, labels = [], []
    for example in (example for project in projects for example in project):
        reading = read_message(example.message)
        if reading.sign not in SETTLED:
            found = features(reading, example.changes).items()
            rows.append({k: v for k, v in found if k.startswith(("sign", "shape")) or k.partition(":")[2] in known})
            labels.append(example.is_fix)
    columns = DictVectorizer()
    model = ridge_logistic(_RIDGE, max_iter=1000).fit(columns.fit_transform(rows), labels)
    weights = zip(columns.feature_names_, model.coef_[0], strict=True)
    kept = {name: round(float(weight), 2) for name, weight in weights if abs(weight) >= _SMALLEST_WEIGHT}
    print(f"{len(rows):,} examples that no rule settles, {sum(labels):,} of them fixes; {len(kept):,} weights")
    return FixModel(round(float(model.intercept_[0]), 2), kept)


def without_unseen(projects: Sequence[Sequence[Example]], table: pd.DataFrame) -> list[list[Example]]:
    """The projects and the table's seen half. Some unseen messages are Hadoop's, so their reports are left out too."""
    unseen = table["commit"].map(is_unseen)
    keys = {key for message in table["message"][unseen] for key in TRACKER_KEY.findall(message)}
    seen = listed(table[~unseen])
    return [
        [each for each in project if keys.isdisjoint(TRACKER_KEY.findall(each.message))]
        for project in [*projects, seen]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("messages")
    parser.add_argument("--tracked", nargs=2, action="append", default=[], metavar=("REPO", "BUGS.csv"))
    parser.add_argument("--conventional", action="append", default=[], metavar="REPO")
    arguments = parser.parse_args()
    projects = [list(tracked(commits_of(repo), set(pd.read_csv(bugs)["key"]))) for repo, bugs in arguments.tracked]
    projects += [list(conventional(commits_of(repo))) for repo in arguments.conventional]
    model = fit(without_unseen(projects, pd.read_csv(arguments.messages)))
    MODEL_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")


if __name__ == "__main__":
    main()
