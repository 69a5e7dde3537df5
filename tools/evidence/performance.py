"""Prints the tables of docs/evidence/performance.md. It needs the `dev` extra, and a machine that is idle.

python -m tools.evidence.performance CLONES

Each command runs with an empty cache and then again, in turn with this checkout and with an earlier commit of it.
"""

import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from benchmarks.cost import Cost, cost_of, quickest
from benchmarks.report_size import generated_tree, seconds_in_browser
from benchmarks.running import compile_bytecode, costs_of
from benchmarks.workloads import Workload, workload
from tools.evidence.page import Section, markdown_table, print_page
from tools.git import git
from tools.projects import ACTIVEMQ, BRPC, JDK_SOURCE, LEVELDB, ROCKSDB, ZOOKEEPER
from tools.workspace import ROOT, Clone, Workspace, unpack

EARLIER = "bbdfc43"
_ROUNDS, _SECONDS_TO_REPEAT = 3, 60  # a command is repeated until one of these is reached


class Row(NamedTuple):
    """A command to time on a tree, and the highest allowed ratio of its cold time to that of the earlier commit."""

    clone: Clone
    command: str
    target: float | None = None


_OTHER_COMMANDS = "faults", "report", "dataset", "validate", "compare", "train", "backtest"
ROWS: Mapping[str, Sequence[Row]] = {
    "rank": [Row(LEVELDB, "rank"), Row(ZOOKEEPER, "rank", 0.6), Row(ACTIVEMQ, "rank", 0.6), Row(ROCKSDB, "rank", 0.33)],
    "plan": [Row(clone, "plan", 0.75) for clone in (ZOOKEEPER, ACTIVEMQ, ROCKSDB)],
    "diff": [Row(clone, "diff", 0.75) for clone in (ZOOKEEPER, ACTIVEMQ, ROCKSDB)],
    "metrics": [Row(ZOOKEEPER, "metrics"), Row(BRPC, "metrics", 0.7), Row(ROCKSDB, "metrics")],
    "others": [Row(ZOOKEEPER, command) for command in _OTHER_COMMANDS],
}


def commands_table(rows: Sequence[Row], workspace: Workspace) -> str:
    """Returns a table with the cost of each chosen row."""

    def measure(row: Row) -> pd.DataFrame:
        with _checked_out(row.clone, workspace) as tree:
            ours, theirs = _in_turn(row.command, tree, workspace, runs=2)
        cells = {"Tree": row.clone.project, "Command": f"`{row.command}`", **_cold_cells(ours, theirs, row.target)}
        return pd.DataFrame([cells | {"Warm": _seconds(ours[1].wall, theirs[1].wall)}])

    chosen = [row for row in rows if workspace.includes(row.clone.project)]
    tables = (workspace.saved(f"{row.command}/{row.clone.project}", partial(measure, row)) for row in chosen)
    return markdown_table(pd.concat(tables).fillna(""), labels=2)


def lizard_table(workspace: Workspace) -> str:
    """Returns a table with the cost of `metrics` on `java.base`, beside that of lizard on the same files."""

    def measure() -> pd.DataFrame:
        tree = workspace.path(JDK_SOURCE) / "java.base"
        files = sorted(tree.rglob("*.java"))
        lines = sum(len(file.read_bytes().splitlines()) for file in files)
        with TemporaryDirectory() as folder:
            (listing := Path(folder, "files.txt")).write_text("".join(f"{file}\n" for file in files), encoding="utf-8")
            # With a negative -i, lizard does not fail for having warnings.
            command: list[str | Path] = [Path(sys.executable).with_name("lizard"), "-t2", "-i", "-1", "-f", listing]
            compile_bytecode(ROOT)
            work = Workload([*workload("metrics", tree, Path(folder)).words, "--all", "--jobs=2"], None)
            rounds = [(cost_of(command), *_costs(work, ROOT, runs=2)) for _ in range(_ROUNDS)]
            lizard, *ours = map(quickest, zip(*rounds, strict=True))
            if lizard.exit_code:
                sys.exit(f"lizard failed: {lizard.errors}")
        cells = {"Tree": "`java.base`", "Lines": f"{lines:,}", **_cold_cells(ours, [lizard], 0.85)}
        return pd.DataFrame([cells | {"Warm": f"{ours[1].wall:.1f} s"}])

    return markdown_table(workspace.saved("lizard", measure))


def report_table(workspace: Workspace) -> str:
    """Returns a table with the cost of the report for a large generated tree, and its speed in a browser."""

    def measure() -> pd.DataFrame:
        with TemporaryDirectory() as folder:
            ours, theirs = _in_turn("report", generated_tree(Path(folder, "tree")), workspace, runs=1)
            page = Path(folder, "ours", "report.html")
            to_open, *to_answer = (wall for wall, _ in seconds_in_browser(page).values())
            size = f"{page.stat().st_size / 1e6:.1f} MB"
        in_browser = {"Page": size, "Opens in": f"{to_open:.1f} s", "Answers within": f"{max(to_answer):.2f} s"}
        return pd.DataFrame([_cold_cells(ours, theirs, 0.6) | in_browser])

    return markdown_table(workspace.saved("large report", measure), labels=0)


@contextmanager
def _checked_out(clone: Clone, workspace: Workspace) -> Iterator[Path]:
    """Checks a clone's revision out in a temporary folder, and yields its path."""
    source = workspace.path(clone)
    with TemporaryDirectory() as folder:
        copy = Path(folder, clone.project)
        git(source, "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy))
        git(copy, "checkout", "--quiet", git(source, "rev-parse", clone.revision).strip())
        yield copy


@cache
def _checkouts(work: Path) -> tuple[Path, Path]:
    """Returns the folders of the earlier commit and of this checkout, ready to run."""
    if not (earlier := work / EARLIER).exists():
        unpack(ROOT, EARLIER, earlier)
    for each in (earlier, ROOT):
        compile_bytecode(each)
    return earlier, ROOT


def _in_turn(command: str, tree: Path, workspace: Workspace, runs: int) -> tuple[list[Cost], list[Cost]]:
    """Returns the least cost of each run with this checkout, and with the earlier commit.

    Each writes to a folder beside the tree.
    """
    rounds: dict[str, list[list[Cost]]] = {"theirs": [], "ours": []}
    started = time.monotonic()
    while len(rounds["ours"]) < _ROUNDS and time.monotonic() - started < _SECONDS_TO_REPEAT:
        for name, checkout in zip(rounds, _checkouts(workspace.work), strict=True):
            shutil.rmtree(outputs := tree.with_name(name), ignore_errors=True)
            outputs.mkdir()
            rounds[name].append(_costs(workload(command, tree, outputs), checkout, runs))
    theirs, ours = (list(map(quickest, zip(*each, strict=True))) for each in rounds.values())
    return ours, theirs


def _costs(work: Workload, checkout: Path, runs: int) -> list[Cost]:
    costs = costs_of(work, checkout, runs=runs)
    return costs if isinstance(costs, list) else sys.exit(f"`{work.words[0]}` failed in {checkout}: {costs}")


def _cold_cells(ours: Sequence[Cost], theirs: Sequence[Cost], target: float | None) -> dict[str, str]:
    own, other = ours[0], theirs[0]
    return {
        "Cold": _seconds(own.wall, other.wall),
        "Target": f"at most {target}" if target else "",
        "CPU": _seconds(own.cpu, other.cpu),
        "Memory": f"{own.memory / 1e6:,.0f} MB ({own.memory / other.memory:.2f})",
    }


def _seconds(own: float, other: float) -> str:
    return f"{own:.1f} s ({own / other:.2f})"


SECTIONS: Mapping[str, Section] = {
    **{name: Section([row.clone for row in rows], partial(commands_table, rows)) for name, rows in ROWS.items()},
    "lizard": Section([JDK_SOURCE], lizard_table),
    "report": Section([], report_table),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
