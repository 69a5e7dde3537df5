"""Score the recognition of fixes on labelled commits, beside a keyword pattern.

    python -m tools.scoring.fix_recognition MESSAGES.csv [--tracked REPO BUGS.csv]...

The table has the columns commit, message and is_fix. The rules and the model saw the rows whose commit id ends in an
even digit, so the others are the test. --tracked is as for tools.training.fix_model.
"""

import argparse
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from extractor.history.fixes.recognition import fix_evidence
from tools.training.fix_model import Example, commits_of, is_unseen, listed, tracked

KEYWORDS = re.compile(r"(?i)\b(?:fix\w*|bugs?|defects?|errors?|fail\w*|crash\w*|npe|leak)\b")
_TUNING_DAYS = date(2014, 7, 1), date(2018, 6, 30)  # whose commits were in view when the thresholds were chosen


def score(name: str, examples: Sequence[Example]) -> None:
    truth = [each.is_fix for each in examples]
    found = {
        "faultrank": [bool(fix_evidence(each.message, each.changes)) for each in examples],
        "keywords": [bool(KEYWORDS.search(each.message)) for each in examples],
    }
    print(f"{name}: {len(truth):,} commits, {sum(truth):,} fixes")
    for method, is_fix in found.items():
        precision, recall, f, _ = precision_recall_fscore_support(truth, is_fix, average="binary")
        print(f"  {method:10} precision {precision:.3f}  recall {recall:.3f}  F {f:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("messages")
    parser.add_argument("--tracked", nargs=2, action="append", default=[], metavar=("REPO", "BUGS.csv"))
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.messages)
    for unseen, rows in table.groupby(table["commit"].map(is_unseen)):
        score("unseen half" if unseen else "seen half", listed(rows))
    for repository, bugs in arguments.tracked:
        name, commits, keys = Path(repository).name, commits_of(repository), set(pd.read_csv(bugs)["key"])
        first, last = _TUNING_DAYS
        score(name, list(tracked(commits, keys)))
        score(f"{name}, {first} to {last}", list(tracked([c for c in commits if first <= c.date <= last], keys)))


if __name__ == "__main__":
    main()
