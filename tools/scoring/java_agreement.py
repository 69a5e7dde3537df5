"""Say how often faultrank's metrics of Java equal those from javac, or those from SciTools Understand.

    python -m tools.scoring.java_agreement javac TREE... [--javac=OPTION]...
    python -m tools.scoring.java_agreement understand REPOSITORY=COMMIT=RELEASE.csv...

A tree must compile with the JDK on the PATH, 17 or later. RELEASE.csv is Yatish et al.'s table for that commit.
Several trees or releases are pooled. It prints the figures of docs/evidence/agreement.md.
"""

import argparse
import io
import subprocess
import sys
from pathlib import Path

import pandas as pd

import faultrank

# The metrics that Understand's tables share with ours, by the start of their names.
UNDERSTAND = "^(?:Count|Sum|Avg|MaxCyclomatic|MaxInheritanceTree|Ratio|PercentLackOfCohesion)"

Pair = tuple[pd.DataFrame, pd.DataFrame]


def beside_javac(tree: str, options: list[str]) -> Pair:
    command = ["java", str(Path(__file__).with_name("JavacReference.java")), tree, *options]
    javac = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if javac.returncode:
        sys.exit(javac.returncode)
    reference = pd.read_csv(io.StringIO(javac.stdout), index_col="class")
    ours = faultrank.metrics(tree, all=True).drop_duplicates("class").set_index("class")
    # A class that faultrank did not find has empty values, and so differs in every metric.
    return ours.reindex(reference.index), reference


def beside_understand(release: str) -> Pair:
    repository, commit, table = release.split("=")
    ours = faultrank.metrics(repository, rev=commit, all=True, level="file").set_index("file")
    reference = pd.read_csv(table, index_col="File")
    files = reference.index.intersection(ours.index)
    print(f"{Path(table).name}: {len(files):,} of its {len(reference):,} files are measured")
    return ours.loc[files], reference.loc[files].filter(regex=UNDERSTAND)


def as_understand_allows(name: str, difference: pd.Series) -> pd.Series:
    if name.startswith("CountLine"):  # It drops a last line with no line end.
        return difference <= 1
    if name.startswith(("Avg", "Percent")):  # It gives whole numbers.
        return difference < 1
    return difference < 0.0051  # It gives a ratio to two places.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reference", choices=["javac", "understand"])
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--javac", action="append", default=[], metavar="OPTION", help="such as --class-path=JARS")
    parser.add_argument("--list", action="store_true", help="print each difference")
    options = parser.parse_args()
    exact = options.reference == "javac"
    pairs = [beside_javac(each, options.javac) if exact else beside_understand(each) for each in options.sources]
    ours, reference = (pd.concat(tables) for tables in zip(*pairs, strict=True))
    print(f"{len(reference):,} {'classes' if exact else 'files'}\n{'':32}{'not 0':>7}{'differ':>7}{'agree':>9}")
    for name in reference.columns.intersection(ours.columns):
        both = pd.DataFrame({"faultrank": ours[name], options.reference: reference[name]}).astype(float)
        both = both[(both != 0).any(axis=1)]  # Rows where both are 0 would flatter a rare metric.
        difference = (both["faultrank"] - both[options.reference]).abs()
        agrees = difference == 0 if exact else as_understand_allows(name, difference)
        share = f"{agrees.mean():.2%}" if len(both) else ""
        print(f"{name:32}{len(both):7}{(~agrees).sum():7}{share:>9}")
        if options.list and not agrees.all():
            print(both[~agrees].to_string())


if __name__ == "__main__":
    main()
