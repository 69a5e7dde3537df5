"""Scores the recognition of fix commits against people's labels, beside a pattern of eight keywords."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from extractor.history.fixes.recognition import fix_evidence
from tools.training.fix_model import Example, examples_from_table, examples_from_tracker, is_unseen, production_commits

_KEYWORDS = re.compile(r"(?i)\b(?:fix\w*|bugs?|defects?|errors?|fail\w*|crash\w*|npe|leak)\b")
_TUNING_DAYS = date(2014, 7, 1), date(2018, 6, 30)  # these commits were in view when the thresholds were chosen


def score_messages(messages: Path) -> pd.DataFrame:
    """Returns the scores on the half of the labelled messages that the rules and the model did not see."""
    table = pd.read_csv(messages)
    return pd.DataFrame(
        [_scores("Labelled messages, unseen half", examples_from_table(table[table["commit"].map(is_unseen)]))]
    )


def score_project(clone: Path, revision: str, export: Path) -> pd.DataFrame:
    """Returns the scores against a Jira list of bugs: on the commits that were in view, and on all of them."""
    commits, bugs = production_commits(clone, revision), set(pd.read_csv(export)["key"])
    first, last = _TUNING_DAYS
    groups = {f"{first} to {last}": [each for each in commits if first <= each.date <= last], "all reports": commits}
    return pd.DataFrame(
        _scores(f"{clone.name}, {name}", list(examples_from_tracker(group, bugs))) for name, group in groups.items()
    )


def _scores(name: str, examples: Sequence[Example]) -> dict[str, object]:
    truth = [each.is_fix for each in examples]
    ours = [bool(fix_evidence(each.message, each.changes)) for each in examples]
    by_keywords = [bool(_KEYWORDS.search(each.message)) for each in examples]
    row: dict[str, object] = {"Labels": name, "Commits": len(truth)}
    for columns, found in ((("Precision", "Recall"), ours), (("Precision of keywords", "Their recall"), by_keywords)):
        row.update(zip(columns, precision_recall_fscore_support(truth, found, average="binary")[:2], strict=True))
    return row
