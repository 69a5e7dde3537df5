"""Score fix detection on labelled commit messages, beside a keyword pattern.

    python -m tools.evaluate_fixes MESSAGES.csv

The table has the columns commit, message and is_fix. The rules and the model saw the rows whose commit id ends in an
even digit, so the others are the test.
"""

import argparse

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from extractor.history.fixes import fix_evidence

KEYWORDS = r"(?i)\b(?:fix\w*|bugs?|defects?|errors?|fail\w*|crash\w*|npe|leak)\b"


def is_unseen(commit: str) -> bool:
    return int(commit[-1], 16) % 2 == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("messages")
    table = pd.read_csv(parser.parse_args().messages)
    halves = table["commit"].map(lambda commit: "unseen" if is_unseen(commit) else "tuned on")
    for half, rows in table.groupby(halves):
        found = {
            "faultrank": rows["message"].map(fix_evidence).notna(),
            "keywords": rows["message"].str.contains(KEYWORDS),
        }
        for name, is_fix in found.items():
            precision, recall, f, _ = precision_recall_fscore_support(rows["is_fix"] > 0, is_fix, average="binary")
            print(f"{half:9}{len(rows):5} rows  {name:10} precision {precision:.3f}  recall {recall:.3f}  F {f:.3f}")


if __name__ == "__main__":
    main()
