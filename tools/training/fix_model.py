"""Fits the model that recognises fix commits, and writes grammars/fix_model.json.

    python -m tools.training.fix_model MESSAGES.csv [--tracked REPO BUGS.csv]... [--conventional REPO]...

MESSAGES.csv has the columns commit, message and is_fix. Its unseen half is left out, to test the model. BUGS.csv has
the `key` of each of a project's bugs: a commit that names a key is a fix if the key is among them. In a --conventional
repository, the type that starts a subject is the label, and is hidden from the model.

The bundled model had Storm and apache/hadoop-common as --tracked, with bugs of SPEAR-SE/LogInBugReportsEmpirical_Data.
Its --conventional repositories were Dragonfly, Electron, java-spanner, Nacos, pgJDBC and Spoon.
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
_FEWEST_PROJECTS = 5  # must write a word in lower case, so that no name or local term gets a weight
_NAMES = {"apache", "commons", "github", "google", "maven", "com", "org", "noreply"}  # as in addresses and packages
_SMALLEST_WEIGHT = 0.03
_TYPE = re.compile(r"(fix|feat|refactor|perf|chore)(?:\([^)]*\))?!?: *")


class Example(NamedTuple):
    """A commit message and its changes, labelled as a fix or not."""

    message: str
    changes: Sequence[Change]
    is_fix: bool


def is_unseen(commit: str) -> bool:
    """Returns whether a labelled commit is in the half that is kept for testing."""
    return int(commit[-1], 16) % 2 == 1


def examples_from_table(table: pd.DataFrame) -> list[Example]:
    """Returns the rows of a table of labelled messages as examples."""
    return [Example(row["message"], (), row["is_fix"] > 0) for _, row in table.iterrows()]


def production_commits(repository: Path, revision: str | None = None) -> list[Commit]:
    """Returns the commits that edit production code, as only those can fix a fault."""
    history = read_history(repository, revision, Run(), years=0)
    return [each for each in history.counted if any(role_of(change.path) == "production" for change in each.edits)]


def examples_from_tracker(commits: Sequence[Commit], bugs: set[str]) -> Iterator[Example]:
    """Yields the commits that name a tracker key. One is a fix if its key is among the bugs."""
    last: Counter[str] = Counter()
    for project, number in (key.split("-") for key in bugs):
        last[project] = max(last[project], int(number))
    for commit in commits:
        # A key that is later than the list says nothing by its absence.
        if keys := {
            key for key in TRACKER_KEY.findall(commit.subject) if int(key.split("-")[1]) <= last[key.split("-")[0]]
        }:
            yield Example(commit.message, commit.changes, bool(keys & bugs))


def examples_from_commit_types(commits: Sequence[Commit]) -> Iterator[Example]:
    """Yields the commits whose subjects start with a conventional type, which becomes the label."""
    for commit in commits:
        if found := _TYPE.match(commit.message):
            yield Example(commit.message[found.end() :], commit.changes, found[1] == "fix")


def fit(projects: Sequence[Sequence[Example]]) -> FixModel:
    """Fits a logistic regression to the examples that no rule settles."""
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
    """Returns the projects' examples and the table's seen half, without the reports that unseen messages name."""
    unseen = table["commit"].map(is_unseen)
    keys = {key for message in table["message"][unseen] for key in TRACKER_KEY.findall(message)}
    seen = examples_from_table(table[~unseen])
    return [
        [each for each in project if keys.isdisjoint(TRACKER_KEY.findall(each.message))]
        for project in [*projects, seen]
    ]


def main() -> None:
    """Fits and writes the model."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("messages")
    parser.add_argument("--tracked", nargs=2, action="append", default=[], metavar=("REPO", "BUGS.csv"))
    parser.add_argument("--conventional", action="append", default=[], metavar="REPO")
    arguments = parser.parse_args()
    projects = [
        list(examples_from_tracker(production_commits(Path(repo)), set(pd.read_csv(bugs)["key"])))
        for repo, bugs in arguments.tracked
    ]
    projects += [list(examples_from_commit_types(production_commits(Path(repo)))) for repo in arguments.conventional]
    model = fit(without_unseen(projects, pd.read_csv(arguments.messages)))
    MODEL_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")


if __name__ == "__main__":
    main()
