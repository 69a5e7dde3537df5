"""What each command is asked to do with a tree, on the command line and through the API."""

import csv
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import git, path_text
from extractor.discovery.roles import language_of, role_of

COMMAND = "from faultrank.cli import main; main()"


class Workload(NamedTuple):
    """One job to time, as command-line arguments and as a call of the API."""

    words: list[str]  # after `faultrank`
    call: str | None  # the same job as Python code; None if the API cannot do it


NAMES = [
    *("metrics", "hazards", "rank", "report", "plan", "diff", "backtest", "faults"),
    *("dataset", "validate", "compare", "train", "explain", "classify"),
]


def workload(name: str, tree: Path, scratch: Path) -> Workload:
    """Returns the job that the benchmark gives to the command of this name."""
    path, to_file = str(tree), ["-o", str(scratch / f"{name}.csv")]
    match name:
        case "report":
            return Workload(["rank", path, "--report", str(scratch / "report.html")], None)
        case "diff":
            since = _last_change(tree)
            return Workload([name, path, "--since", since, *to_file], f"diff({path!r}, {since!r})")
        case "train":
            model = str(scratch / "model.json")
            return Workload([name, path, "-o", model], f"train({path!r}, output={model!r})")
        case "explain":
            subject = _largest_class(tree, scratch / "classes.csv")
            call = f"explain('CBO', {path!r}, class_name={subject!r})"
            return Workload([name, "CBO", path, "--class", subject], call)
        case "classify":
            export = str(_export_of(tree, scratch / "export.csv"))
            return Workload([name, export, "-o", "-"], f"classify({export!r})")
        case "faults":  # a second run would merge its list into the first one's file
            return Workload([name, path, "-o", "-"], f"faults({path!r})")
    return Workload([name, path, *to_file], f"{name}({path!r})")


def _last_change(tree: Path) -> str:
    """Returns the parent of the last commit that changed production code, so that `diff` has work to do."""
    log = git(tree, "log", "--first-parent", "--max-count=500", "--format=%x00%P", "--name-only", "--relative")
    for commit in path_text(log).split("\0")[1:]:
        parents, *paths = commit.split("\n")
        if parents and any(language_of(path) and role_of(path) == "production" for path in paths):
            return parents.split()[0]
    return "HEAD~"


def _largest_class(tree: Path, table: Path) -> str:
    """Returns the largest class with a unique name. A child process measures, to keep this one's memory small."""
    subprocess.run([sys.executable, "-c", COMMAND, "metrics", tree, "--no-cache", "-o", table], capture_output=True)
    sizes: dict[str, float] = {}
    with suppress(FileNotFoundError), table.open(encoding="utf-8", newline="") as stream:  # `explain` will say why
        for row in csv.DictReader(stream):
            sizes[row["class"]] = 0 if row["class"] in sizes or not row["class"] else float(row["SLOC"] or 0)
    return max(sizes, key=sizes.__getitem__, default="")


def _export_of(tree: Path, file: Path) -> Path:
    """Writes a tracker export with a report for each commit, so that it has a real project's size and words."""
    messages = git(tree, "log", "-z", "--format=%B").decode(errors="replace").split("\0")[:-1]
    with file.open("w", encoding="utf-8", newline="") as stream:
        rows = ([f"KEY-{number}", "Bug", *text.partition("\n")[::2]] for number, text in enumerate(messages, 1))
        csv.writer(stream).writerows([["Issue key", "Issue Type", "Summary", "Description"], *rows])
    return file
